"""The stage that applies what a user already knows."""

import numpy as np

from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, NO_PARTNER, UNKNOWN, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import CERTAIN, SET_ASIDE, set_aside
from ontolink.matching.stages.base import Stage

ACCEPTED = "KnownPairs"
"""The evidence that marks a pair as accepted by the user."""


class KnownPairs(Stage):
    """Makes the known equivalences certain, and removes the pairs that are known not to be equivalent.

    Those are the rejected ones (`%`), those in another relation, and all pairs of an entity that is rejected with an
    empty partner. Rivals of accepted pairs go too, unless `keep_rivals` is set. It can be run more than once.
    """

    def __init__(self, known: Alignment, keep_rivals: bool = False) -> None:
        self.known = known
        self.keep_rivals = keep_rivals

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        known = self.known.select(self.known.relations != UNKNOWN)
        rejected = known.pairs(INCOMPATIBLE)
        accepted = known.select((known.relations == EQUIVALENT) & ~known.among(rejected))
        taken = set() if self.keep_rivals else accepted.pairs()
        sources = {left for left, right in rejected if right in NO_PARTNER} | {left for left, _ in taken}
        targets = {right for left, right in rejected if left in NO_PARTNER} | {right for _, right in taken}
        decided = set(zip(known.sources, known.targets, strict=True))

        def undecided(part: Alignment) -> Alignment:
            pairs = zip(part.sources, part.targets, strict=True)
            is_decided = np.fromiter(
                (pair in decided or pair[0] in sources or pair[1] in targets for pair in pairs), bool
            )
            return part.select(~is_decided | (part.relations != EQUIVALENT))

        accepted = accepted.rescored(ACCEPTED, np.full(len(accepted), CERTAIN))
        return undecided(alignment).extended(set_aside(accepted) if SET_ASIDE in alignment.evidence else accepted)
