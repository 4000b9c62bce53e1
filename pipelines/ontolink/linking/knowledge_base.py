"""A graph as the linker's knowledge base: what linking needs to know of each entity, worked out on first use."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ontolink.base.text import content_stems, normalise, readable, words
from ontolink.data.graph import Family, Graph, Scope
from ontolink.data.vocabulary import obo_iri

BEGINNING_LETTERS = 4

_QUALIFIER = re.compile(r"\s*(?:\(.*\)|,.*)$")
_ENTITIES_FOR_RARITY = 20_000
_MAX_NAMES = 100
_MAX_NEIGHBOURS_READ = 12
_DESCRIPTION_CHARACTERS = 500


def beginnings(stems: Iterable[str]) -> frozenset[str]:
    """Cut stems to their first letters, under which spellings and derived words agree: tumour, tumor, tumoral."""
    return frozenset(stem[:BEGINNING_LETTERS] for stem in stems)


class EntityName(NamedTuple):
    """One name, in the forms that are compared."""

    text: str
    key: str
    stems: frozenset[str]
    scope: Scope


class Profile(NamedTuple):
    """One entity's words and links."""

    names: list[EntityName]
    label_words: tuple[str, ...]
    bare_label: str
    """The normalised label without a closing qualifier: "paris" for "Paris, Texas"."""
    description: str
    stems: frozenset[str]
    name_beginnings: frozenset[str]
    outgoing: frozenset[int]
    neighbours: frozenset[int]


class KnowledgeBase:
    """Entities are identified by their row in the graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.outgoing = graph.hierarchy + graph.typing + graph.relations
        self.degrees: list[int] = np.diff(graph.neighbours.indptr).tolist()
        self.profile = lru_cache(maxsize=1 << 15)(self._profile)
        self._opening_stems = lru_cache(maxsize=1 << 16)(lambda row: content_stems(self._text(row)[:150]))
        self.neighbour_stems = lru_cache(maxsize=1 << 14)(self._neighbour_stems)
        self.remembered = lru_cache(maxsize=1 << 13)(lambda function, *arguments: function(self, *arguments))
        """Calls a function of this knowledge base and further arguments, and keeps the recent results."""
        sample = graph.entities[:: 1 + len(graph) // _ENTITIES_FOR_RARITY]
        counts = Counter(stem for entity in sample for stem in set(content_stems(self._text(graph.row_of[entity.iri]))))
        self._rarity = {stem: 1 - math.log(count) / math.log(len(sample) + 1) for stem, count in counts.items()}

    def rarity(self, stem: str) -> float:
        """Return how telling a word is, from 0 to 1."""
        return self._rarity.get(stem, 1.0)

    def find(self, identifier: str) -> int | None:
        """Return an entity's row. An OBO CURIE will do, or an id without its prefix if only one entity has it."""
        row_of = self.graph.row_of
        if identifier in row_of:
            return row_of[identifier]
        return row_of.get(obo_iri(identifier), self._rows_by_local_id.get(identifier))

    @cached_property
    def _rows_by_local_id(self) -> dict[str, int]:
        local_ids = [iri.partition(":")[2] for iri in self.graph.row_of]
        counts = Counter(local_ids)
        return {local_id: row for row, local_id in enumerate(local_ids) if local_id and counts[local_id] == 1}

    @cached_property
    def name_rows(self) -> list[int]:
        """The rows of the graph's name table that text can refer to. Properties count only if there is nothing else."""
        is_thing = self.graph.families[self.graph.name_table.owners] != Family.PROPERTY
        return list(np.flatnonzero(is_thing | ~is_thing.any()).tolist())

    def _text(self, row: int) -> str:
        entity = self.graph.entities[row]
        label = readable(entity.label)
        return f"{label}: {entity.definitions[0][:_DESCRIPTION_CHARACTERS]}" if entity.definitions else label

    def _profile(self, row: int) -> Profile:
        entity, description = self.graph.entities[row], self._text(row)
        names = [
            EntityName(readable(name.text), normalise(name.text), frozenset(content_stems(name.text)), name.scope)
            for name in entity.names[:_MAX_NAMES]
        ] or [EntityName("", "", frozenset(), Scope.NARROW)]
        outgoing, neighbours = (
            frozenset(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())
            for matrix in (self.outgoing, self.graph.neighbours)
        )
        stems = frozenset(content_stems(description)).union(*(name.stems for name in names[:10]))
        bare_label = normalise(_QUALIFIER.sub("", names[0].text))
        return Profile(
            names,
            tuple(words(entity.label)),
            bare_label,
            description,
            stems,
            beginnings(stem for name in names for stem in name.stems),
            outgoing,
            neighbours,
        )

    def _neighbour_stems(self, row: int) -> frozenset[str]:
        """Return the words of an entity's most specific neighbours."""
        nearest = sorted(self.profile(row).neighbours, key=lambda other: (self.degrees[other], other))
        return frozenset(stem for other in nearest[:_MAX_NEIGHBOURS_READ] for stem in self._opening_stems(other))
