"""CSV, TSV and workbooks, as spreadsheets save them and as they can safely open them."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, NamedTuple

from ontolink.base.errors import InputError
from ontolink.base.files import as_text, decode_text
from ontolink.formats.workbooks import is_workbook, read_sheets

Columns = Mapping[str, Sequence[str]]
"""Each column, with the headings that it may go by, in order of preference. `heading_key` says how they compare."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SEPARATORS = "\t,;|"
_MAX_ROWS_ABOVE_HEADER = 50  # Comment lines and empty rows do not count.
_MAX_LINES_OF_HEADER = 20  # A quoted heading may hold line breaks.
_MAX_TITLE_ROWS = 5
_HEADINGS_LISTED = 30
_NOT_IN_KEY = re.compile(r"[\W_]+")

csv.field_size_limit(2**31 - 1)


class Row(NamedTuple):
    """A row's cells as they were saved, and its line in a text file or its row in a sheet, counted from 1."""

    number: int
    cells: list[str]


@dataclass(frozen=True)
class _Grid:
    """One way to see a file as cells: a sheet of a workbook, or a text with one separator."""

    name: str
    sheet: str = ""
    cells: Sequence[list[str]] = ()
    lines: Sequence[str] = ()
    separator: str = ""
    encoding: str = ""

    def __len__(self) -> int:
        return len(self.lines or self.cells)

    def place(self, number: int) -> str:
        return f"{self.name}, {'line' if self.lines else 'row'} {number}"

    def glance(self, start: int) -> list[str]:
        """Return the row that begins at a position, however it is quoted."""
        if not self.lines:
            return self.cells[start]
        lines = self.lines[start : start + _MAX_LINES_OF_HEADER]
        return next(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))

    def rows(self, start: int) -> Iterator[Row]:
        if not self.lines:
            yield from map(Row, range(start + 1, len(self) + 1), self.cells[start:])
        while start < len(self.lines):
            rest = map(self.lines.__getitem__, range(start, len(self.lines)))
            reader, first = csv.reader(rest, delimiter=self.separator, skipinitialspace=True, strict=True), start
            try:
                for cells in reader:
                    end = first + reader.line_num
                    if end > start + 1 and self.separator == "\t" and any("\t" in cell for cell in cells):
                        raise csv.Error("two stray quotation marks enclose whole rows")
                    yield Row(start + 1, cells)
                    start = end
            except csv.Error as error:
                if self.separator != "\t":
                    raise InputError(
                        f"{self.place(start + 1)}: a quoted cell is not closed properly ({error})"
                    ) from error
                # Many programs write TSV without quoting, so that a quotation mark is only a character.
                yield Row(start + 1, self.lines[start].rstrip("\r\n").split("\t"))
                start += 1


class Table:
    """The rows under a header. They can be read any number of times."""

    def __init__(self, grid: _Grid, header: int | None, columns: Columns) -> None:
        self._grid, self._header = grid, header
        self.name = grid.name
        """The file, and the sheet if it is a workbook."""
        self.sheet, self.separator, self.encoding = grid.sheet, grid.separator, grid.encoding
        """A workbook has only the first of these, and a text file the other two."""
        self.headings = [] if header is None else [cell.strip() for cell in next(grid.rows(header)).cells]
        self.places = _places(self.headings, columns)
        """The position of each wanted column that the table has."""
        self._columns = columns

    @property
    def above(self) -> list[list[str]]:
        """The rows above the header, such as a title or SSSOM's comments, without the empty cells that pad them.

        In a text file each line is one cell, unless a spreadsheet has quoted its cells.
        """
        grid, rows = self._grid, []
        for position in range(self._header or 0):
            if grid.lines and not (line := grid.lines[position]).startswith('"'):
                cells = [line.rstrip("\r\n").rstrip(grid.separator)]
            else:
                cells = next(csv.reader([line], delimiter=grid.separator)) if grid.lines else grid.cells[position]
            rows.append(cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)])
        return rows

    @property
    def is_all_split(self) -> bool:
        """Whether the separator occurs in each of the first rows, even if only as padding."""
        return all(len(self._grid.glance(position)) > 1 for position, filled in _first_rows(self._grid) if filled)

    def place(self, row: Row) -> str:
        """Say where a row is, for a message."""
        return self._grid.place(row.number)

    def refusal(self, cause: str, advice: str = "") -> InputError:
        """Return an error that lists the headings."""
        found = self.headings or next((filled for _, filled in _first_rows(self._grid) if filled), [])
        listed = ", ".join(repr(heading[:40]) for heading in found[:_HEADINGS_LISTED])
        return InputError(f"{self.name}: {cause}; the headings are {listed}{advice}")

    def rows(self, *, keep_empty: bool = False) -> Iterator[Row]:
        """Yield the rows in order, with one cell per heading. Empty rows and repeated headers come only on request."""
        width, keys = len(self.headings), list(map(heading_key, self.headings))
        probe = next(iter(self.places.values()), 0)
        heading = self.headings[probe].casefold() if width > 1 else None  # In a list, "name" may be a term.
        for row in islice(self._grid.rows(self._header or 0), self._header is not None, None):
            cells = row.cells
            if width and len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise InputError(
                        f"{self.place(row)}: the row has more cells than the header; "
                        f"quote texts that hold {self.separator!r}"
                    )
                row = Row(row.number, cells := cells[:width] + [""] * (width - len(cells)))
            # Joined files repeat the header, with a byte order mark. One cell is tried first, for speed.
            if keep_empty or (
                "".join(cells).strip()
                and not (cells[probe].strip(" \ufeff").casefold() == heading and list(map(heading_key, cells)) == keys)
            ):
                yield row

    def fields(self, row: Row) -> dict[str, str]:
        """Return a row's trimmed cell in each wanted column; it is empty where the table lacks the column."""
        return dict.fromkeys(self._columns, "") | {key: from_cell(row.cells[at]) for key, at in self.places.items()}


def open_table(
    stream: IO[bytes],
    name: str,
    columns: Columns,
    required: Sequence[str],
    *,
    sheet: str | None = None,
    advice: str = "",
) -> Table:
    """Find the table that has the `required` columns, in CSV, TSV or a workbook.

    Without such a header, the error lists the headings that were found and ends with `advice`. If no column is
    required and none is known, the header is found by shape, and a single column is taken to have none.
    """
    grids = _grids(stream.read(), name, sheet)
    headers = [(grid, _find_header(grid, columns, required)) for grid in grids]
    if not (tables := [Table(grid, header, columns) for grid, header in headers if header is not None]):
        tables = [Table(grid, _header_by_shape(grid), columns) for grid in grids]
        if required:
            wanted = " and ".join(columns[column][0] for column in required)
            raise max(tables, key=lambda table: len(table.headings)).refusal(f"no column is headed {wanted}", advice)
    if grids[0].lines:
        return max(tables, key=lambda table: (len(table.places), len(table.headings), table.is_all_split))
    # A sheet of notes may well have one known heading, but seldom two.
    tables = [table for table in tables if len(table.places) > 1] or tables
    if len(tables) > 1:
        sheets = ", ".join(repr(table.sheet) for table in tables)
        raise InputError(f"{name}: the sheets {sheets} each hold a table; name the sheet to read")
    return tables[0]


def heading_key(heading: str) -> str:
    """Return the form under which headings are equal: letter case, spaces and punctuation do not count."""
    return _NOT_IN_KEY.sub("", heading.casefold()) or heading.strip()


def _places(headings: Sequence[str], columns: Columns) -> dict[str, int]:
    keys = list(map(heading_key, headings))
    return {
        column: headings.index(found[0]) if found[0] in headings else keys.index(heading_key(found[0]))
        for column, names in columns.items()
        if (found := [name for name in names if heading_key(name) in keys])
    }


def _grids(content: bytes, name: str, sheet: str | None) -> list[_Grid]:
    if is_workbook(content):
        sheets = read_sheets(content, name, sheet)
        return [_Grid(f"{name}, sheet {title!r}", title, cells) for title, cells in sheets.items()]
    text, encoding = decode_text(content, name)
    if not text.strip():
        raise InputError(f"{name}: the file is empty")
    lines = io.StringIO(text, newline="").readlines()
    return [_Grid(name, lines=lines, separator=separator, encoding=encoding) for separator in _SEPARATORS]


def _first_rows(grid: _Grid) -> Iterator[tuple[int, list[str]]]:
    """Yield the positions at which a header may stand, each with its cells that are not empty."""
    left, last_filled = _MAX_ROWS_ABOVE_HEADER, len(grid)
    for position in range(len(grid)):
        filled = [text for cell in grid.glance(position) if (text := cell.strip())]
        yield position, filled
        last_filled = position if filled else last_filled
        left -= bool(filled and not filled[0].startswith("#"))
        # A spreadsheet may save a million empty rows below a short table.
        if not left or position - last_filled > _MAX_ROWS_ABOVE_HEADER:
            return


def _find_header(grid: _Grid, columns: Columns, required: Sequence[str]) -> int | None:
    """Return the first row with known headings that is neither a title, such as "Name, my terms", nor data."""
    column_keys = {column: set(map(heading_key, names)) for column, names in columns.items()}
    header, most_known, width = None, 0, 0
    rows_above, width_before = 0, 0
    for position, filled in _first_rows(grid):
        keys = set(map(heading_key, filled))
        known = {column for column, names in column_keys.items() if not keys.isdisjoint(names)}
        if known and known.issuperset(required):
            begins_table = len(filled) > width_before and _is_continued(grid, position, len(filled))
            # One known word may be a term in the middle of a list.
            is_plausible = len(known) > 1 or (begins_table and rows_above <= _MAX_TITLE_ROWS)
            if header is None:
                is_header = is_plausible or bool(required) or not rows_above
            elif len(known) > most_known:
                is_header = begins_table or (len(known) == len(filled) and rows_above <= _MAX_TITLE_ROWS)
            else:
                is_header = is_plausible and len(known) == most_known and width == 1 < len(filled)
            if is_header:
                header, most_known, width = position, len(known), len(filled)
        width_before = 0 if filled and filled[0].startswith(("#", "sep=")) else len(filled)
        rows_above += bool(width_before)
    return header


def _is_continued(grid: _Grid, position: int, width: int) -> bool:
    """Tell whether the next row is split into cells too, or says nothing either way."""
    return width == 1 or position + 1 == len(grid) or len(grid.glance(position + 1)) != 1


def _header_by_shape(grid: _Grid) -> int | None:
    """Return the first row that fills most of the table's width, unless there is only one column."""
    rows = {at: len(filled) for at, filled in _first_rows(grid) if filled and not filled[0].startswith("#")}
    # In a list of names some hold a comma or a semicolon, but hardly all of them do, and none holds a tab.
    unsplit = sum(len(grid.glance(at)) == 1 for at in rows)
    if (width := max(rows.values(), default=0)) < 2 or (grid.separator not in ("", "\t") and unsplit > len(rows) // 4):
        return None
    return next(at for at, filled in rows.items() if 2 * filled > width)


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
