"""A table, with the user's word on how to read it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ontolink.base.errors import InputError
from ontolink.base.files import Location

COLUMN_USES = ("id", "label", "synonym", "definition", "parent", "xref", "value", "ignore")


@dataclass(frozen=True)
class TableFile:
    """A table or JSON file whose columns or sheet have to be named. It can stand wherever a graph's path can.

    `columns` maps a use (id, label, synonym, definition, parent, xref, value or ignore) to a heading or to several:
    `TableFile("parts.xlsx", columns={"id": "Nr", "label": "Benennung"}, sheet="2026")`. The other columns are
    recognised as usual. Several label columns are joined, as first and last name would be.
    """

    path: Location
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict, hash=False)
    sheet: str | None = None

    def __post_init__(self) -> None:
        if unknown := sorted(self.columns.keys() - set(COLUMN_USES)):
            raise InputError(f"a column cannot be used as {unknown[0]!r}; choose from {', '.join(COLUMN_USES)}")

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)

    def named_columns(self) -> dict[str, str]:
        """Return each named heading with its use."""
        return {
            heading: use
            for use, headings in self.columns.items()
            for heading in ([headings] if isinstance(headings, str) else headings)
        }
