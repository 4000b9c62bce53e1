"""What a judge's answers show about the judge, and so about the pairs."""

import numpy as np

from ontolink.base.arrays import Bools, Floats, sigmoid

# Each kind of judge that is thought possible has a chance of saying yes to a right pair, and to a wrong one.
_ERROR_RATES = np.array([0.01, 0.1, 0.25])
_GUESSING_RATES = np.array([0.05, 0.3, 0.5, 0.7, 0.95])
_YES_IF_RIGHT = np.concatenate([np.repeat(1 - _ERROR_RATES, len(_ERROR_RATES)), _GUESSING_RATES])
_YES_IF_WRONG = np.concatenate([np.tile(_ERROR_RATES, len(_ERROR_RATES)), _GUESSING_RATES])
_IS_GUESSING = _YES_IF_RIGHT == _YES_IF_WRONG
_CHANCE_OF_GUESSING = 0.15
"""How likely it is, before any answer, that a judge's answers have nothing to do with the pairs."""


class Reliability:
    """How likely each kind of judge is, given its answers and the confidences that those pairs had before.

    Confidences that were fitted to the answers would make any judge look good. With those, give the
    `chance_of_guessing` that the unfitted ones showed.
    """

    def __init__(self, confidences: Floats, said_yes: Bools, chance_of_guessing: float | None = None) -> None:
        if_right = np.where(said_yes[:, None], _YES_IF_RIGHT, 1 - _YES_IF_RIGHT) * confidences[:, None]
        if_wrong = np.where(said_yes[:, None], _YES_IF_WRONG, 1 - _YES_IF_WRONG) * (1 - confidences[:, None])
        logs = np.log(if_right + if_wrong).sum(axis=0)
        guessing, judging = (np.logaddexp.reduce(logs[kinds]) for kinds in (_IS_GUESSING, ~_IS_GUESSING))
        if chance_of_guessing is None:
            prior_odds = _CHANCE_OF_GUESSING / _IS_GUESSING.sum() / ((1 - _CHANCE_OF_GUESSING) / (~_IS_GUESSING).sum())
            chance_of_guessing = float(sigmoid(guessing - judging + np.log(prior_odds)))
        self.chance_of_guessing = chance_of_guessing
        weights = np.exp(logs - np.where(_IS_GUESSING, guessing, judging))
        weights *= np.where(_IS_GUESSING, chance_of_guessing, 1 - chance_of_guessing)
        self.accuracy = float(weights @ (_YES_IF_RIGHT + 1 - _YES_IF_WRONG) / 2)
        """The share of right answers, were half of the pairs right."""
        self.confidences: Floats = if_right / (if_right + if_wrong) @ weights
        """The chance that each pair is right, now that it has its answer."""
