"""The stage that spares the scorer the candidates that have no chance."""

import numpy as np

from ontolink.base.arrays import margins, ranks_within
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.likeness import MAX_LEAD, MEANING, ROUGH_SCORE, evidence_column, pair_likeness
from ontolink.matching.stages.base import DoubtfulPairStage


class ContenderFilter(DoubtfulPairStage):
    """Keeps the pairs that are among the `top_k` of one of their entities, and not far behind its best.

    It goes by the rough scores that `NeighbourMatcher` records, or for a pair without one, by its own likeness. Up to
    `affordable` pairs are all kept: dropping some would save little time, and cost a little accuracy.
    """

    def __init__(self, top_k: int = 3, affordable: int = 20_000) -> None:
        self.top_k = top_k
        self.affordable = affordable

    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        if len(doubtful) <= self.affordable:
            return doubtful
        sides = sources, targets = source.rows(doubtful.sources), target.rows(doubtful.targets)
        scores = evidence_column(doubtful, ROUGH_SCORE)
        if (new := np.isnan(scores)).any():
            meaning = evidence_column(doubtful, MEANING)[new]
            scores[new] = pair_likeness(source, sources[new], target, targets[new], meaning)
        contends = [(ranks_within(rows, scores) < self.top_k) & (margins(rows, scores) > -MAX_LEAD) for rows in sides]
        return doubtful.select(contends[0] | contends[1])
