"""Estimates from a task itself how likely an entity is to have a partner at all. That varies widely between tasks."""

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, sigmoid
from ontolink.data.graph import Family, Graph

# A pair leads clearly if no rival on either side comes this near to its likeness.
_CLEAR_LEAD = 0.1
_STRONG_LIKENESS = 0.75
# The head is surer than it should be of names from another source than its own vocabularies.
_HEAD_TEMPERATURE = 2.0
_MIXTURE_ROUNDS = 20
# Each share is drawn towards a fifth by this many imagined entities, so that a tiny task does not look extreme.
_IMAGINED = 5


def base_rates(
    source: Graph, sources: Ints, target: Graph, certain: Ints, alike: Floats, lead: Floats, same: Floats
) -> dict[str, Floats]:
    """Give each pair the shares of entities that seem to have a partner, within its family of kinds.

    `certain` are the sources of the certain pairs. `alike`, `lead` and `same` are each pair's likeness, its lead in
    that over all rivals, and the name model's log-odds.
    """
    families = source.families[sources]

    def count(members: Ints, weights: Floats | None = None) -> Floats:
        return np.bincount(members, weights, minlength=len(Family)).astype(np.float32)

    def share(part: Floats, whole: Floats) -> Floats:
        return np.asarray(np.minimum((part + 1) / (np.maximum(whole, 0) + _IMAGINED), 1))

    def mixture(is_leading: Bools) -> Floats:
        """Fit the share of matches among the leading pairs to their scores, by expectation-maximisation."""
        members, scores = families[is_leading], same[is_leading] / _HEAD_TEMPERATURE
        rates = np.full(len(Family), 0.5)
        for _ in range(_MIXTURE_ROUNDS):
            rates = share(count(members, sigmoid(scores + np.log(rates / (1 - rates))[members])), count(members))
        return rates

    smaller, larger = np.sort([count(source.families), count(target.families)], axis=0)
    settled, strong = count(source.families[certain]), count(families[(lead > 0) & (alike >= _STRONG_LIKENESS)])
    by_family = {
        "task.overlap": share(settled + strong, smaller),
        "task.overlap_of_larger": share(settled + strong, larger),
        "task.strong_among_rest": share(strong, smaller - settled),
        "task.clear_among_rest": share(count(families[lead >= _CLEAR_LEAD]), smaller - settled),
        "task.clear_of_larger": share(count(families[lead >= _CLEAR_LEAD]), larger - settled),
        "task.mutual_of_larger": share(count(families[lead > 0]), larger - settled),
        "task.mixture": mixture(lead > 0),
    }
    return {name: shares[families] for name, shares in by_family.items()}
