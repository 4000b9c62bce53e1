"""The compact form of an ontology, knowledge graph or knowledge base."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from functools import cached_property, partial
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, ints
from ontolink.base.errors import InputError
from ontolink.base.matrices import Matrix, binary, counted
from ontolink.base.text import normalise, readable
from ontolink.data.axioms import Axioms


class Kind(StrEnum):
    """What an entity is. One with several types takes the first of these that applies."""

    CLASS = "class"
    OBJECT_PROPERTY = "object property"
    DATA_PROPERTY = "data property"
    ANNOTATION_PROPERTY = "annotation property"
    PROPERTY = "property"
    CONCEPT = "concept"
    INSTANCE = "instance"

    @property
    def family(self) -> "Family":
        """The group of kinds that this one can be matched with."""
        if self in (Kind.CLASS, Kind.CONCEPT):
            return Family.CLASS
        return Family.INSTANCE if self is Kind.INSTANCE else Family.PROPERTY


class Family(IntEnum):
    """A group of compatible kinds."""

    CLASS = 0
    PROPERTY = 1
    INSTANCE = 2


class Scope(IntEnum):
    """How closely a name denotes its entity; lower is closer."""

    LABEL = 0
    EXACT = 1
    RELATED = 2
    BROAD = 3
    NARROW = 4


class Name(NamedTuple):
    """A label or synonym. `language` is a primary subtag such as "en", or empty."""

    text: str
    scope: Scope = Scope.LABEL
    language: str = ""


new_name: Callable[[tuple[str, Scope, str]], Name] = partial(tuple.__new__, Name)
"""Makes a `Name` in half the time that its own constructor takes, for readers' inner loops."""


@dataclass(slots=True)
class Entity:
    """One class, property, concept or instance. Other entities are referred to by IRI."""

    iri: str
    kind: Kind = Kind.INSTANCE
    names: tuple[Name, ...] = ()
    definitions: tuple[str, ...] = ()
    cross_references: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    ranges: tuple[str, ...] = ()
    relations: tuple[tuple[str, str], ...] = ()
    """Pairs of a property and an entity."""
    values: tuple[tuple[str, str], ...] = ()
    """Pairs of a property and a literal, or of a table's heading and a cell."""
    popularity: float = 0.0
    ends_are_hints: bool = False
    """Whether the domains and ranges only say what is usual, as schema.org's do, and so rule nothing out."""

    @property
    def label(self) -> str:
        """The preferred name, or an empty string."""
        return self.names[0].text if self.names else ""


class ObsoleteTerm(NamedTuple):
    """A term that its ontology has withdrawn. It is no entity, and is never matched."""

    label: str = ""
    replaced_by: tuple[str, ...] = ()
    """The terms that take its place. They may be obsolete in turn, or belong to another ontology."""
    consider: tuple[str, ...] = ()
    """Terms among which a curator should choose."""


class Note(NamedTuple):
    """Something that a reader skipped or guessed: what, how often, and the first example."""

    what: str
    times: int
    example: str
    is_fault: bool = False
    """Whether the file should be put right."""

    def __str__(self) -> str:
        return f"{self.what}: {self.times:,}, {'such as' if self.times > 1 else 'namely'} {self.example[:200]!r}"


@dataclass(frozen=True)
class Origin:
    """Where a graph came from, and what its reader noticed."""

    syntax: str = "made in Python"
    states_kinds: bool = True
    """A table does not say whether its rows are classes or instances, so their kind is only a guess."""
    name_sources: Mapping[str, int] = field(default_factory=dict)
    column_uses: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    imported: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The resolved path of each imported file, with the terms that it added."""


class NameTable:
    """Every name of a graph, one row each, grouped by entity with the preferred name first."""

    def __init__(self, entities: Sequence[Entity]) -> None:
        self.names: list[Name] = []
        self.keys: list[str] = []
        """Each name's normalised form."""
        counts = []
        for entity in entities:
            distinct: dict[str, Name] = {}
            for name in entity.names:
                distinct.setdefault(normalise(name.text), name)
            distinct.pop("", None)
            self.keys += distinct
            self.names += distinct.values()
            counts.append(len(distinct))
        self.counts = ints(counts)
        self.starts = np.cumsum(self.counts) - self.counts
        self.owners = np.repeat(np.arange(len(entities)), self.counts)
        self.scopes = ints(name.scope for name in self.names)
        # A graph that calls nearly all its synonyms "related" is using the default scope, not making a distinction.
        scope_counts = np.bincount(self.scopes, minlength=len(Scope))
        is_default = scope_counts[Scope.RELATED] > 10 * scope_counts[Scope.EXACT]
        self.ranks: Ints = np.minimum(self.scopes - is_default * (self.scopes == Scope.RELATED), Scope.BROAD)
        """Each name's scope as evidence: broad and narrow count alike."""

    def readable(self, rows: Ints) -> list[str]:
        """Return the names in these rows, as a language model should see them."""
        return [readable(self.names[row].text) for row in rows.tolist()]


class Graph:
    """Entities, sorted by IRI. Treat a graph as read-only: its indexes are built once, on first use."""

    def __init__(
        self,
        entities: Iterable[Entity],
        *,
        name: str = "graph",
        iri: str = "",
        version: str = "",
        prefixes: Mapping[str, str] | None = None,
        obsolete: Mapping[str, ObsoleteTerm] | None = None,
        disjoint_groups: Iterable[tuple[str, ...]] = (),
        axioms: Axioms | None = None,
        skipped: Iterable[str] = (),
        origin: Origin | None = None,
    ) -> None:
        self.entities: Sequence[Entity] = sorted(entities, key=attrgetter("iri"))
        self.name = name
        """What messages call this graph: normally its file."""
        self.iri = iri
        self.version = version
        """The version IRI, or else the version in words, or an empty string."""
        self.prefixes = prefixes or {}
        """The prefixes that the file declares, each with its namespace."""
        self.obsolete = obsolete or {}
        """The obsolete terms, by IRI."""
        self.origin = origin or Origin()
        self.disjoint_groups = sorted(disjoint_groups)
        """Groups of classes, no two of which share an instance."""
        self.axioms = axioms or Axioms()
        self.skipped = sorted(skipped)
        """The imports and remote contexts that were not found on disk. They are never fetched."""
        self.row_of = {entity.iri: row for row, entity in enumerate(self.entities)}

    def __len__(self) -> int:
        return len(self.entities)

    def __iter__(self) -> Iterator[Entity]:
        return iter(self.entities)

    def __contains__(self, iri: object) -> bool:
        return iri in self.row_of

    def __getitem__(self, iri: str) -> Entity:
        return self.entities[self.row_of[iri]]

    def rows(self, iris: Iterable[str]) -> Ints:
        """Return the position of each IRI among the entities."""
        try:
            return ints(map(self.row_of.__getitem__, iris.tolist() if isinstance(iris, np.ndarray) else iris))
        except KeyError as error:
            raise InputError(f"{self.name}: it has no entity {error.args[0]}") from None

    def with_entities(self, entities: Iterable[Entity]) -> "Graph":
        """Return a graph like this one, with other entities."""
        return Graph(
            entities,
            name=self.name,
            iri=self.iri,
            version=self.version,
            prefixes=self.prefixes,
            obsolete=self.obsolete,
            disjoint_groups=self.disjoint_groups,
            axioms=self.axioms,
            skipped=self.skipped,
            origin=self.origin,
        )

    def with_kind(self, kind: Kind, marked: Bools) -> "Graph":
        """Return a graph in which the marked entities are of another kind. It shares this one's indexes."""
        if not marked.any():
            return self
        graph = copy(self)
        graph.entities = entities = list(self.entities)
        for row in np.flatnonzero(marked).tolist():
            entities[row] = replace(entities[row], kind=kind)
        vars(graph).pop("families", None)
        return graph

    def only(self, wanted: Iterable[bool]) -> "Graph":
        """Return the graph of the marked entities."""
        return self.with_entities(compress(self.entities, wanted))

    def describe(self) -> str:
        """Count the entities by kind, in words."""
        counts = Counter(entity.kind for entity in self)
        return ", ".join(f"{kind} {counts[kind]:,}" for kind in Kind if counts[kind])

    @cached_property
    def iris(self) -> np.ndarray:
        """Each entity's IRI."""
        return np.array(list(self.row_of), dtype=object)

    @cached_property
    def families(self) -> Ints:
        """Each entity's `Family`."""
        family_of = {kind: kind.family for kind in Kind}
        return ints(family_of[entity.kind] for entity in self)

    @cached_property
    def popularity(self) -> Floats:
        """Each entity's popularity."""
        return np.array([entity.popularity for entity in self])

    @cached_property
    def name_table(self) -> NameTable:
        """All names, normalised."""
        return NameTable(self.entities)

    def adjacency(self, referred: Iterable[Sequence[str]]) -> Matrix:
        """Turn one list of IRIs per entity into a square matrix, leaving out loops and unknown IRIs."""
        listed = list(referred)
        rows = np.repeat(np.arange(len(listed)), ints(map(len, listed)))
        columns = ints(map(self.row_of.get, chain.from_iterable(listed), repeat(-1)))
        kept = (columns >= 0) & (columns != rows)
        return binary(counted(rows[kept], columns[kept], (len(self), len(self))))

    @cached_property
    def hierarchy(self) -> Matrix:
        """Edges from each entity to its parents."""
        return self.adjacency(entity.parents for entity in self)

    @cached_property
    def typing(self) -> Matrix:
        """Edges from each entity to its types."""
        return self.adjacency(entity.types for entity in self)

    @cached_property
    def domains(self) -> Matrix:
        """Edges from each property to its domains."""
        return self.adjacency(entity.domains for entity in self)

    @cached_property
    def ranges(self) -> Matrix:
        """Edges from each property to its ranges."""
        return self.adjacency(entity.ranges for entity in self)

    @cached_property
    def relations(self) -> Matrix:
        """Edges from each entity to those that it is otherwise related to."""
        return self.adjacency([other for _, other in entity.relations] if entity.relations else () for entity in self)

    @cached_property
    def neighbours(self) -> Matrix:
        """Every edge of any sort, in both directions."""
        edges = self.hierarchy + self.typing + self.domains + self.ranges + self.relations
        return binary((edges + edges.T).tocsr())
