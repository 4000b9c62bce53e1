"""Labelled problems, ready to draw batches from."""

from collections.abc import Sequence

import numpy as np

from ontolink.base.arrays import Ints, ints, ranks_within
from ontolink.base.errors import InputError
from ontolink.service.problem import Examples
from ontolink_server.model_folder import LinkerConfig
from ontolink_server.runtime.problem_arrays import ProblemArrays
from ontolink_server.runtime.shortlist import CONSIDERED


class ExampleSet:
    """One corpus or matching task."""

    def __init__(self, examples: Examples, config: LinkerConfig) -> None:
        self.name = examples.name
        self.weight = examples.weight
        self.problem = problem = ProblemArrays(examples.problem, config)
        if len(examples.labels) != len(problem.mentions):
            raise InputError(f"{examples.name}: every candidate needs a label")
        # The extra label belongs to the empty slot, -1.
        self.labels = ints([*examples.labels, -1])
        if max(examples.broader, default=0) > len(examples.labels):
            raise InputError(f"{examples.name}: `broader` lists a candidate that there is not")
        self.broader_labels = np.where((self.labels == 1) & bool(examples.broader), 0, -1)
        """For each right candidate, 1 if it is only broader and 0 if it is exact; -1 where that is unknown."""
        self.broader_labels[examples.broader] = 1
        ranks = ranks_within(problem.mentions, problem.priors)
        useful = np.flatnonzero((ranks < CONSIDERED) & (self.labels[:-1] >= 0) & ~problem.decided[problem.mentions])
        self.mentions, rows = np.unique(problem.mentions[useful], return_inverse=True)
        """The mentions that have a label."""
        self.table: Ints = np.full((len(self.mentions), CONSIDERED), -1)
        """Their labelled candidates."""
        self.table[rows, ranks[useful]] = useful


def shares(sets: Sequence[ExampleSet]) -> list[float]:
    """Return how much each set counts; the shares add up to 1."""
    return [examples.weight / sum(other.weight for other in sets) for examples in sets]
