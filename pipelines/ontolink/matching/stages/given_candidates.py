"""The stage that takes another tool's pairs as candidates."""

import numpy as np

from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.stages.base import Stage
from ontolink.matching.stages.recall import MAX_DOUBTFUL, propose


class GivenCandidates(Stage):
    """Adds the equivalences of `given` that could be matched and are not yet set aside. None counts as certain."""

    def __init__(self, given: Alignment) -> None:
        self.given = given

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        given = self.given.select((self.given.relations == EQUIVALENT) & self.given.is_between(source, target))
        given = given.select(~given.among(alignment.set_aside.pairs() if alignment.set_aside else set()))
        scores = np.clip(given.confidences, 0, MAX_DOUBTFUL)
        return alignment.union(propose(source, target, source.rows(given.sources), target.rows(given.targets), scores))
