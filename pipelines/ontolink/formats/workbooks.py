"""Reads the sheets of Excel and OpenDocument workbooks as rows of texts."""

import datetime
import io
from typing import TYPE_CHECKING

from ontolink.base.errors import InputError, one_line
from ontolink.formats.workbook_limits import check_workbook_size
from ontolink.formats.zip_files import ZIP_START, open_zip

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_EXCEL_DIGITS = 15


def may_be_workbook(head: bytes) -> bool:
    """Tell from a file's first bytes whether it is a workbook or some other zip."""
    return head.startswith((ZIP_START, _OLD_EXCEL_START))


def is_workbook(content: bytes) -> bool:
    """Tell a workbook from text, and from other zip files. A damaged zip counts as one."""
    if not content.startswith(ZIP_START):
        return may_be_workbook(content)
    try:
        with open_zip(content, "") as archive:
            return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
    except InputError:
        return True


def read_sheets(content: bytes, name: str, wanted: str | None) -> dict[str, list[list[str]]]:
    """Return the rows of the `wanted` sheet, or else of each visible sheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if content.startswith(ZIP_START):
        check_workbook_size(content, name)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            if wanted is None:
                titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            elif not (titles := [sheet.name for sheet in sheets if sheet.name.casefold() == wanted.casefold()]):
                listed = ", ".join(repr(sheet.name) for sheet in sheets)
                raise InputError(f"{name}: it has no sheet {wanted!r}, but {listed}")
            has_merges = b"opendocument" not in content[:100]  # The library cannot read those of OpenDocument.
            found = {
                title: _rows(workbook.get_sheet_by_name(title, load_merged_cells=has_merges), has_merges)
                for title in titles
            }
    except CalamineError as error:
        raise InputError(f"{name}: the workbook is damaged or has a password: {one_line(error)}") from error
    if not any(found.values()):
        raise InputError(f"{name}: the {'workbook' if wanted is None else 'sheet'} is empty")
    return {title: rows for title, rows in found.items() if rows}


def _rows(sheet: "CalamineSheet", has_merges: bool) -> list[list[str]]:
    rows = [
        [cell if type(cell) is str else _text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)
    ]
    # A cell that is merged down over several rows belongs to each of them.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(value: object) -> str:
    """Write a value as the CSV of the same sheet would hold it: the id 17 is not 17.0."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.{_EXCEL_DIGITS}g}"
    if isinstance(value, bool):
        return str(value).upper()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
