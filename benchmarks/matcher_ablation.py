"""Validates the matcher on training tracks that it did not learn from: thresholds, reliability, and ablations."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ontolink import Alignment, Task, evaluate, stages
from ontolink.data.alignment import EQUIVALENT, UNKNOWN
from ontolink.data.languages import needs_multilingual
from ontolink.formats.task_lists import read_tasks
from ontolink.matching import presets
from ontolink.matching.features.pairs_to_problem import MatchingProblems
from ontolink.matching.training.matcher_training import matcher_request, training_examples
from ontolink.matching.training.sampled_tasks import SampledTask, sample_tasks
from ontolink.matching.training.variants import PARAPHRASES
from ontolink.service.problem import Edges
from ontolink.service.settings import DEFAULT_ENCODER, MATCHER, THRESHOLDS, LinkerSettings
from ontolink_server.models.service import ModelService
from ontolink_server.runtime.linker_inference import Linker
from ontolink_server.training.linker_trainer import LinkerTrainer

FOLDS = 3
FIRST_PASS_ONLY = replace(MATCHER, min_doubt=1.0)
SWEEP = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)

Scored = list[tuple[SampledTask, Alignment]]
Ranked = defaultdict[str, list[tuple[float, int]]]
"""Each track's candidates, as confidence and label."""


class HeldOut(NamedTuple):
    """One variant's answers on the tasks that it did not learn from."""

    scored: Scored
    ranked: Ranked

    def __str__(self) -> str:
        precisions = [average_precision(pairs) for pairs in self.ranked.values()]
        # As in training, a track with a handful of doubtful matches counts less.
        weights = [min(sum(label for _, label in pairs), 400) ** 0.5 for pairs in self.ranked.values()]
        return f"F1 {f1(self.scored):.3f}, average precision {np.average(precisions, weights=weights):.3f}"


def average_precision(pairs: list[tuple[float, int]]) -> float:
    """Return the mean precision at the rank of each right pair."""
    labels = np.array([label for _, label in sorted(pairs, key=lambda pair: -pair[0])])
    return float((labels * labels.cumsum() / np.arange(1, len(labels) + 1)).sum() / max(labels.sum(), 1))


class Validation:
    """The candidates and training examples of every task, prepared once."""

    def __init__(self, tasks: list[SampledTask], service: ModelService) -> None:
        tracks = sorted({task.track for task in tasks})
        self._fold_of = {track: place % FOLDS for place, track in enumerate(tracks)}
        self._examples = {
            track: training_examples(
                [task for task in tasks if task.track == track], service, DEFAULT_ENCODER, False, True, 0
            )
            for track in tracks
        }
        self._problems = []
        for task in (task for task in tasks if not needs_multilingual(task.source, task.target)):
            candidates = stages.Pipeline(presets.candidate_stages("default", service))(task.source, task.target)
            self._problems.append((task, candidates, *MatchingProblems(task.source, task.target, candidates).whole()))
        self.groups = sorted({name.partition(".")[0] for name in self._problems[0][2].candidates.feature_names})

    def held_out(
        self, service: ModelService, settings: LinkerSettings, changes: dict[str, dict[str, object]]
    ) -> dict[str, HeldOut]:
        """Train once per fold, and score its tasks under each named change to their problems."""
        results = {name: HeldOut([], defaultdict(list)) for name in changes}
        for fold in range(FOLDS):
            held = {track for track, own_fold in self._fold_of.items() if own_fold == fold}
            examples = [entry for track, listed in self._examples.items() if track not in held for entry in listed]
            with tempfile.TemporaryDirectory() as folder:
                trainer = LinkerTrainer(matcher_request(examples, Path(folder), settings, None), "cpu", service.encoder)
                list(trainer.train())
            for name, change in changes.items():
                self._score(trainer.linker, held, change, results[name])
        return results

    def _score(self, linker: Linker, tracks: set[str], change: dict[str, object], result: HeldOut) -> None:
        for task, candidates, problem, positions in (entry for entry in self._problems if entry[0].track in tracks):
            confidences = np.array(linker.score(replace(problem, **change)).confidences)[positions]
            result.scored.append((task, candidates.rescored("held out", confidences)))
            labels = stages.NegativeSampler(task.sample, task.reference, not task.partial)(
                task.source, task.target, candidates
            ).relations
            judged = labels != UNKNOWN
            result.ranked[task.track] += zip(confidences[judged], labels[judged] == EQUIVALENT, strict=True)
        for entry in (entry for track in sorted(tracks) for entry in self._examples[track]):
            if entry.name.startswith(PARAPHRASES):
                pairs = zip(linker.score(replace(entry.problem, **change)).confidences, entry.labels, strict=True)
                result.ranked[PARAPHRASES] += [pair for pair in pairs if pair[1] >= 0]


def selected(scored: Scored, threshold: float) -> Iterator[tuple[SampledTask, Alignment]]:
    """Run the rest of the default pipeline."""
    for task, alignment in scored:
        yield (
            task,
            stages.Pipeline(presets.selection_stages("default", threshold=threshold))(
                task.source, task.target, alignment
            ),
        )


def f1(scored: Scored, threshold: float = THRESHOLDS["default"]) -> float:
    """Return the mean over tracks of the mean F1 of their tasks."""
    by_track = defaultdict(list)
    for task, result in selected(scored, threshold):
        by_track[task.track].append(evaluate(result, task.reference, partial=task.partial).overall.f1)
    return mean(map(mean, by_track.values()))


def print_reliability(scored: Scored) -> None:
    """Print the precision of the one-to-one pairs in each band of confidence."""
    results = list(selected(scored, 0.2))
    for low, high in ((0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1.0), (1.0, 1.1)):
        bands = (
            (task, result.select((result.confidences >= low) & (result.confidences < high))) for task, result in results
        )
        counts = [evaluate(band, task.reference, partial=task.partial).overall for task, band in bands]
        judged, each = (
            sum(c.correct + c.wrong for c in counts),
            [c.precision for c in counts if c.correct + c.wrong >= 10],
        )
        print(
            f"confidence from {low}: {judged} pairs, {sum(c.correct for c in counts) / judged:.2f} right; "
            f"by task {min(each):.2f} to {max(each):.2f}"
        )


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    rows = [row for row in read_tasks(parser.parse_args().tasks) if row.split == "train"]
    tasks = sample_tasks([Task(r.source, r.target, r.reference, r.partial, r.name, r.track) for r in rows], 1.0, 0)
    validation = Validation(tasks, service := ModelService())
    parts: dict[str, dict[str, object]] = {
        "whole model": {},
        "without the encoder pass": {"token_budget": 0},
        "without coherence": {"related": Edges()},
    }
    results = validation.held_out(service, MATCHER, parts)
    scored = results["whole model"].scored
    print("thresholds:", ", ".join(f"{value}: {f1(scored, value):.3f}" for value in SWEEP))
    complete = [(task, alignment) for task, alignment in scored if not task.partial]
    print("with complete references only:", ", ".join(f"{value}: {f1(complete, value):.3f}" for value in SWEEP))
    print_reliability(scored)
    for name in parts:
        print(f"{name}: {results[name]}", flush=True)
    for without in [(), *((group,) for group in validation.groups)]:
        first_pass = validation.held_out(service, replace(FIRST_PASS_ONLY, without_evidence=without), {"": {}})[""]
        print(f"first pass only, without {''.join(without) or 'nothing'}: {first_pass}", flush=True)


if __name__ == "__main__":
    main()
