"""The stage that applies what a user already knows."""

import logging

import numpy as np

from ontolink.base.errors import InputError
from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, NO_PARTNER, UNKNOWN, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import (
    CERTAIN,
    SET_ASIDE,
    set_aside,
)
from ontolink.matching.stages.base import Stage

logger = logging.getLogger(__name__)

ACCEPTED = "KnownPairs"
"""The evidence that marks a pair as accepted by the user."""


def fitted_to(source: Graph, target: Graph, known: Alignment) -> Alignment:
    """Keep the rows about these graphs' entities, turning round those that were written from target to source."""
    forwards = known.between(source, target)
    backwards = known.select(~known.among(set(zip(forwards.sources, forwards.targets, strict=True)))).inverted()
    turned = backwards.between(source, target)
    usable = forwards.union(turned)
    if len(known) and not len(usable):
        raise InputError(
            f"none of the {len(known):,} given pairs joins an entity of {source.name} with one of {target.name}; "
            f"the first is {known.sources[0]} and {known.targets[0]}"
        )
    if strays := len(backwards) - len(turned):
        logger.warning("Skipped %s given pairs whose entities the graphs lack", f"{strays:,}")
    return usable


def other_relations(known: Alignment) -> Alignment:
    """Return the rows that state some other relation than equivalence, such as broader or narrower."""
    return known.select(~np.isin(known.relations, [EQUIVALENT, INCOMPATIBLE, UNKNOWN]))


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
