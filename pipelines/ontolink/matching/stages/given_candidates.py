"""The stage that takes another tool's pairs as candidates."""

import numpy as np

from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import (
    MAX_DOUBTFUL,
)
from ontolink.matching.stages.base import Stage
from ontolink.matching.stages.recall import propose


class GivenCandidates(Stage):
    """Adds the equivalences of `given` that could be matched and are new. None counts as certain."""

    def __init__(self, given: Alignment) -> None:
        self.given = given

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        given = self.given.select((self.given.relations == EQUIVALENT) & self.given.is_between(source, target))
        scores = np.clip(given.confidences, 0, MAX_DOUBTFUL)
        return alignment.union(propose(source, target, source.rows(given.sources), target.rows(given.targets), scores))
