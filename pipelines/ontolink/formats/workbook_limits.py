"""Refuses a small workbook that would fill memory, before the library, which has no limits, opens it.

The library holds a sheet as a full rectangle, and gives each cell its own copy of a shared or repeated text.
"""

import re
from collections import Counter
from typing import NamedTuple

from ontolink.base.errors import InputError
from ontolink.base.files import check_unpacked_size
from ontolink.formats.zip_files import open_zip

ALWAYS_ALLOWED_CELLS = 20_000_000
MAX_CELLS_PER_FILLED_CELL = 10

_EXCEL_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)??r=["']([A-Za-z]++)(\d++)["'][^<>/]*+>""")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<>]*+>\s*+<(?:\w+:)?v>(\d{1,9})""")
_SHARED_TEXT_START = re.compile(rb"<(?:\w+:)?si[\s/>]")
_OPEN_DOCUMENT_ROW = re.compile(rb"<table:table-row(?=[\s/>])")
_OPEN_DOCUMENT_CELL = re.compile(rb"<table:(?:covered-)?table-cell")
_REPEATS = re.compile(rb"""[^<>]*?-repeated=["'](\d{1,12})""")
_LONGEST_COLUMN_NAME = 8  # Any longer one is far past the limit too.


class _Size(NamedTuple):
    rectangle: float
    filled_cells: int
    text_bytes: int


def check_workbook_size(content: bytes, name: str) -> None:
    """Check a workbook that is a zip."""
    with open_zip(content, name) as archive:
        # Every part is unpacked here, because the library would not notice one that is larger than it claims.
        parts = {entry.filename.lower(): archive.read(entry) for entry in archive.infolist()}
    if "xl/workbook.bin" in parts:
        raise InputError(f"{name}: binary workbooks (.xlsb) are not read; save it as .xlsx")
    lengths = [len(text) for text in _SHARED_TEXT_START.split(parts.get("xl/sharedstrings.xml", b""))[1:]]
    sizes = [_excel_size(part, lengths) for part in parts.values()]
    sizes += map(_open_document_size, parts.get("content.xml", b"").split(b"<table:table "))
    check_unpacked_size(name, len(content), sum(size.text_bytes for size in sizes))
    limit = max(ALWAYS_ALLOWED_CELLS, MAX_CELLS_PER_FILLED_CELL * sum(size.filled_cells for size in sizes))
    if sum(size.rectangle for size in sizes) > limit:
        raise InputError(f"{name}: it spans more than {limit:,} cells, nearly all empty; delete the stray ones")


def _excel_size(sheet: bytes, shared_lengths: list[int]) -> _Size:
    cells = _EXCEL_CELL.findall(sheet)
    width = max(map(_column_number, {letters for letters, _ in cells}), default=0)
    height = max((float(row) for _, row in cells), default=0)
    uses = Counter(map(int, _SHARED_TEXT_USE.findall(sheet)))
    text_bytes = sum(shared_lengths[number] * times for number, times in uses.items() if number < len(shared_lengths))
    return _Size(width * height, len(cells), text_bytes)


def _column_number(letters: bytes) -> int:
    digits = letters.upper()[:_LONGEST_COLUMN_NAME][::-1]
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(digits))


def _open_document_size(sheet: bytes) -> _Size:
    """Empty rows and cells are often repeated to the sheet's very end, and count only before a filled one."""
    top = height = width = filled_cells = text_bytes = 0
    for row in _OPEN_DOCUMENT_ROW.split(sheet)[1:]:
        top, left = top + (row_repeats := _repeats(row)), 0
        for cell in _OPEN_DOCUMENT_CELL.split(row)[1:]:
            left += (repeats := _repeats(cell))
            if b"office:" in cell:
                height, width, filled_cells = top, max(width, left), filled_cells + 1
                text_bytes += row_repeats * repeats * len(cell)
    return _Size(width * height, filled_cells, text_bytes)


def _repeats(element: bytes) -> int:
    return int(found[1]) if (found := _REPEATS.match(element)) else 1
