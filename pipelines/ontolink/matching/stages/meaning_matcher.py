"""The stage that proposes pairs whose names mean the same, however they are spelt."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ontolink.base.arrays import Bools, Ints, best_per_pair, top_both_ways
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
from ontolink.search.both_ways import Neighbours, both_ways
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
            return with_translations(
                self.server, model, source, target, doubtful, certain, self.top_k, not self.keep_rivals
            )
        if not (meanings := model.meanings(self.server)):
            return doubtful
        free = unsettled(source, target, certain)
        asking = [np.isin(np.arange(len(graph)), rows) for graph, rows in zip((source, target), free, strict=True)]
        offered = matchable(source, target) if self.keep_rivals else asking
        found = [self._nearest(meanings, (source, target), asking, offered, family) for family in Family]
        sources, targets, cosines = best_per_pair(*map(np.concatenate, zip(*found, strict=True)))
        kept = top_both_ways(sources, targets, cosines, self.top_k)
        result = doubtful.union(
            propose(source, target, sources[kept], targets[kept], cosines[kept].clip(0, MAX_DOUBTFUL))
        )
        names = NamePairs(source, source.rows(result.sources), target, target.rows(result.targets))
        return result.with_evidence({MEANING: names.best(meanings.cosines(names)).astype(np.float64).round(4)})

    def _nearest(
        self,
        meanings: Meanings,
        graphs: tuple[Graph, Graph],
        asking: Sequence[Bools],
        offered: Sequence[Bools],
        family: Family,
    ) -> Neighbours:
        """Search among the names of one family of kinds, and return the entities that carry them."""
        may_ask = [marked[graph.name_table.owners] for graph, marked in zip(graphs, asking, strict=True)]

        def search(side: int, queries: Ints, items: Ints, k: int) -> Neighbours:
            places = np.flatnonzero(may_ask[side][queries])
            own, other = meanings.vectors(graphs[side]), meanings.vectors(graphs[1 - side])
            rows, columns, cosines = dense.nearest(own[queries[places]], other[items], k)
            near = cosines >= _MIN_COSINE
            return places[rows[near]], columns[near], cosines[near]

        lefts, rights = (
            _first_names(graph, marked & (graph.families == family))
            for graph, marked in zip(graphs, offered, strict=True)
        )
        lefts, rights, cosines = both_ways(
            partial(search, 0), partial(search, 1), lefts, rights, self.top_k, not self.keep_rivals
        )
        return graphs[0].name_table.owners[lefts], graphs[1].name_table.owners[rights], cosines


def _first_names(graph: Graph, wanted: Bools) -> Ints:
    table = graph.name_table
    return np.flatnonzero(
        wanted[table.owners] & (np.arange(len(table.owners)) < table.starts[table.owners] + _NAMES_SEARCHED)
    )
