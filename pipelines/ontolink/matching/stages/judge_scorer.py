"""The stage that asks a judge about the pairs where an answer is worth most."""

import logging
import math
from collections.abc import Iterator

import numpy as np

from ontolink.base.arrays import Bools, Ints
from ontolink.base.progress import progress_bar
from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.data.judgements import JUDGE_ANSWER, NO, UNSURE, YES
from ontolink.matching.features.certain import set_aside
from ontolink.matching.judging.beliefs import Beliefs
from ontolink.matching.judging.judges import DEFAULT_QUESTIONS, Judge, ask, check_judge
from ontolink.matching.judging.worth import worth_asking
from ontolink.matching.stages.base import Stage
from ontolink.matching.stages.conflict_filter import find_conflicts
from ontolink.service.settings import Cardinality

logger = logging.getLogger(__name__)

_MAX_ROUNDS = 20
_GIVEN_UP_ABOVE = 0.99
_MAX_CLEAR_PAIRS = 40
_MAX_SILENCES = 16
_CLEARLY_WRONG, _CLEARLY_RIGHT = 0.05, 0.84  # The second takes in the certain pairs.
_MIN_WORTH = 0.002
"""A question that saves less than this is not asked, even if some are left."""


class JudgeScorer(Stage):
    """Asks a judge up to `questions` times, in rounds, and weighs its answers into the confidences. It drops nothing.

    It goes after the scorer. `threshold` and `cardinality` are those with which the result will be selected.
    """

    def __init__(
        self,
        judge: Judge,
        questions: int = DEFAULT_QUESTIONS,
        *,
        threshold: float,
        cardinality: Cardinality = "one",
    ) -> None:
        check_judge(judge, questions)
        self.judge = judge
        self.questions = questions
        self.threshold = threshold
        self.cardinality = cardinality

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        is_equivalence = alignment.relations == EQUIVALENT
        pairs = alignment.select(is_equivalence).sorted()
        if not len(pairs) or not self.questions:
            return alignment
        beliefs = Beliefs(source, target, pairs, self.cardinality)
        is_open = ~beliefs.is_accepted & ~self._is_ruled_out(source, target, pairs, beliefs)
        with progress_bar("Asking the judge", self.questions, "question") as bar:
            for rows in self._rounds(beliefs, is_open):
                asked = list(zip(pairs.sources[rows], pairs.targets[rows], strict=True))
                beliefs.add(rows, ask(self.judge, source, target, asked))
                bar.update(len(rows))
        _log_outcome(beliefs)
        judged = pairs.with_evidence({JUDGE_ANSWER: beliefs.answers})
        if _is_useful(beliefs):
            stays_certain = beliefs.is_accepted | (beliefs.is_certain & (beliefs.answers != NO))
            confidences = np.where(stays_certain, pairs.confidences, beliefs.confidences)
            own_scores = {self.name: np.where(stays_certain, np.nan, confidences)}
            judged = judged.rescored(self.name, confidences).with_evidence(own_scores)
            judged = set_aside(judged, stays_certain & beliefs.is_certain)
        return judged.extended(alignment.select(~is_equivalence))

    def _rounds(self, beliefs: Beliefs, is_open: Bools) -> Iterator[Ints]:
        """Yield the rows to ask about next. The caller adds their answers to `beliefs` before it comes back."""
        left, clear_rows = self.questions, _clear_rows(beliefs)
        while left and beliefs.reliability.chance_of_guessing < _GIVEN_UP_ABOVE:
            if left + _MAX_SILENCES <= self.questions and not np.isin(beliefs.answers, (YES, NO)).any():
                return  # It has nothing to say, even about clear pairs.
            is_new = np.isnan(beliefs.answers)
            is_in_result = (beliefs.confidences >= self.threshold) & beliefs.is_best()
            worth = worth_asking(beliefs.confidences, is_in_result, self.threshold) * (is_open & is_new)
            if worth.max() < _MIN_WORTH:
                return
            clear_rows = clear_rows[is_new[clear_rows]]
            # A test is worth its question while more than one of the others is expected to be wasted on a guesser.
            if len(clear_rows) and beliefs.reliability.chance_of_guessing * self.questions > 1:
                rows = clear_rows[:1]
            else:
                size = min(math.ceil(self.questions / _MAX_ROUNDS), left)
                rows = beliefs.without_rivals(np.argsort(-worth, kind="stable")[: 2 * size])[:size]
                rows = rows[worth[rows] >= _MIN_WORTH]
            left -= len(rows)
            yield rows

    def _is_ruled_out(self, source: Graph, target: Graph, pairs: Alignment, beliefs: Beliefs) -> Bools:
        """Mark the pairs that conflict with clearly right ones, and so would be removed whatever the judge said."""
        is_clear = beliefs.confidences >= _CLEARLY_RIGHT
        likeliest = np.argsort(-beliefs.confidences, kind="stable")[: is_clear.sum() + 2 * self.questions]
        clear = pairs.select(is_clear).pairs()
        conflicts = find_conflicts(source, target, pairs.select(likeliest))
        return pairs.among({(each.source, each.target) for each in conflicts if clear.issuperset(each.stronger_pairs)})


def _clear_rows(beliefs: Beliefs) -> Ints:
    """List pairs whose answer is already clear, wrong and right ones in turn, with which to test the judge."""
    chances = beliefs.confidences
    wrong = np.argsort(chances, kind="stable")[:_MAX_CLEAR_PAIRS]
    right = np.argsort(-chances, kind="stable")[:_MAX_CLEAR_PAIRS]
    wrong, right = wrong[chances[wrong] <= _CLEARLY_WRONG], right[chances[right] >= _CLEARLY_RIGHT]
    turns = np.concatenate([np.arange(len(wrong)), np.arange(len(right))])
    return np.concatenate([wrong, right])[np.argsort(turns, kind="stable")[:_MAX_CLEAR_PAIRS]]


def _is_useful(beliefs: Beliefs) -> bool:
    return bool(np.isin(beliefs.answers, (YES, NO)).any()) and beliefs.reliability.chance_of_guessing < 0.5


def _log_outcome(beliefs: Beliefs) -> None:
    yes, no, unsure = (int((beliefs.answers == answer).sum()) for answer in (YES, NO, UNSURE))
    counts = f"{yes + no + unsure:,} questions: {yes:,} yes, {no:,} no, {unsure:,} without an answer"
    if _is_useful(beliefs):
        logger.info("Judge   %s; it seems to be right %.0f%% of the time", counts, 100 * beliefs.reliability.accuracy)
    elif yes + no + unsure:
        logger.warning("The judge did no better than guessing, so its answers change nothing (%s).", counts)
    else:
        logger.info("Judge   no pair was doubtful enough to ask about")
