"""Reads a list of terms, or a table of records, from CSV, TSV, a workbook or a bare list of names."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import IO

from ontolink.base.errors import InputError
from ontolink.data.graph import Graph, Kind
from ontolink.formats.graphs.notes import Notes
from ontolink.formats.graphs.table_cells import tidy
from ontolink.formats.graphs.table_file import TableFile
from ontolink.formats.graphs.term_builder import TermBuilder, in_fixed_order
from ontolink.formats.graphs.term_columns import HEADINGS, Column, Use, assign_uses, recognise
from ontolink.formats.tables import Row, Table, from_cell, heading_key, open_table

ADVICE = (
    "; head the columns id and label, or name them as in --column id=HEADING --column label=HEADING "
    "(--source-column, --target-column or --kb-column where there are several inputs)"
)

_ROBOT_DIRECTIVE = re.compile(r"LABEL|(?:CLASS_)?TYPE|>*A[TLI]? \S.*|(?:C|SC|EC|DC|TI|SP|I) .*%.*")
_ALIGNMENT_HEADINGS = ({"subjectid", "objectid"}, {"source", "target", "confidence"})
_FOOTER = re.compile(r"(?:grand )?totals?:?|summe?|gesamt|```|\(\d+ rows?.*\)", re.IGNORECASE)
_RULE = re.compile(r":?-{3,}:?")


def read_term_list(stream: IO[bytes], name: str, layout: TableFile, *, may_be_bare: bool) -> Graph:
    """Read one entity per id. docs/formats.md lists the headings that are recognised."""
    named, notes = layout.named_columns(), Notes()
    wanted = {**HEADINGS, **{f"named {heading}": (heading,) for heading in named}}
    table = open_table(stream, name, wanted, [f"named {heading}" for heading in named], sheet=layout.sheet)
    rows, headings = list(table.rows()), table.headings
    if len(headings) == 1 and not named and table.places.keys().isdisjoint((Use.LABEL, Use.DEFINITION, Use.PATH)):
        rows, headings = [Row(len(table.above) + 1, headings), *rows], []  # A list that begins with the word "code".
    keys = set(map(heading_key, headings))
    if not named and any(keys >= pair for pair in _ALIGNMENT_HEADINGS):
        raise table.refusal("this is an alignment, not a list of terms")
    if headings:
        columns, rows = _columns(table, rows, named)
        _drop_footer(columns, rows, notes)
        above = [" ".join(cells) for cells in table.above if cells]
        notes.add_all("rows above the header skipped", above)
    elif may_be_bare:
        columns, rows = _bare_list(rows, notes)
    else:
        raise InputError(
            f"{name}: this is not RDF, OWL, OBO, JSON or a table with headings; it begins {_start(rows)!r}"
        )
    if not any(column.use in (Use.LABEL, Use.PATH) for column in columns):
        raise table.refusal("no column is known to hold the names", ADVICE)
    for column in columns:
        tidy(column, notes)
    if not table.encoding.startswith(("utf", "ascii")) and table.encoding:
        example = next((cell for row in rows for cell in row.cells if not cell.isascii()), "")
        notes.add(f"files that are not Unicode, read as {table.encoding}", example)
    builder = TermBuilder(columns, [row.number for row in rows], lambda row: table.place(Row(row, [])), notes)
    graph = builder.build(name, f"sheet {table.sheet!r}" if table.sheet else "table", Kind.CONCEPT)
    in_fixed_order(graph)
    return graph


def _start(rows: Sequence[Row]) -> str:
    return " ".join(rows[0].cells)[:60] if rows else ""


def _bare_list(rows: list[Row], notes: Notes) -> tuple[list[Column], list[Row]]:
    names = {row.number: from_cell("".join(row.cells)) for row in rows}
    comments = {number: text for number, text in names.items() if text.startswith("# ") or text == "#"}
    notes.add_all("comment lines skipped", comments.values())
    rows = [row for row in rows if row.number not in comments]
    notes.add("first rows that are no known heading, read as names", _start(rows))
    cut = 2 if all(names[row.number].startswith(("- ", "* ", "• ")) for row in rows) else 0  # A bulleted list.
    return [Column("(no heading)", {row.number: names[row.number][cut:].lstrip() for row in rows}, Use.LABEL)], rows


def _columns(table: Table, rows: list[Row], named: dict[str, str]) -> tuple[list[Column], list[Row]]:
    directives = next(
        (cells for cells in (table.headings, *(row.cells for row in rows[:1])) if _is_template(cells)), None
    )
    # A ROBOT template's second row, and the rule under a Markdown table's header, are no terms.
    if rows and (rows[0].cells is directives or all(_RULE.fullmatch(c.strip()) for c in rows[0].cells if c.strip())):
        rows = rows[1:]
    numbers, columns = [row.number for row in rows], []
    for heading, cells in zip_longest(table.headings, zip(*(row.cells for row in rows), strict=True), fillvalue=()):
        texts = map(from_cell if any(cell[:1] == "'" for cell in cells) else str.strip, cells)
        columns.append(
            Column(str(heading), {number: text for number, text in zip(numbers, texts, strict=True) if text})
        )
    if directives:
        for column, directive in zip(columns, directives, strict=True):
            _follow_directive(column, directive.strip())
    else:
        assign_uses(columns, named, len(rows))
    for position, column in enumerate(columns, 1):
        if column.use is Use.VALUE and heading_key(column.heading) in ("", "unnamed0"):
            is_index = position == 1 and all(str(cell).isdecimal() for cell in column.cells.values())
            column.use = Use.IGNORED if is_index else Use.VALUE
        column.heading = column.heading or (f"column {position}" if column.cells else "")
    return columns, rows


def _drop_footer(columns: list[Column], rows: list[Row], notes: Notes) -> None:
    """Remove a sum or a note below the table. Unlike a term, it lacks an id or a name."""
    keys = [column for column in columns if column.use in (Use.ID, Use.LABEL)]
    while rows and any(rows[-1].number not in column.cells for column in keys):
        first, *others = filter(None, map(str.strip, rows[-1].cells))
        is_note = not others and " " in first and any(c.use is Use.ID and rows[-1].number in c.cells for c in keys)
        if not (is_note or _FOOTER.fullmatch(first)):
            return
        notes.add("rows below the table skipped", first)
        number = rows.pop().number
        for column in columns:
            column.cells.pop(number, None)


def _is_template(cells: Sequence[str]) -> bool:
    """The headings ID, LABEL and TYPE alone are also those of a plain table."""
    directives = [cell.strip() for cell in cells if cell.strip() not in ("", "ID")]
    is_plain = set(directives) <= {"LABEL", "TYPE"} and "ID" not in cells
    return (
        bool(directives)
        and not is_plain
        and all(map(_ROBOT_DIRECTIVE.fullmatch, directives))
        and ("ID" in cells or "LABEL" in cells)
    )


def _follow_directive(column: Column, directive: str) -> None:
    directive, _, separator = directive.partition(" SPLIT=")
    keyword, _, rest = directive.partition(" ")
    if keyword in ("A", "AL", "AT", "AI"):
        annotation, _, language = rest.partition("^^")[0].partition("@")
        recognise(column, annotation.strip("'"))
        column.language = language.partition("-")[0].lower()
        if column.use is Use.ID:
            column.use = Use.VALUE
        elif column.use is Use.LABEL and column.language not in ("en", ""):
            column.use = Use.FURTHER_LABEL
    else:
        uses = {"ID": Use.ID, "LABEL": Use.LABEL, "SC %": Use.PARENT, "C %": Use.PARENT, "SP %": Use.PARENT}
        column.use = uses.get(directive, Use.IGNORED)
    if separator:
        column.cells = {
            row: [*filter(None, map(str.strip, str(cell).split(separator)))] or "-"
            for row, cell in column.cells.items()
        }
