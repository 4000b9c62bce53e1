"""The stage that proposes pairs by what entities hold, whatever their names."""

import numpy as np

from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import (
    MAX_DOUBTFUL,
)
from ontolink.matching.features.term_vectors import cross_reference_vectors, definition_vectors, value_vectors
from ontolink.matching.stages.base import DoubtfulPairStage
from ontolink.matching.stages.recall import propose, unsettled
from ontolink.search.sparse import nearest_both_ways


class ContentMatcher(DoubtfulPairStage):
    """Adds pairs with a cross-reference in common or to each other, with like definitions, or with like values.

    Entities that have a certain partner are left alone. With `one_to_one`, a large task is searched from one side only.
    """

    def __init__(self, top_k: int = 3, *, one_to_one: bool = False) -> None:
        self.top_k = top_k
        self.one_to_one = one_to_one

    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        sources, targets = unsettled(source, target, certain)
        (left_cited, right_cited), (left_own, right_own) = cross_reference_vectors(source, target)
        values = value_vectors(source, target)
        views = [
            ((left_cited, right_cited), 0.1),
            ((left_cited, right_own), 0.0),
            ((left_own, right_cited), 0.0),
            (definition_vectors(source, target), 0.6),
            *((values[view], 0.2) for view in ("spelling", "label", "with_parts") if values),
        ]
        found = []
        for (left, right), min_similarity in views:
            lefts, rights, scores = nearest_both_ways(
                left, sources, right, targets, self.top_k, one_to_one=self.one_to_one
            )
            kept = scores >= min_similarity
            found.append((lefts[kept], rights[kept], np.minimum(scores[kept], MAX_DOUBTFUL)))
        proposed = propose(source, target, *map(np.concatenate, zip(*found, strict=True)))
        return doubtful.union(proposed.rescored(self.name, proposed.confidences))
