"""The stage that proposes pairs whose names mean the same, however they are spelt."""

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, best_per_pair, top_both_ways
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Family, Graph
from ontolink.matching.features.certain import MAX_DOUBTFUL
from ontolink.matching.features.likeness import MEANING
from ontolink.matching.features.meaning import Meanings
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.model_choice import ModelChoice, chosen
from ontolink.matching.stages.base import DoubtfulPairStage
from ontolink.matching.stages.recall import matchable, propose, unsettled
from ontolink.matching.stages.translations import with_translations
from ontolink.search import dense
from ontolink.search.sparse import WIDER_SEARCH, dwarfs
from ontolink.service.client import Models

_MIN_COSINE = 0.4
_NAMES_SEARCHED = 6


class MeaningMatcher(DoubtfulPairStage):
    """Adds the `top_k` nearest partners by meaning of each entity without a certain one, and records all cosines.

    English names are compared by the name model's vectors, at any size; others by a multilingual encoder. With
    `keep_rivals`, an entity that has a certain partner can be found too.
    """

    def __init__(
        self, server: Models, model: ModelChoice | str | None = None, *, top_k: int = 3, keep_rivals: bool = False
    ) -> None:
        self.server = server
        self.model = model
        self.top_k = top_k
        self.keep_rivals = keep_rivals

    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        model = chosen(self.model, source, target)
        if not model.is_english:
            return with_translations(self.server, model, source, target, doubtful, certain, self.top_k)
        if not (meanings := model.meanings(self.server)):
            return doubtful
        free = unsettled(source, target, certain)
        asking = [np.isin(np.arange(len(graph)), rows) for graph, rows in zip((source, target), free, strict=True)]
        offered = matchable(source, target) if self.keep_rivals else asking
        is_lopsided = not self.keep_rivals and dwarfs(len(free[1]), len(free[0]))
        width = WIDER_SEARCH * self.top_k if is_lopsided else self.top_k
        forward = _nearest(meanings, source, asking[0], target, offered[1], width)
        if is_lopsided:
            asking[1] = np.isin(np.arange(len(target)), forward[1])
        backward = _nearest(meanings, target, asking[1], source, offered[0], self.top_k)
        sources, targets, cosines = best_per_pair(
            np.append(forward[0], backward[1]), np.append(forward[1], backward[0]), np.append(forward[2], backward[2])
        )
        kept = top_both_ways(sources, targets, cosines, self.top_k)
        result = doubtful.union(
            propose(source, target, sources[kept], targets[kept], cosines[kept].clip(0, MAX_DOUBTFUL))
        )
        names = NamePairs(source, source.rows(result.sources), target, target.rows(result.targets))
        return result.with_evidence({MEANING: names.best(meanings.cosines(names)).astype(np.float64).round(4)})


def _nearest(
    meanings: Meanings, graph: Graph, asking: Bools, other: Graph, offered: Bools, k: int
) -> tuple[Ints, Ints, Floats]:
    """Search among the names of each family of kinds, and return the entities that carry them."""
    found = []
    for family in Family:
        queries = _first_names(graph, asking & (graph.families == family))
        items = _first_names(other, offered & (other.families == family))
        rows, columns, cosines = dense.nearest(meanings.vectors(graph)[queries], meanings.vectors(other)[items], k)
        near = cosines >= _MIN_COSINE
        owners = graph.name_table.owners[queries[rows[near]]], other.name_table.owners[items[columns[near]]]
        found.append((*owners, cosines[near]))
    entities, partners, scores = map(np.concatenate, zip(*found, strict=True))
    return entities, partners, scores


def _first_names(graph: Graph, wanted: Bools) -> Ints:
    table = graph.name_table
    return np.flatnonzero(
        wanted[table.owners] & (np.arange(len(table.owners)) < table.starts[table.owners] + _NAMES_SEARCHED)
    )
