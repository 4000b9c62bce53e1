"""Reads a list of terms, or a table of records, from CSV, TSV, a workbook or a bare list of names."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import IO

from ontolink.base.errors import InputError
from ontolink.data.graph import Graph, Kind
from ontolink.formats.graphs.notes import Notes
from ontolink.formats.graphs.table_file import TableFile
from ontolink.formats.graphs.term_builder import TermBuilder, in_fixed_order
from ontolink.formats.graphs.term_columns import HEADINGS, Column, Use, assign_uses, recognise
from ontolink.formats.tables import Row, Table, from_cell, heading_key, open_table

ADVICE = "; name the columns, as in --column id=HEADING --column label=HEADING (--source-column, --kb-column and so on)"

_LISTS = (Use.SYNONYM, Use.PARENT, Use.CROSS_REFERENCE, Use.REPLACED_BY)
_LIST_SEPARATOR = re.compile(r"[|\n\r]|;(?![^(]*\))")
_PYTHON_LIST = re.compile(r"""\[(?:\s*(?:'[^']*'|"[^"]*")\s*,?)*\]""")
_PYTHON_ITEM = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_PLACEHOLDERS = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N", "NaN", "nan", "None", "none", "-"}
_ROBOT_DIRECTIVE = re.compile(r"LABEL|(?:CLASS_)?TYPE|>*A[TLI]? \S.*|(?:C|SC|EC|DC|TI|SP|I) .*%.*")
_ALIGNMENT_HEADINGS = ({"subjectid", "objectid"}, {"source", "target", "confidence"})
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
        above = [" ".join(cells) for cells in table.above if cells]
        notes.add_all("rows above the header were skipped", above)
    elif may_be_bare:
        columns, rows = _bare_list(rows, notes)
    else:
        raise InputError(
            f"{name}: this is not RDF, OWL, OBO, JSON or a table with headings; it begins {_start(rows)!r}"
        )
    if not any(column.use in (Use.LABEL, Use.PATH) for column in columns):
        raise table.refusal("no column is known to hold the names", ADVICE)
    for column in columns:
        _tidy(column, notes)
    if not table.encoding.startswith(("utf", "ascii")) and table.encoding:
        example = next((cell for row in rows for cell in row.cells if not cell.isascii()), "")
        notes.add(f"files are not Unicode, and were read as {table.encoding}", example)
    builder = TermBuilder(columns, [row.number for row in rows], lambda row: table.place(Row(row, [])), notes)
    graph = builder.build(name, f"sheet {table.sheet!r}" if table.sheet else "table", Kind.CONCEPT)
    in_fixed_order(graph)
    return graph


def _start(rows: Sequence[Row]) -> str:
    return " ".join(rows[0].cells)[:60] if rows else ""


def _bare_list(rows: list[Row], notes: Notes) -> tuple[list[Column], list[Row]]:
    names = {row.number: from_cell("".join(row.cells)) for row in rows}
    comments = {number: text for number, text in names.items() if text.startswith("# ") or text == "#"}
    notes.add_all("comment lines were skipped", comments.values())
    rows = [row for row in rows if row.number not in comments]
    notes.add("tables have no known heading, so that the first row was read as a name", _start(rows))
    return [Column("(no heading)", {row.number: names[row.number] for row in rows}, Use.LABEL)], rows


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


def _tidy(column: Column, notes: Notes) -> None:
    """Split the cells that hold lists, and empty those that say "nothing"."""
    if column.use not in (*_LISTS, Use.DEFINITION, Use.FURTHER_LABEL):
        return
    # One "NA" may be Namibia. Several are what R writes for an empty cell.
    counts = Counter(cell for cell in column.cells.values() if isinstance(cell, str) and cell in _PLACEHOLDERS)
    empty = {text for text, times in counts.items() if times > 1 or text != "NA" or column.use is Use.DEFINITION}
    for text in sorted(empty):
        notes.add("placeholders were read as empty cells", text, counts[text])
    cells = column.cells
    for row, cell in list(cells.items()):
        if isinstance(cell, str):
            if cell in empty:
                del cells[row]
            elif column.use in _LISTS and (cell[0] == "[" or _LIST_SEPARATOR.search(cell)):
                cells[row] = _split(cell)
                if not cells[row]:
                    del cells[row]


def _split(cell: str) -> list[str]:
    is_python = _PYTHON_LIST.fullmatch(cell)  # pandas writes a list so.
    items = map("".join, _PYTHON_ITEM.findall(cell)) if is_python else _LIST_SEPARATOR.split(cell)
    return [text for item in items if (text := item.strip())]
