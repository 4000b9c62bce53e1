"""The stage that makes an alignment one-to-one."""

import numpy as np
from scipy.sparse import csr_array

from ontolink.base.arrays import Bools, Floats, Ints, margins
from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.stages.base import SymmetricStage

# Files carry six decimals.
_WEIGHT_SCALE = 1e6


class MaxWeightExtractor(SymmetricStage):
    """Keeps the one-to-one set of equivalences with the largest total confidence. Other relations pass through.

    Entities may stay unmatched. Ties are broken the same way whatever the order of the input.
    """

    def in_order(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        ordered = alignment.sorted()
        sources, targets = ordered.entity_numbers()
        kept = ordered.relations != EQUIVALENT
        rows = np.flatnonzero(~kept)
        kept[rows] = max_weight_matching(sources[rows], targets[rows], ordered.confidences[rows])
        return ordered.select(kept)


def max_weight_matching(left: Ints, right: Ints, weights: Floats) -> Bools:
    """Mark the edges of a heaviest matching. The edges must be distinct."""
    # Whole-number weights make the sums exact. The 1 makes an edge of weight 0 better than none.
    weights = np.round(np.maximum(weights, 0) * _WEIGHT_SCALE) + 1
    # An edge that outweighs its best rivals at both ends together is in every heaviest matching.
    chosen = margins(left, weights) + margins(right, weights) > weights
    contested = np.flatnonzero(~np.isin(left, left[chosen]) & ~np.isin(right, right[chosen]))
    if len(contested):
        from scipy.sparse.csgraph import min_weight_full_bipartite_matching  # Slow to import, and often not needed.

        rows = np.unique(left[contested], return_inverse=True)[1]
        columns = np.unique(right[contested], return_inverse=True)[1]
        height, width = int(rows.max()) + 1, int(columns.max()) + 1
        # The solver matches every row, so each gets a column of its own that stands for "unmatched".
        # It reads a zero as no edge, hence the 1 added to every value.
        dummies = np.arange(height)
        values = np.append(weights[contested], np.zeros(height)) + 1
        cells = (np.concatenate([rows, dummies]).astype(np.int32), np.append(columns, width + dummies).astype(np.int32))
        _, partners = min_weight_full_bipartite_matching(csr_array((values, cells)), maximize=True)
        chosen[contested] = partners[rows] == columns
    return np.asarray(chosen)
