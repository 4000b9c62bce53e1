"""Which format an alignment file gets. This imports no numeric library, so a mistake is reported at once."""

from pathlib import Path

from ontolink.base.errors import OutputError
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


def report_separator(path: Path) -> str:
    """Return the separator of a table that goes with an alignment."""
    return choose_by_suffix(path, {".csv": ",", ".tsv": "\t", ".txt": "\t", "": "\t"})


def check_report_output(location: Location, *others: Location | None) -> None:
    """Fail now if such a table could not be written there later, or is one of the other files."""
    check_output(path := local_path(location), *others)
    if any(path.resolve() == local_path(other).resolve() for other in others if other):
        raise OutputError(f"{path}: two outputs would be written to this file")
    report_separator(path)
