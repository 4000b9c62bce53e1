"""Turns tasks into the linker's training examples, with the same stages and features that a match uses."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from ontolink.base.progress import progress_bar
from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE
from ontolink.matching import presets, stages
from ontolink.matching.features.certain import certain_and_doubtful
from ontolink.matching.features.pair_features import PARTIALLY_LABELLED
from ontolink.matching.features.pairs_to_problem import MatchingProblems
from ontolink.matching.model_choice import ModelChoice
from ontolink.matching.training.sampled_tasks import SampledTask
from ontolink.service.client import Models
from ontolink.service.feature_tables import feature_table
from ontolink.service.problem import IS_INSTANCE, Candidates, Examples

_POSITIVES_FOR_FULL_WEIGHT = 400


def training_examples(tasks: Iterable[SampledTask], server: Models, model: ModelChoice) -> list[Examples]:
    """Label the candidates of each task. Tracks weigh about the same, whatever their size."""
    found: list[tuple[str, Examples]] = []
    with progress_bar("Preparing examples", None, " tasks") as bar:
        for task in tasks:
            if examples := _examples(task, server, model):
                found.append((task.track, examples))
            bar.update()
    tasks_of, positives_of = Counter(track for track, _ in found), Counter[str]()
    for track, examples in found:
        positives_of[track] += examples.labels.count(1)
    # A track with a handful of doubtful matches would be learnt by heart if it weighed as much as the others.
    shares = {
        track: min(positives_of[track] + 1, _POSITIVES_FOR_FULL_WEIGHT) ** 0.5 / n for track, n in tasks_of.items()
    }
    return [replace(examples, weight=examples.weight * shares[track]) for track, examples in found]


def _examples(task: SampledTask, server: Models, model: ModelChoice) -> Examples | None:
    graphs = task.source, task.target
    setup = presets.Setup(server, model, cardinality="many" if task.many else "one")
    certain, doubtful = certain_and_doubtful(presets.pipeline(presets.DEFAULT.proposing, setup)(*graphs))
    relations = stages.NegativeSampler(task.sample, task.reference, task.is_fully_labelled)(*graphs, doubtful).relations
    if not np.isin(relations, [EQUIVALENT, INCOMPATIBLE]).any():
        return None
    problem, positions = MatchingProblems(*graphs, doubtful, certain, model.meanings(server)).whole()
    if not task.is_fully_labelled:
        _mark_partially_labelled(problem.candidates)
    labels = np.full(len(problem.candidates.mentions), -1)
    labels[positions] = np.select([relations == EQUIVALENT, relations == INCOMPATIBLE], [1, 0], -1)
    return Examples(task.name, problem, labels.tolist(), task.weight)


def _mark_partially_labelled(candidates: Candidates) -> None:
    """Instances are left unmarked: only records have complete references, so the mark would stand for all others."""
    names = candidates.feature_names
    table = feature_table(candidates).copy()
    table[:, names.index(PARTIALLY_LABELLED)] = 1 - table[:, names.index(IS_INSTANCE)]
    candidates.features = table.tobytes()
