"""The confidences of a task's pairs, as a judge's answers change them."""

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, ranks_within, sigmoid
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Family, Graph
from ontolink.data.judgements import NO, UNSURE, YES
from ontolink.matching.features.certain import is_set_aside
from ontolink.matching.features.structure import Anchored
from ontolink.matching.judging.reliability import Reliability
from ontolink.matching.stages.known_pairs import ACCEPTED
from ontolink.service.settings import Cardinality

_CHANCE_OF_CERTAIN = 0.85
"""How often a certain pair is right, if no neighbours bear it out: equal names can mean different things."""
_MIN_CHANCE = 0.002
_NEIGHBOUR_WEIGHT = 2.0
"""The log-odds that a pair gains when the agreement of its neighbours goes from none to full."""
_SHIFT_SPREAD = 0.7
"""How far, in log-odds, the confidences of one group of a task's pairs tend to be off."""
_EVIDENCE_SPREAD = 0.2
"""The same for each standard deviation of a piece of evidence."""
_FITTING_STEPS = 8


class Beliefs:
    """Holds one answer or none for each row of an alignment of equivalences.

    An answer changes its own pair by as much as the judge has proved reliable. It also changes the pair's rivals and
    neighbours, and all answers together correct the confidences of the pairs that are like theirs.
    """

    def __init__(self, source: Graph, target: Graph, pairs: Alignment, cardinality: Cardinality) -> None:
        self._graphs = source, target
        self._rows = source.rows(pairs.sources), target.rows(pairs.targets)
        self._rival_groups = {"one": self._rows, "many-to-one": self._rows[:1], "many": ()}[cardinality]
        self.is_accepted: Bools = pairs.evidence.get(ACCEPTED, np.zeros(len(pairs))) == 1
        self.is_certain: Bools = is_set_aside(pairs)
        self.confidences: Floats = pairs.confidences.clip(_MIN_CHANCE, 1 - _MIN_CHANCE)
        self._first_support = self._support()
        # The scorer has not seen the certain pairs, so their neighbours are not yet in their confidence.
        if_certain = _log_odds(np.array(_CHANCE_OF_CERTAIN)) + _NEIGHBOUR_WEIGHT * self._first_support
        self._log_odds = np.where(self.is_certain & ~self.is_accepted, if_certain, _log_odds(self.confidences))
        self.confidences = sigmoid(self._log_odds)
        self._features = self._describe(pairs)
        self.answers = np.full(len(pairs), np.nan)
        """Each row's answer; NaN until it has one."""
        self.reliability = Reliability(np.zeros(0), np.zeros(0, bool))

    def is_best(self) -> Bools:
        """Mark the pairs that no rival beats."""
        marked = np.ones(len(self.confidences), bool)
        for groups in self._rival_groups:
            marked &= ranks_within(groups, self.confidences) == 0
        return marked

    def without_rivals(self, rows: Ints) -> Ints:
        """Leave out each row that has a rival before it, whose answer may settle it too."""
        for groups in self._rival_groups:
            rows = rows[np.sort(np.unique(groups[rows], return_index=True)[1])]
        return rows

    def add(self, rows: Ints, answers: list[bool | None]) -> None:
        """Record some answers, and bring every confidence up to date."""
        self.answers[rows] = [UNSURE if answer is None else YES if answer else NO for answer in answers]
        answered = np.flatnonzero(np.isin(self.answers, (YES, NO)))
        self.reliability = Reliability(sigmoid(self._log_odds[answered]), self.answers[answered] == YES)
        log_odds = self._log_odds + self._features @ self._correction(answered)
        self.confidences = self._with_answers(sigmoid(log_odds), answered)
        support_gained = self._support() - self._first_support
        self.confidences = self._with_answers(sigmoid(log_odds + _NEIGHBOUR_WEIGHT * support_gained), answered)

    def _describe(self, pairs: Alignment) -> Floats:
        """Return the columns along which the confidences may be off, each scaled by how far."""
        is_doubtful, families = ~self.is_certain, self._graphs[0].families[self._rows[0]]
        groups = [is_doubtful, self.is_certain & ~self.is_accepted]
        groups += [(families == family) & ~self.is_accepted for family in Family]
        columns = [_SHIFT_SPREAD * group for group in groups]
        # The many hopeless candidates would set the scale, and no question is about them.
        contenders = is_doubtful & (self.confidences > 0.05)
        for column in (self._log_odds, *map(np.nan_to_num, pairs.evidence.values())) if contenders.any() else ():
            if spread := column[contenders].std():
                standard = ((column - column[contenders].mean()) / spread).clip(-2, 2)
                columns.append(_EVIDENCE_SPREAD * standard * is_doubtful)
        return np.stack(columns, axis=1, dtype=np.float32)

    def _correction(self, answered: Ints) -> Floats:
        """Fit a weight for each column, by logistic regression on the answers as far as they can be trusted."""
        features, said_yes = self._features[answered], self.answers[answered] == YES
        weights = np.zeros(features.shape[1])
        for _ in range(_FITTING_STEPS):
            before = sigmoid(self._log_odds[answered] + features @ weights)
            after = Reliability(before, said_yes, self.reliability.chance_of_guessing).confidences
            # A Newton step. The weights have a standard normal prior, since the columns carry the scale.
            curvature = (features.T * before * (1 - before)) @ features + np.eye(len(weights))
            weights += np.linalg.solve(curvature, features.T @ (after - before) - weights)
        return weights

    def _with_answers(self, chances: Floats, answered: Ints) -> Floats:
        chances = chances.clip(_MIN_CHANCE / 2, 1 - _MIN_CHANCE / 2)
        said_yes = self.answers[answered] == YES
        self.reliability = Reliability(chances[answered], said_yes, self.reliability.chance_of_guessing)
        # The factor by which its answer multiplies each pair's odds.
        factors = np.ones(len(chances))
        factors[answered] = np.exp(_log_odds(self.reliability.confidences) - _log_odds(chances[answered]))
        # A pair is wrong if a rival is right, so what its rivals gain or lose goes to the odds against it.
        gains, against = chances * (factors - 1), 1 - chances
        for groups in self._rival_groups:
            against = against + np.bincount(groups, gains)[groups] - gains
        # Rivals' confidences may add up to more than 1, and their losses then exceed what there is to lose.
        against = np.maximum(against, (1 - chances) / 4)
        return np.asarray(chances * factors / (chances * factors + against))

    def _support(self) -> Floats:
        is_anchor = (self.confidences > 0.5) & self.is_best()
        sources, targets = self._rows
        return Anchored(*self._graphs, (sources[is_anchor], targets[is_anchor])).support(sources, targets)


def _log_odds(chances: Floats) -> Floats:
    return np.asarray(np.log(chances / (1 - chances)))
