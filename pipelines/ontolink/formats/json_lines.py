"""Reads JSON Lines, and the knowledge bases that are written in it."""

from collections.abc import Iterator
from typing import IO, Annotated, TypeVar

import msgspec

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import as_text
from ontolink.data.graph import Entity, Graph, Name, Origin, Scope

Record = TypeVar("Record")


def decode_lines(stream: IO[bytes], name: str, record_type: type[Record]) -> Iterator[tuple[str, Record]]:
    """Yield each line's record, with its place for messages. Blank lines are passed over."""
    decoder = msgspec.json.Decoder(record_type)
    for number, line in enumerate(as_text(stream), 1):
        if line.strip():
            place = f"{name}, line {number}"
            try:
                yield place, decoder.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"{place}: {one_line(error)}") from error


class _EntityLine(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(min_length=1)] | int
    label: str
    aliases: list[str] | None = None
    description: str | None = None
    links: list[str | int] | None = None
    popularity: Annotated[float, msgspec.Meta(ge=0)] | None = None


def read_entity_lines(stream: IO[bytes], name: str) -> Graph:
    """Read a knowledge base with one entity per line."""
    entities: dict[str, Entity] = {}
    for place, line in decode_lines(stream, name, _EntityLine):
        entity = Entity(
            str(line.id),
            names=(Name(line.label), *(Name(alias, Scope.EXACT) for alias in line.aliases or ())),
            definitions=(line.description,) if line.description else (),
            relations=tuple(("link", str(other)) for other in line.links or ()),
            popularity=line.popularity or 0.0,
        )
        if entities.setdefault(entity.iri, entity) != entity:
            raise InputError(f"{place}: an earlier line gives the id {entity.iri!r} to another entity")
    return Graph(entities.values(), name=name, origin=Origin("JSON Lines"))
