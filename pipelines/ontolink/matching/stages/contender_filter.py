"""The stage that spares the scorer the candidates that have no chance."""

import numpy as np

from ontolink.base.arrays import margins, ranks_within
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.likeness import MAX_LEAD, ROUGH_SCORE, evidence_column
from ontolink.matching.stages.base import Stage


class ContenderFilter(Stage):
    """Keeps the pairs that are among the `top_k` of one of their entities, and not far behind its best.

    It goes by the rough scores of `NeighbourMatcher`, and keeps any pair that has none. Up to `affordable` pairs
    are all kept: dropping some would save little time, and cost a little accuracy.
    """

    def __init__(self, top_k: int = 3, affordable: int = 20_000) -> None:
        self.top_k = top_k
        self.affordable = affordable

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        if len(alignment) <= self.affordable:
            return alignment
        rough = evidence_column(alignment, ROUGH_SCORE)
        sides, scores = (source.rows(alignment.sources), target.rows(alignment.targets)), np.nan_to_num(rough)
        contends = [(ranks_within(rows, scores) < self.top_k) & (margins(rows, scores) > -MAX_LEAD) for rows in sides]
        return alignment.select(contends[0] | contends[1] | np.isnan(rough))
