"""The stages for matching many sources to one target."""

import numpy as np

from ontolink.base.arrays import Ints, ranks_within
from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import certain_and_doubtful
from ontolink.matching.stages.base import Stage, StageFunction
from ontolink.matching.stages.known_pairs import ACCEPTED

# Each turn is one call of the scorer. Sources past this many for one target share a turn again.
_MAX_TURNS = 6


class SharedTargetScorer(Stage):
    """Scores again the sources whose best target another source fits better, this time without that rival.

    The linker has learnt that a target has one partner, and so marks down "heart attack" where "myocardial infarction"
    is a source too. Here the sources that want one target take turns, and each pair keeps its higher confidence.
    """

    def __init__(self, scorer: StageFunction) -> None:
        self.scorer = scorer

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        certain, doubtful = certain_and_doubtful(alignment)
        turns, confidences = _turns(source, target, doubtful, certain), doubtful.confidences.copy()
        for turn in np.unique(turns[turns > 0]):
            rows = np.flatnonzero(turns == turn)
            wanted = set(doubtful.targets[rows])
            voters = certain.select(np.array([iri not in wanted for iri in certain.targets], bool))
            again = self.scorer(source, target, doubtful.select(rows).extended(voters))
            scores = dict(zip(zip(again.sources, again.targets, strict=True), again.confidences, strict=True))
            pairs = zip(doubtful.sources[rows], doubtful.targets[rows], strict=True)
            confidences[rows] = np.maximum(confidences[rows], [scores.get(pair, 0.0) for pair in pairs])
        return doubtful.rescored(self.name, confidences).extended(certain)


def _turns(source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Ints:
    """Give each row the turn of its source: 0 if the source is settled or first in line for its best target."""
    sources, targets = source.rows(doubtful.sources), target.rows(doubtful.targets)
    is_settled = np.isin(sources, source.rows(certain.sources))
    best = np.flatnonzero((ranks_within(sources, doubtful.confidences) == 0) & ~is_settled)
    places = ranks_within(targets[best], doubtful.confidences[best])
    # A rival may have pushed the right target down the source's list, so any target that is taken counts.
    winners = best[(places == 0) & (doubtful.confidences[best] >= 0.5)]
    is_taken = np.isin(targets, np.append(target.rows(certain.targets), targets[winners]))
    is_taken[winners] = False
    has_rival = np.isin(sources[best], sources[is_taken])
    turns = np.zeros(len(source), np.int64)
    waiting = best[(places > 0) | has_rival]
    turns[sources[waiting]] = 1 + ranks_within(targets[waiting], doubtful.confidences[waiting]) % _MAX_TURNS
    return turns[sources]


class BestTargetExtractor(Stage):
    """Keeps each source's most confident equivalence, so that targets may be shared. Other relations pass through.

    A pair that a user accepted comes first. Ties go to the first target in alphabetical order.
    """

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        ordered = alignment.sorted()
        is_equivalence = ordered.relations == EQUIVALENT
        is_accepted = ordered.evidence.get(ACCEPTED, np.zeros(len(ordered))) == 1
        scores = np.where(is_equivalence, ordered.confidences + is_accepted + 1, 0)
        return ordered.select(~is_equivalence | (ranks_within(ordered.entity_numbers()[0], scores) == 0))
