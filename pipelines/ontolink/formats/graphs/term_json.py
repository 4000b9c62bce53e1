"""Reads entities from JSON Lines or a JSON list. Keys are understood as a table's headings are."""

import codecs
import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat
from operator import attrgetter
from typing import IO, Annotated, Any

import msgspec

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import as_text
from ontolink.data.graph import Entity, Graph, Kind, Origin, Scope, new_name
from ontolink.formats.graphs.notes import Notes
from ontolink.formats.graphs.syntaxes import Syntax
from ontolink.formats.graphs.table_file import TableFile
from ontolink.formats.graphs.term_builder import TermBuilder
from ontolink.formats.graphs.term_columns import Column, Use, assign_uses, holds_paths
from ontolink.formats.graphs.term_lists import ADVICE
from ontolink.formats.tables import heading_key

_OWN_KEYS = {"links": Use.LINK, "popularity": Use.POPULARITY}
_Text = Annotated[str, msgspec.Meta(min_length=1)]


class _PlainEntity(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """A line with none but the commonest keys. Its fields are in the order of `_PLAIN_USES`."""

    id: _Text
    label: _Text
    aliases: tuple[_Text, ...] = ()
    description: str = ""
    links: tuple[_Text, ...] = ()
    popularity: Annotated[float, msgspec.Meta(ge=0)] = 0.0


_PLAIN_USES = (Use.ID, Use.LABEL, Use.SYNONYM, Use.DEFINITION, Use.LINK, Use.POPULARITY)


def read_term_json(stream: IO[bytes], syntax: Syntax, name: str, layout: TableFile) -> Graph:
    """Read one entity per object."""
    content = stream.read().removeprefix(codecs.BOM_UTF8)
    if syntax is Syntax.JSON_LINES and not layout.columns and (graph := _read_plain_lines(content, name)):
        return graph

    def place(number: int) -> str:
        return f"{name}, {'line' if syntax is Syntax.JSON_LINES else 'object'} {number}"

    rows, cells = [], defaultdict[str, dict[int, Any]](dict)
    for number, fields in (_lines if syntax is Syntax.JSON_LINES else _list)(content, name):
        rows.append(number)
        for key, value in fields.items():
            cells[key][number] = value
    if len(rows) == 1 and "id" not in cells:
        for key, value in ((key, values[rows[0]]) for key, values in cells.items()):
            if isinstance(value, list) and value and isinstance(value[0], dict):
                raise InputError(f"{name}: the entities seem to lie under {key!r}; save that list alone")
    for number, value in cells.get("popularity", {}).items():
        if value is not None and (type(value) not in (int, float) or not 0 <= value < 1e300):
            raise InputError(f"{place(number)}: the popularity must be a number, and not negative")
    columns = [Column(key, _as_texts(values)) for key, values in cells.items()]
    named = layout.named_columns()
    assign_uses(columns, {key: use for key, use in _OWN_KEYS.items() if key not in named} | named, len(rows))
    absent = [key for key in named if heading_key(key) not in map(heading_key, cells)]
    if absent or not any(column.use in (Use.LABEL, Use.PATH) for column in columns):
        cause = f"there is no key {absent[0]!r}" if absent else "no key is known to hold the label"
        raise InputError(f"{place(rows[0])}: {cause}; the keys are {one_line(', '.join(map(repr, cells)))}{ADVICE}")
    naming = [cells[column.heading] for column in columns if column.use not in (Use.ID, Use.IGNORED)]
    if bare := set(rows).difference(*naming):
        raise InputError(f"{place(min(bare))}: the entity has no label")
    return TermBuilder(columns, rows, place, Notes()).build(name, syntax, Kind.INSTANCE)


def _read_plain_lines(content: bytes, name: str) -> Graph | None:
    """A shortcut for large knowledge bases, at twice the speed. It declines any file that needs a decision."""
    try:
        lines = msgspec.json.Decoder(_PlainEntity).decode_lines(content)
    except (msgspec.DecodeError, RecursionError):
        return None
    if holds_paths(Column("label", dict(enumerate(map(attrgetter("label"), lines))))):
        return None
    label, exact = Scope.LABEL, Scope.EXACT
    entities = [
        Entity(
            line.id,
            names=(new_name((line.label, label, "")), *[new_name((alias, exact, "")) for alias in line.aliases]),
            definitions=(line.description,) if line.description else (),
            relations=tuple(zip(repeat("link"), line.links)),
            popularity=line.popularity,
        )
        for line in lines
    ]
    keys = zip(_PlainEntity.__struct_fields__, _PLAIN_USES, strict=True)
    uses = {key: str(use) for key, use in keys if any(map(attrgetter(key), lines))}
    graph = Graph(entities, name=name, origin=Origin(Syntax.JSON_LINES, states_kinds=False, column_uses=uses))
    return graph if len(graph.row_of) == len(entities) else None


def _lines(content: bytes, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    decode = msgspec.json.Decoder(dict[str, Any]).decode
    for number, line in enumerate(as_text(io.BytesIO(content)), 1):
        if not line.isspace():
            try:
                yield number, decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"{name}, line {number}: {one_line(error)}") from error


def _list(content: bytes, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        return enumerate(msgspec.json.decode(content, type=list[dict[str, Any]]), 1)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name}: the JSON is truncated or malformed: {one_line(error)}") from error


def _as_texts(values: dict[int, Any]) -> dict[int, str | list[str]]:
    return {row: texts for row, value in values.items() if (texts := value if type(value) is str else _leaves(value))}


def _leaves(value: object) -> list[str]:
    """Return the texts and numbers in a value, however it is nested."""
    if type(value) is list and set(map(type, value)) <= {str} and all(value):
        return value
    texts, pending = [], [value]
    while pending:
        if isinstance(item := pending.pop(), list | dict):
            pending += reversed(item.values() if isinstance(item, dict) else item)
        elif item not in (None, ""):
            texts.append(str(int(item) if isinstance(item, float) and item.is_integer() else item))
    return texts
