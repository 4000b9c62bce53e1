"""A graph as the linker's knowledge base: what linking needs to know of each entity, worked out on first use."""

import math
import re
from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import Ints, expand_ranges
from ontolink.base.matrices import Matrix
from ontolink.base.text import content_stems, normalise, readable, words
from ontolink.data.graph import Family, Graph
from ontolink.data.vocabulary import obo_iri
from ontolink.linking.index_cache import NO_CACHE, IndexCache
from ontolink.linking.name_index import ListedNames, NameIndex
from ontolink.linking.vector_table import VectorTable
from ontolink.service.name_model import NameModel

_QUALIFIER = re.compile(r"\s*(?:\(.*\)|,.*)$")
_ENTITIES_FOR_RARITY = 20_000
_MAX_PARENTS = 3
_MAX_NAMES_READ = 10
_MAX_NEIGHBOURS_READ = 12
_DESCRIPTION_CHARACTERS = 500
_OPENING_CHARACTERS = 150


def bare_label(label: str) -> str:
    """Return a normalised label without its closing qualifier: "paris" for "Paris, Texas"."""
    return normalise(_QUALIFIER.sub("", label))


class Profile(NamedTuple):
    """One entity's words and links, for comparing it with a text."""

    label_words: tuple[str, ...]
    label_stems: frozenset[str]
    bare_label: str
    stems: frozenset[str]
    """Those of its description and its names."""
    outgoing: frozenset[int]
    neighbours: frozenset[int]


class KnowledgeBase:
    """Entities are identified by their row in the graph."""

    def __init__(self, graph: Graph, name_model: NameModel, cache: IndexCache = NO_CACHE) -> None:
        self.cache = cache
        self.graph = graph
        self.name_model = name_model
        self.outgoing = graph.hierarchy + graph.typing + graph.relations
        self.degrees: list[int] = np.diff(graph.neighbours.indptr).tolist()
        self.popularity = graph.popularity
        self.opening_vectors = VectorTable(name_model, len(graph), self.opening)
        self.profile = lru_cache(maxsize=1 << 15)(self._profile)
        self.neighbour_stems = lru_cache(maxsize=1 << 14)(self._neighbour_stems)
        self._opening_stems = lru_cache(maxsize=1 << 16)(lambda row: content_stems(self.opening(row)))

    @cached_property
    def standing(self) -> Ints:
        """Each entity's rank by popularity, then by its number of links; 0 is the best."""
        return np.argsort(np.lexsort((-np.array(self.degrees), -self.popularity)))

    @cached_property
    def upward(self) -> Matrix:
        """Edges to each entity's parents and types. In a graph without either, its links may be such."""
        edges = self.graph.hierarchy + self.graph.typing
        return edges if edges.nnz else self.outgoing

    def parents(self, rows: Ints) -> tuple[Ints, Ints]:
        """List the `upward` ends of these entities, each beside its entity's position. Many links are no parents."""
        counts = np.diff(self.upward.indptr)[rows].astype(np.int64)
        starts = self.upward.indptr[rows].astype(np.int64)
        positions, places = expand_ranges(starts, np.where(counts <= _MAX_PARENTS, counts, 0))
        return positions, self.upward.indices[places].astype(np.int64)

    @cached_property
    def findable(self) -> np.ndarray:
        """The entities that text can refer to. Properties count only if there is nothing else."""
        is_thing: np.ndarray = self.graph.families != Family.PROPERTY
        return is_thing if is_thing.any() else ~is_thing

    @cached_property
    def names(self) -> NameIndex:
        """Every label and synonym."""

        def listed() -> ListedNames:
            table = self.graph.name_table
            return ListedNames.of([name.text for name in table.names], table.keys, table.owners, table.ranks)

        names = ListedNames(*self.cache.get("names", listed))
        return NameIndex(names, self.findable, self.standing, self.name_model, self.cache)

    @cached_property
    def _rarity(self) -> dict[str, float]:
        return self.cache.get("description-words", self._count_description_words)

    def _count_description_words(self) -> dict[str, float]:
        sample = range(0, len(self.graph), 1 + len(self.graph) // _ENTITIES_FOR_RARITY)
        counts = Counter(stem for row in sample for stem in set(content_stems(self.description(row))))
        return {stem: 1 - math.log(count) / math.log(len(sample) + 1) for stem, count in counts.items()}

    def rarity(self, stem: str) -> float:
        """Return how telling a word is in the entities' descriptions, from 0 to 1."""
        return self._rarity.get(stem, 1.0)

    def find(self, identifier: str) -> int | None:
        """Return an entity's row. A CURIE will do for an IRI, or an id without its prefix if only one entity has it."""
        row_of = self.graph.row_of
        if (row := row_of.get(identifier, row_of.get(obo_iri(identifier)))) is not None:
            return row
        rows = self._rows_by_id.get(_id_forms(identifier)[0], ())
        return rows[0] if len(rows) == 1 else None

    def cross_referenced(self, identifier: str) -> list[int]:
        """Return the entities that have this cross-reference."""
        return self._rows_by_cross_reference.get(_id_forms(identifier)[0], [])

    @cached_property
    def _rows_by_id(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for iri, row in self.graph.row_of.items():
            for form in _id_forms(iri):
                rows[form].append(row)
        return dict(rows)

    @cached_property
    def _rows_by_cross_reference(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, entity in enumerate(self.graph):
            for form in {form for other in entity.cross_references for form in _id_forms(other)}:
                # A bare number could belong to any of the vocabularies that are referred to.
                if not form.isdigit():
                    rows[form].append(row)
        return dict(rows)

    def description(self, row: int) -> str:
        """Return an entity's label, with the beginning of its definition."""
        entity = self.graph.entities[row]
        label = readable(entity.label)
        return f"{label}: {entity.definitions[0][:_DESCRIPTION_CHARACTERS]}" if entity.definitions else label

    def opening(self, row: int) -> str:
        """Return the part of a description that usually says what the entity is."""
        return self.description(row)[:_OPENING_CHARACTERS]

    def _profile(self, row: int) -> Profile:
        entity = self.graph.entities[row]
        outgoing, neighbours = (
            frozenset(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())
            for matrix in (self.outgoing, self.graph.neighbours)
        )
        name_stems = [content_stems(name.text) for name in entity.names[:_MAX_NAMES_READ]] or [[]]
        stems = frozenset(content_stems(self.description(row))).union(*name_stems)
        return Profile(
            tuple(words(entity.label)), frozenset(name_stems[0]), bare_label(entity.label), stems, outgoing, neighbours
        )

    def _neighbour_stems(self, row: int) -> frozenset[str]:
        """Return the words of an entity's most specific neighbours."""
        nearest = sorted(self.profile(row).neighbours, key=lambda other: (self.degrees[other], other))
        return frozenset(stem for other in nearest[:_MAX_NEIGHBOURS_READ] for stem in self._opening_stems(other))


_ID_IN_IRI = re.compile(r".*[/#]([A-Za-z][\w.]*)_([^/#_]+)|.*?([^/#]+)[/#]([^/#]+)")
_CURIE = re.compile(r"([A-Za-z][\w.-]*):(\S+)|([A-Za-z]+)_(\w*\d\w*)")


def _id_forms(identifier: str) -> list[str]:
    """Write an IRI or CURIE as a CURIE in one letter case, then without its prefix: "efo:0000270", "0000270"."""
    if found := (_ID_IN_IRI if "://" in identifier else _CURIE).fullmatch(identifier):
        prefix, local_id = filter(None, found.groups())
        return [f"{prefix}:{local_id}".casefold(), local_id.casefold()]
    return [identifier.casefold()]
