"""Weighs the evidence on each source's candidates: a softmax over them and "none of these".

A source under a matched ancestor has other weights than one that has only its names to go by.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints
from ontolink.matching.broader.candidates import BroaderCandidates

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_BIAS = "bias"
_WEIGHT_DECAY = 4e-3


class BroaderExamples(NamedTuple):
    """Candidates, the right ones among them, and this task's share in training."""

    candidates: BroaderCandidates
    is_right: Bools
    share: float


@cache
def shipped_weights() -> dict[str, list[float]]:
    """Return each feature's two weights: with a matched ancestor, and without."""
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])


def probabilities(candidates: BroaderCandidates, weights: Mapping[str, Sequence[float]]) -> Floats:
    """Return each candidate's probability of being its source's closest broader target."""
    scores = np.zeros(len(candidates.sources))
    for column, weight in zip(_columns(candidates, list(weights)), np.ravel(list(weights.values())), strict=True):
        scores += weight * column
    return _softmax(candidates.sources, scores)


def _columns(candidates: BroaderCandidates, names: Sequence[str]) -> Iterator[Floats]:
    columns = candidates.features | {_BIAS: np.ones(len(candidates.sources))}
    is_placed = np.isin(candidates.sources, candidates.sources[columns["ancestor"] > 0])
    return (columns[name] * rows for name in names for rows in (is_placed, ~is_placed))


def _softmax(sources: Ints, scores: Floats) -> Floats:
    odds = np.exp(scores.clip(max=50))
    return np.asarray(odds / (1 + np.bincount(sources, odds)[sources]))


def fit_weights(tasks: Sequence[BroaderExamples]) -> dict[str, list[float]]:
    """Maximise the likelihood of choosing any right candidate, or none where none is right."""
    from scipy.optimize import minimize

    names = [*tasks[0].candidates.features, _BIAS]
    tables = [np.column_stack(list(_columns(task.candidates, names))) for task in tasks]

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        loss, gradient = _WEIGHT_DECAY * float(weights @ weights) / 2, _WEIGHT_DECAY * weights
        for (candidates, is_right, share), table in zip(tasks, tables, strict=True):
            sources = np.unique(candidates.sources, return_inverse=True)[1]
            chances = _softmax(sources, table @ weights)
            right, none = np.bincount(sources, chances * is_right), 1 - np.bincount(sources, chances)
            likelihood = np.maximum(np.where(np.bincount(sources, is_right) > 0, right, none), 1e-12)
            loss -= share * float(np.log(likelihood).mean())
            gradient = gradient + share / len(likelihood) * (chances - chances * is_right / likelihood[sources]) @ table
        return loss, gradient

    fitted = minimize(loss_and_gradient, np.zeros(2 * len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, fitted.reshape(-1, 2).round(3).tolist(), strict=True))
