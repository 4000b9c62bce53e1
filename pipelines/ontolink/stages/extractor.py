"""The stage that makes an alignment one-to-one."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from ontolink.alignment import EQUIVALENT, Alignment
from ontolink.arrays import Bools, Floats, Ints
from ontolink.graph import Graph
from ontolink.stages.base import Stage

# Whole-number weights make the solver's sums exact. Files carry six decimals too.
_WEIGHT_SCALE = 1e6


class MaxWeightExtractor(Stage):
    """Keeps the one-to-one set of equivalences with the largest total confidence. Other relations pass through.

    Entities may stay unmatched. Ties are broken the same way whatever the order of the input.
    """

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        ordered = alignment.sorted()
        sources, targets = ordered.entity_numbers()
        kept = ordered.relations != EQUIVALENT
        rows = np.flatnonzero(~kept)
        kept[rows] = max_weight_matching(sources[rows], targets[rows], ordered.confidences[rows])
        return ordered.select(kept)


def max_weight_matching(left: Ints, right: Ints, weights: Floats) -> Bools:
    """Mark the edges of a heaviest matching. The edges must be distinct."""
    chosen = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    contested = np.flatnonzero(~chosen)
    if len(contested):
        rows = np.unique(left[contested], return_inverse=True)[1]
        columns = np.unique(right[contested], return_inverse=True)[1]
        height, width = int(rows.max()) + 1, int(columns.max()) + 1
        # The solver matches every row, so each gets a column of its own that stands for "unmatched".
        # It reads a zero as no edge, hence the 1 added to every weight.
        dummies = np.arange(height)
        values = np.concatenate([np.round(np.maximum(weights[contested], 0) * _WEIGHT_SCALE), np.zeros(height)]) + 1
        cells = (np.concatenate([rows, dummies]).astype(np.int32), np.append(columns, width + dummies).astype(np.int32))
        _, partners = min_weight_full_bipartite_matching(csr_array((values, cells)), maximize=True)
        chosen[contested] = partners[rows] == columns
    return np.asarray(chosen)
