"""Reads entities from JSON Lines or a JSON list. Keys are understood as a table's headings are."""

import codecs
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import as_text
from ontolink.data.graph import Graph, Kind
from ontolink.formats.graphs.notes import Notes
from ontolink.formats.graphs.syntaxes import Syntax
from ontolink.formats.graphs.table_file import TableFile
from ontolink.formats.graphs.term_builder import TermBuilder
from ontolink.formats.graphs.term_columns import Column, Use, assign_uses
from ontolink.formats.graphs.term_lists import ADVICE
from ontolink.formats.tables import heading_key

_OWN_KEYS = {"links": Use.LINK, "popularity": Use.POPULARITY}


def read_term_json(stream: IO[bytes], syntax: Syntax, name: str, layout: TableFile) -> Graph:
    """Read one entity per object."""

    def place(number: int) -> str:
        return f"{name}, {'line' if syntax is Syntax.JSON_LINES else 'object'} {number}"

    rows, cells = [], defaultdict[str, dict[int, Any]](dict)
    for number, fields in (_lines if syntax is Syntax.JSON_LINES else _list)(stream, name):
        rows.append(number)
        for key, value in fields.items():
            cells[key][number] = value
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


def _lines(stream: IO[bytes], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    decode = msgspec.json.Decoder(dict[str, Any]).decode
    for number, line in enumerate(as_text(stream), 1):
        if not line.isspace():
            try:
                yield number, decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"{name}, line {number}: {one_line(error)}") from error


def _list(stream: IO[bytes], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        return enumerate(msgspec.json.decode(stream.read().removeprefix(codecs.BOM_UTF8), type=list[dict[str, Any]]), 1)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name}: the JSON is truncated or malformed: {one_line(error)}") from error


def _as_texts(values: dict[int, Any]) -> dict[int, str | list[str]]:
    return {row: texts for row, value in values.items() if (texts := value if type(value) is str else _leaves(value))}


def _leaves(value: object) -> list[str]:
    """Return the texts and numbers in a value, however it is nested."""
    if type(value) is int:
        return [str(value)]
    if type(value) is list:
        try:  # A list of texts is by far the commonest value, and joining it is the quickest check of its types.
            "".join(value)
        except TypeError:
            pass
        else:
            return value if all(value) else [*filter(None, value)]
    texts, pending = [], [value]
    while pending:
        if isinstance(item := pending.pop(), list | dict):
            pending += reversed(item.values() if isinstance(item, dict) else item)
        elif item not in (None, ""):
            texts.append(str(int(item) if isinstance(item, float) and item.is_integer() else item))
    return texts
