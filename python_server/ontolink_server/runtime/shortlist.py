"""The linker's first pass: it prunes the candidates, and decides which mentions deserve more work."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ontolink.base.arrays import Bools, Floats, Ints, group_max, ranks_within, sigmoid
from ontolink.base.text import estimate_tokens
from ontolink_server.model_folder import LinkerConfig
from ontolink_server.runtime.problem_arrays import ProblemArrays
from ontolink_server.runtime.sessions import Network
from ontolink_server.runtime.shapes import ABSENT, BY_CONTEXT, BY_PRIOR, SLOTS

Singles: TypeAlias = NDArray[np.float32]


CONSIDERED = 30
"""In linking, only this many of a mention's candidates are scored, by prior, as in the paper."""

# The log-odds with which a decided mention votes: more than any evidence can outweigh.
_DECIDED = 12.0
# The exponential of more would overflow in sums.
_MAX_LOG_ODDS = 60
# The first pass's hidden layers then stay in the processor's cache.
_CANDIDATES_AT_ONCE = 1000


def probabilities(logits: Floats, mentions: Ints, exclusive: bool) -> Floats:
    """Turn scores against "none" into probabilities. Exclusive candidates of one mention compete."""
    if not exclusive:
        return sigmoid(logits)
    odds = np.exp(logits.astype(np.float64).clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS))
    return np.asarray(odds / (1 + np.bincount(mentions, odds)[mentions]))


def considered(problem: ProblemArrays) -> Bools:
    """Mark each mention's best candidates by prior."""
    return ranks_within(problem.mentions, problem.priors) < CONSIDERED


class Shortlist:
    """Up to seven candidates per mention: the best four by prior, and the best three of the rest in context."""

    def __init__(self, problem: ProblemArrays, config: LinkerConfig, evidence: Network) -> None:
        self.problem = problem
        self.config = config
        self._evidence = evidence
        settings, mentions, size = config.settings, problem.mentions, problem.mention_count
        parts = np.array_split(problem.features, 1 + len(mentions) // _CANDIDATES_AT_ONCE)
        results = [
            {name: column for name, column in evidence(features=part).items() if name != "summary"} for part in parts
        ]
        self.logits: Singles = np.concatenate([result["log_odds"] for result in results])
        self.broader = sigmoid(np.concatenate([result.get("broader_log_odds", []) for result in results]))
        """The probability that each candidate, if right, is only broader. Empty if the model cannot tell."""
        if config.exclusive:
            self.logits[~considered(problem)] = ABSENT
        self.logits[problem.decided[mentions]] = _DECIDED
        self.probabilities = likely = probabilities(self.logits, mentions, config.exclusive)

        by_prior = ranks_within(mentions, problem.priors) < BY_PRIOR
        # Those already chosen are ranked below even the absent ones.
        by_context = ranks_within(mentions, np.where(by_prior, 2 * ABSENT, self.logits)) < BY_CONTEXT
        kept = np.flatnonzero((by_prior | by_context) & (likely >= settings.min_probability) & (self.logits > ABSENT))
        self.slots: Ints = np.full((size, SLOTS), -1)
        """Each mention's candidates, best first; -1 for an empty slot."""
        self.slots[mentions[kept], ranks_within(mentions[kept], self.logits[kept])] = kept

        if config.exclusive:
            self.doubt = 1 - np.maximum(group_max(mentions, likely, size), 1 - np.bincount(mentions, likely, size))
        else:
            self.doubt = group_max(mentions, np.minimum(likely, 1 - likely), size)
        """For each mention, the chance that the first pass's answer is wrong."""
        self.has_slots: Bools = self.slots[:, 0] >= 0
        self.is_open: Bools = (self.doubt >= settings.min_doubt) & self.has_slots & ~problem.decided
        """The mentions that the second pass scores."""
        if config.exclusive:
            self.is_open &= np.array(list(map(bool, problem.texts)))[problem.contexts]
        self.is_encoded = self._within_budget() if settings.encoder else np.zeros_like(self.is_open)
        """The open mentions whose texts the encoder reads."""

    def evidence_summary(self, candidates: Ints) -> Singles:
        """Return the first pass's hidden units for these candidates."""
        return self._evidence(features=self.problem.features[candidates])["summary"]

    def description(self, candidate: int) -> str:
        """Return the part of a candidate's description that the encoder reads."""
        problem = self.problem
        text: str = problem.texts[problem.descriptions[problem.entities[candidate]]]
        return text[: self.config.settings.description_characters]

    def _within_budget(self) -> Bools:
        """Choose the closest calls whose texts fit the budget, estimating tokens from characters."""
        problem, spare = self.problem, self.problem.token_budget
        if spare is None:
            return self.is_open
        chosen = np.zeros_like(self.is_open)
        paid: set[str] = set()
        mentions = np.flatnonzero(self.is_open)
        for mention in mentions[np.argsort(-self.doubt[mentions], kind="stable")].tolist():
            candidates = self.slots[mention][self.slots[mention] >= 0]
            positions = (
                problem.contexts[mention],
                *problem.mention_names[candidates],
                *problem.entity_names[candidates],
            )
            texts = {*(problem.texts[position] for position in positions), *map(self.description, candidates)} - paid
            spare -= sum(map(estimate_tokens, texts))
            if spare < 0:
                break
            paid |= texts
            chosen[mention] = True
        return chosen
