"""Alignments as tables: SSSOM TSV, and plain CSV or workbooks."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import IO

from ontolink.data.alignment import Alignment, MappingSet
from ontolink.data.records import PREDICATES
from ontolink.formats.alignments.row_reading import Row, alignment_from_rows
from ontolink.formats.alignments.sssom_metadata import comment_lines, parse_metadata, with_user_metadata
from ontolink.formats.alignments.sssom_rows import current_records, sssom_table
from ontolink.formats.alignments.sssom_slots import COLUMN_ORDER, NUMBERS
from ontolink.formats.tables import Table, from_cell, heading_key, open_table, write_rows

_COLUMNS = {column: (column,) for column in COLUMN_ORDER} | {
    "subject_id": ("subject_id", "source", "source_id", "entity1"),
    "object_id": ("object_id", "target", "target_id", "entity2"),
    "predicate_id": ("predicate_id", "predicate"),
    "relation": ("relation",),
    "confidence": ("confidence", "measure", "score"),
    "subject_label": ("subject_label", "source_label"),
    "object_label": ("object_label", "target_label"),
}
_CSV_HEADINGS = ("source", "target", "confidence", "relation", "source_label", "target_label")
_UNDER_CSV_HEADINGS = ("subject_id", "object_id", "confidence", "subject_label", "object_label")


def read_alignment_table(
    stream: IO[bytes], name: str, external: MappingSet | None = None, user: MappingSet | None = None
) -> Alignment:
    """Read SSSOM, or a table with the columns source and target.

    `external` is the metadata in a file beside it, which supplies what the table's own header lacks.
    """
    table = open_table(
        stream, name, _COLUMNS, ("subject_id", "object_id"), advice="; a plain table has source and target"
    )
    is_sssom = heading_key(table.headings[table.places["subject_id"]]) == "subjectid"
    columns = _column_names(table, is_sssom)
    mapping_set = MappingSet()
    if is_sssom:
        comments = ["\t".join(cells)[1:] for cells in table.above if cells and cells[0].startswith("#")]
        mapping_set = parse_metadata("\n".join(comments), name) if comments else mapping_set
        if external:
            mapping_set = MappingSet(
                {**external.metadata, **mapping_set.metadata}, {**external.prefixes, **mapping_set.prefixes}
            )
        named = (column for column, heading in zip(columns, table.headings, strict=True) if heading)
        mapping_set = replace(mapping_set, columns=tuple(named))
    mapping_set = with_user_metadata(mapping_set, user or MappingSet())
    return alignment_from_rows(_rows(table, columns), mapping_set, name, is_sssom=is_sssom)


def _column_names(table: Table, is_sssom: bool) -> list[str]:
    """Name each column as SSSOM does if it is one of its own, and else by its heading, made distinct."""
    places = dict(table.places)
    if is_sssom:
        # Beside SSSOM's own columns, one called "score" or "relation" is the curator's.
        for column, owner in (("relation", "predicate_id"), ("confidence", "mapping_justification")):
            if owner in places and column in places and heading_key(table.headings[places[column]]) != "confidence":
                del places[column]
    known = {position: column for column, position in places.items()}
    names: list[str] = []
    for position, heading in enumerate(table.headings):
        is_taken = not heading or heading in names or heading in _COLUMNS
        names.append(known.get(position) or (f"{heading or 'column'}_{position + 1}" if is_taken else heading))
    return names


def _rows(table: Table, columns: list[str]) -> Iterator[Row]:
    for row in table.rows():
        cells = zip(columns, row.cells, strict=True)
        yield table.place(row), {column: _text(cell) for column, cell in cells if cell and not cell.isspace()}


def _text(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from evaluating a cell, and nothing else."""
    return cell[1:] if cell[0] == "'" and from_cell(cell) != cell.strip() else cell


def write_csv(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write the four columns that MELT reads, the labels, and then any other columns that the rows came with."""
    pairs = [(cell, record) for cell in alignment.sorted() for record in current_records(cell)]
    for cell, record in pairs:
        if record.get("predicate_id") == PREDICATES.get(cell.relation) and "predicate_modifier" not in record:
            record.pop("predicate_id", None)
    others = [
        column
        for column in dict.fromkeys(column for _, record in pairs for column in record)
        if column not in _UNDER_CSV_HEADINGS
    ]

    def rows() -> Iterator[list[object]]:
        for cell, record in pairs:
            left, right = alignment.labels(cell)
            labels = record.get("subject_label", left), record.get("object_label", right)
            first = cell.source, cell.target, record.get("confidence", ""), cell.relation, *labels
            yield [*first, *(record.get(column, "") for column in others)]

    # Without the mark, Excel takes UTF-8 for a local code page.
    stream.write(codecs.BOM_UTF8)
    write_rows(chain([[*_CSV_HEADINGS, *others]], rows()), stream, ",")


def write_sssom(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write SSSOM TSV."""
    table = sssom_table(alignment)
    stream.write(comment_lines(table.header))
    rows = ([_cell(column, row.get(column, "")) for column in table.columns] for row in table.rows)
    write_rows(chain([table.columns], rows), stream, "\t")


def _cell(column: str, text: str) -> object:
    """A negative number is no formula, and an apostrophe would make it invalid."""
    is_negative_number = column in NUMBERS and text[:1] == "-" and text[1:].replace(".", "", 1).isdecimal()
    return float(text) if is_negative_number else text
