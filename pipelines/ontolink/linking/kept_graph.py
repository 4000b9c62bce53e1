"""Reads a knowledge base. A large one is kept on disk in a form that opens without making every entity."""

import hashlib
import os
from collections.abc import Sequence
from itertools import count
from typing import Any, overload

import msgspec

from ontolink.base.files import local_path
from ontolink.data.graph import Entity, Graph, ObsoleteTerm, Origin
from ontolink.formats.graphs.read import GraphSource, log_notes, read_graph
from ontolink.formats.graphs.table_file import TableFile
from ontolink.linking.index_cache import NO_CACHE, IndexCache, size_limit

MIN_KEPT_ENTITIES = 20_000
"""A smaller knowledge base is indexed in about the time that a process takes to start."""

_TABLES = ("iris", "families", "popularity", "hierarchy", "typing", "relations", "neighbours")


class _PackedEntities(Sequence[Entity]):
    """Unpacks each entity when it is first asked for. One term needs a few dozen of them."""

    def __init__(self, packed: list[bytes]) -> None:
        self._packed, self._unpacked = packed, dict[int, Entity]()

    def __len__(self) -> int:
        return len(self._packed)

    @overload
    def __getitem__(self, row: int) -> Entity: ...
    @overload
    def __getitem__(self, row: slice) -> list[Entity]: ...
    def __getitem__(self, row: int | slice) -> Entity | list[Entity]:
        if isinstance(row, slice):
            return [self[place] for place in range(len(self))[row]]
        if row not in self._unpacked:
            self._unpacked[row] = msgspec.msgpack.decode(self._packed[row], type=Entity)
        return self._unpacked[row]


class KeptGraph(Graph):
    """A graph as `_packed` stores it. It lacks the logical axioms, which linking does not read."""

    def __init__(self, stored: dict[str, Any], entities: Sequence[Entity] | None = None) -> None:
        super().__init__(
            (),
            **stored["about"],
            obsolete={iri: msgspec.convert(term, ObsoleteTerm) for iri, term in stored["obsolete"].items()},
            origin=msgspec.convert(stored["origin"], Origin),
        )
        vars(self).update(stored["tables"])
        self.entities = _PackedEntities(stored["entities"]) if entities is None else entities
        self.row_of = dict(zip(self.iris.tolist(), count()))
        self.indexes = IndexCache(stored["hash"])
        """The cache for what is built from these entities."""


def _packed(graph: Graph) -> dict[str, Any]:
    entities = list(map(msgspec.msgpack.Encoder().encode, graph))
    return {
        "entities": entities,
        "hash": hashlib.sha256(b"".join(entities)).hexdigest(),
        "tables": {name: getattr(graph, name) for name in _TABLES},
        "about": {"name": graph.name, "iri": graph.iri, "version": graph.version, "prefixes": graph.prefixes},
        "obsolete": graph.obsolete,
        "origin": graph.origin,
    }


def _file_cache(source: GraphSource) -> IndexCache:
    """Identify a plain file by its content, and by all else that reading it depends on. Relative IRIs need its path."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(path := local_path(source)):  # noqa: PTH113 (Path.is_file can raise)
        return NO_CACHE
    try:
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return NO_CACHE  # Reading it will say what is wrong.
    return IndexCache(content).within(str(path), str(path.resolve()), source if isinstance(source, TableFile) else None)


def read_knowledge_base(source: GraphSource) -> Graph:
    """Do `read_graph`, but take a large file from the cache, or leave it there."""
    if not size_limit() or not (cache := _file_cache(source)).key:
        return read_graph(source)
    if stored := cache.load("graph"):
        log_notes(graph := KeptGraph(stored))
        return graph
    if len(read := read_graph(source)) < MIN_KEPT_ENTITIES:
        return read
    stored = _packed(read)
    # An imported file may change or turn up while this one stays the same, so only the indexes are kept then.
    if not (read.origin.imported or read.skipped) and _file_cache(source) == cache:
        cache.save("graph", stored)
    return KeptGraph(stored, read.entities)
