"""Fine-TOM's recall matcher."""

import numpy as np

from ontolink.base.arrays import best_per_pair
from ontolink.base.matrices import binary, row_dots, row_sums
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import (
    CERTAIN,
)
from ontolink.matching.features.equal_names import equal_names
from ontolink.matching.features.term_vectors import word_space
from ontolink.matching.stages.base import Stage
from ontolink.matching.stages.recall import identities, nearest_names, propose

OVERLAPPING = 0.1


class WordOverlapMatcher(Stage):
    """Proposes equal names with confidence 1, and with 0.1 names that share half the words of the shorter one.

    Scoring is slow, so only entities without an equal name get such candidates: `top_k` each, `max_pairs` in all.
    """

    def __init__(self, top_k: int = 3, max_pairs: int = 3000) -> None:
        self.top_k = top_k
        self.max_pairs = max_pairs

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        sources, targets, _ = equal_names(source, target)
        equal = propose(source, target, sources, targets, np.full(len(sources), CERTAIN)).union(
            identities(source, target)
        )
        left, right = word_space(source, target).members
        free = ~np.isin(np.arange(len(source)), sources), ~np.isin(np.arange(len(target)), targets)
        lefts, rights, scores = nearest_names(source, target, (left, right), free, self.top_k)
        left, right = binary(left), binary(right)
        overlaps = 2 * row_dots(left, lefts, right, rights) >= np.minimum(
            row_sums(left)[lefts], row_sums(right)[rights]
        )
        owners = source.name_table.owners[lefts[overlaps]], target.name_table.owners[rights[overlaps]]
        sources, targets, scores = best_per_pair(*owners, scores[overlaps])
        best = np.argsort(-scores, kind="stable")[: self.max_pairs]
        found = equal.union(propose(source, target, sources[best], targets[best], np.full(len(best), OVERLAPPING)))
        return alignment.union(found.rescored(self.name, found.confidences))
