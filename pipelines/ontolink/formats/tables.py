"""CSV and TSV, as spreadsheets save them and as they can safely open them."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, NamedTuple

from ontolink.base.errors import InputError
from ontolink.base.files import as_text

Columns = Mapping[str, Sequence[str]]
"""Each column, with the headings that it may go by, in order of preference."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SEPARATORS = "\t,;|"
_MAX_LINES_ABOVE_HEADER = 2000

csv.field_size_limit(2**31 - 1)


class Header(NamedTuple):
    """Where a table begins, and where its known columns are."""

    line: int
    separator: str
    places: dict[str, int]
    width: int


def as_cell(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would evaluate."""
    return "'" + text if text.startswith(_FORMULA_STARTS) and text != "=" else text


def from_cell(cell: str) -> str:
    """Undo `as_cell`, and trim."""
    return (cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell).strip()


def write_rows(rows: Iterable[Iterable[object]], stream: IO[bytes], separator: str) -> None:
    """Write a table in which no text can become a formula."""
    writer = csv.writer(codecs.getwriter("utf-8")(stream), delimiter=separator)
    writer.writerows([as_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def read_records(stream: IO[bytes]) -> Iterator[list[str]]:
    """Read CSV that a program wrote: commas, no header, and fields of any length."""
    return csv.reader(as_text(stream))


def _heading(cell: str) -> str:
    return re.sub(r"[\s_()-]", "", cell.casefold())


def find_header(lines: Iterable[str], columns: Columns, required: Sequence[str]) -> Header | None:
    """Return the first line that holds the required headings, with any separator and in any letter case."""
    for number, line in enumerate(islice(lines, _MAX_LINES_ABOVE_HEADER), 1):
        for separator in (separator for separator in _SEPARATORS if separator in line[:2000]):
            cells = next(csv.reader([line[:10_000].strip("\r\n")], delimiter=separator, skipinitialspace=True))
            headings = list(map(_heading, cells))
            places = {
                column: headings.index(found[0])
                for column, names in columns.items()
                if (found := [name for name in names if name in headings])
            }
            if all(column in places for column in required):
                return Header(number, separator, places, len(cells))
    return None


def read_table(
    lines: Iterator[str], name: str, columns: Columns, required: Sequence[str]
) -> tuple[list[str], Iterator[tuple[str, dict[str, str]]]]:
    """Return the lines above the header, and each row's cells with its place for messages. Empty rows are left out."""
    first = list(islice(lines, _MAX_LINES_ABOVE_HEADER))
    if (header := find_header(first, columns, required)) is None:
        raise InputError(f"{name}: no row has the headings {' and '.join(required)}")
    return first[: header.line - 1], _rows(chain(first[header.line :], lines), name, header, columns)


def _rows(lines: Iterable[str], name: str, header: Header, columns: Columns) -> Iterator[tuple[str, dict[str, str]]]:
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    place = f"{name}, line {header.line + 1}"
    try:
        for row in reader:
            if any(cell.strip() for cell in row[header.width :]):
                raise InputError(
                    f"{place}: the row has more cells than the header; quote texts that hold {header.separator!r}"
                )
            cells = {column: from_cell(row[at]) for column, at in header.places.items() if at < len(row)}
            is_header_again = all(_heading(cell) in columns[column] for column, cell in cells.items())
            if any(cells.values()) and not is_header_again:
                yield place, dict.fromkeys(columns, "") | cells
            place = f"{name}, line {header.line + reader.line_num + 1}"
    except csv.Error as error:
        raise InputError(f"{place}: a quoted cell is not closed properly ({error})") from error
