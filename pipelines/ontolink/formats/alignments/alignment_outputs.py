"""Which format an alignment file gets. This imports no numeric library, so a mistake is reported at once."""

from pathlib import Path

from ontolink.base.files import Location, check_output, choose_by_suffix, local_path

_FORMATS = {".rdf": "xml", ".xml": "xml", "": "xml", ".tsv": "sssom", ".ttl": "turtle", ".csv": "csv", ".json": "json"}


def alignment_format(path: Path | None) -> str:
    """Return the format for a file, or for stdout."""
    if path and path.name.lower().removesuffix(".gz").endswith(".sssom.json"):
        return "sssom-json"
    return choose_by_suffix(path, _FORMATS)


def check_alignment_output(location: Location, *inputs: Location | None) -> None:
    """Fail now if an alignment could not be written there later."""
    check_output(local_path(location), *inputs)
    alignment_format(local_path(location))
