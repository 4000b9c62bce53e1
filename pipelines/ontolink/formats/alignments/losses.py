"""Says what a format cannot hold of an alignment."""

from collections.abc import Iterator

from ontolink.data.alignment import INCOMPATIBLE, UNKNOWN, Alignment
from ontolink.data.records import PREDICATES
from ontolink.formats.alignments.alignment_turtle import is_link
from ontolink.formats.alignments.alignment_xml import is_safe_for_melt

_SSSOM_FORMATS = ("sssom", "sssom-json")
_IN_A_TRIPLE = {"subject_id", "predicate_id", "object_id"}


def losses(alignment: Alignment, format_name: str) -> Iterator[str]:
    """List what is left out or changed when the alignment is written in a format."""
    about = alignment.mapping_set
    if outside := int(((alignment.confidences < 0) | (alignment.confidences > 1)).sum()):
        yield f"{outside:,} confidences outside 0 to 1, which become 0 or 1"
    if about.carried and format_name not in _SSSOM_FORMATS:
        rows = sum(len(cell.records) or 1 for cell in about.carried)
        yield f"{rows:,} known rows that are denials or are about missing entities (SSSOM keeps them)"
    if format_name == "json":
        return
    stated = list(alignment.annotated())
    if format_name in ("csv", "turtle") and (about.metadata or (about.prefixes and format_name == "csv")):
        yield f"the set's metadata ({', '.join([*about.metadata, *(['curie_map'] if about.prefixes else [])])})"
    if format_name == "xml":
        if further := sum(len(cell.records[1:]) for cell in stated):
            yield f"{further:,} further rows about a pair that another row states"
        if unsafe := [name for name, value in alignment.extensions.items() if not is_safe_for_melt(value)]:
            yield f"the annotations {', '.join(unsafe)}, which MELT would write back as malformed XML"
        return
    # Nobody expects a table to hold the scores of each stage of the match that wrote it.
    if alignment.evidence and not about.provenance:
        yield "the scores of each stage"
    if names := {*alignment.extensions, *(name for cell in stated for name in cell.extensions)}:
        yield f"other tools' annotations ({', '.join(sorted(names)[:5])})"
    if format_name in _SSSOM_FORMATS:
        if others := set(alignment.relations) - {*PREDICATES, INCOMPATIBLE, UNKNOWN}:
            yield f"the relations {', '.join(sorted(others))}, which become skos:mappingRelation"
    elif format_name == "turtle":
        if left_out := sum(not is_link(cell) for cell in alignment):
            yield f"{left_out:,} pairs that are denials or have no predicate"
        if columns := {column for cell in stated for record in cell.records for column in record} - _IN_A_TRIPLE:
            yield f"the columns {', '.join(sorted(columns))}"
