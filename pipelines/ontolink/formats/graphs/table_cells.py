"""Undoes the ways in which programs and locales spell a cell: lists, placeholders, decimal commas and dates."""

import re
from collections import Counter

from ontolink.formats.graphs.notes import Notes
from ontolink.formats.graphs.term_columns import Column, Use

_LISTS = (Use.SYNONYM, Use.PARENT, Use.CROSS_REFERENCE, Use.REPLACED_BY)
_LIST_SEPARATOR = re.compile(r"[|\n\r]|;(?![^(]{0,200}\))")
_PYTHON_LIST = re.compile(r"""\[(?:\s*(?:'[^']*'|"[^"]*")\s*,?)*\]""")
_PYTHON_ITEM = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_PLACEHOLDERS = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N", "NaN", "nan", "None", "none", "-"}
_COMMA_NUMBER = re.compile(r"-?\d+(?:[. \xa0\u202f]\d{3})*(?:,\d+)?")
_THOUSANDS_COMMA = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_AS_POINT_NUMBER = str.maketrans(",", ".", ". \xa0\u202f")
_DOTTED_DATE = re.compile(r"(\d\d?)\.(0?[1-9]|1[0-2])\.(\d{4})")


def tidy(column: Column, notes: Notes) -> None:
    """Rewrite a column's cells as a plain file would have them."""
    if column.use is Use.VALUE:
        _unify_values(column, notes)
    elif column.use in (*_LISTS, Use.DEFINITION, Use.FURTHER_LABEL):
        _split_lists(column, notes)


def _unify_values(column: Column, notes: Notes) -> None:
    """Values are compared as text, so 19,99 must become 19.99. A column changes only if it leaves no doubt."""
    cells = column.cells
    if not any("," in cell or "." in cell for cell in cells.values()):
        return
    if all(map(_COMMA_NUMBER.fullmatch, map(str, cells.values()))):
        if sure := [str(cell) for cell in cells.values() if "," in cell and not _THOUSANDS_COMMA.fullmatch(str(cell))]:
            column.cells = {row: str(cell).translate(_AS_POINT_NUMBER) for row, cell in cells.items()}
            notes.add("columns read with a decimal comma", sure[0])
    elif all(map(_DOTTED_DATE.fullmatch, map(str, cells.values()))):
        column.cells = {row: "{2}-{1:0>2}-{0:0>2}".format(*str(cell).split(".")) for row, cell in cells.items()}
        notes.add("columns read as day.month.year", str(next(iter(cells.values()))))


def _split_lists(column: Column, notes: Notes) -> None:
    """Split the cells that hold lists, and empty those that say "nothing"."""
    # One "NA" may be Namibia. Several are what R writes for an empty cell.
    counts = Counter(cell for cell in column.cells.values() if isinstance(cell, str) and cell in _PLACEHOLDERS)
    empty = {text for text, times in counts.items() if times > 1 or text != "NA" or column.use is Use.DEFINITION}
    for text in sorted(empty):
        notes.add("placeholders read as empty cells", text, counts[text])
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
