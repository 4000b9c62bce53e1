"""The stage in which matched neighbours propose and support candidates."""

import numpy as np

from ontolink.base.arrays import among, ints, pair_keys
from ontolink.base.progress import progress_bar
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import (
    MAX_DOUBTFUL,
)
from ontolink.matching.features.likeness import (
    MEANING,
    ROUGH_SCORE,
    certain_anchors,
    evidence_column,
    pair_likeness,
    rough_scores,
    with_likely_anchors,
)
from ontolink.matching.features.structure import Anchored
from ontolink.matching.stages.base import DoubtfulPairStage
from ontolink.matching.stages.recall import unsettled

_MIN_SUPPORT = 0.2
_MIN_NEW_SHARE = 0.01


class NeighbourMatcher(DoubtfulPairStage):
    """Works in rounds. The clearest pairs become anchors; entities that share anchored neighbours become candidates.

    It stops when the anchors stop changing, and records each pair's rough score. Only the last round's proposals and
    those that became anchors are added. With `one_to_one`, a large task is searched from one side only.
    """

    def __init__(self, top_k: int = 3, max_rounds: int = 10, *, one_to_one: bool = False) -> None:
        self.top_k = top_k
        self.max_rounds = max_rounds
        self.one_to_one = one_to_one

    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        sources, targets = source.rows(doubtful.sources), target.rows(doubtful.targets)
        alike = pair_likeness(source, sources, target, targets, evidence_column(doubtful, MEANING))
        earlier = evidence_column(doubtful, ROUGH_SCORE)
        scores = np.where(np.isnan(earlier), alike, earlier)
        settled, free = certain_anchors(source, target, certain), unsettled(source, target, certain)
        previous = ints([])
        with progress_bar("Following neighbours", self.max_rounds, " rounds") as bar:
            for _ in range(self.max_rounds):
                anchors = with_likely_anchors(settled, sources, targets, scores)
                keys = pair_keys(*anchors)
                if (~among(keys, previous)).sum() <= _MIN_NEW_SHARE * len(keys):
                    break
                previous, anchored = keys, Anchored(source, target, anchors)
                kept = among(pair_keys(sources, targets), keys)
                kept[: len(doubtful)] = True
                sources, targets, alike = sources[kept], targets[kept], alike[kept]

                lefts, rights, support = anchored.propose(*free, self.top_k, self.one_to_one)
                is_new = ~among(pair_keys(lefts, rights), pair_keys(sources, targets))
                wanted = is_new & (support >= _MIN_SUPPORT) & (source.families[lefts] == target.families[rights])
                lefts, rights = lefts[wanted], rights[wanted]
                sources, targets = np.append(sources, lefts), np.append(targets, rights)
                alike = np.append(alike, pair_likeness(source, lefts, target, rights, np.full(len(lefts), np.nan)))
                scores = rough_scores(alike, anchored.support(sources, targets))
                bar.update()
        added = slice(len(doubtful), None)
        confidences = np.minimum(scores[added] / 2, MAX_DOUBTFUL)
        proposed = Alignment.from_columns(source.iris[sources[added]], target.iris[targets[added]], confidences)
        return doubtful.extended(proposed).with_evidence({ROUGH_SCORE: scores.astype(np.float64)})
