"""Validates the matcher on training tracks that it did not learn from: thresholds, reliability, and ablations."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from msgspec.structs import replace

from ontolink import Alignment, Task, evaluate, presets, stages
from ontolink.evidence.problem import matching_problem
from ontolink.languages import needs_multilingual
from ontolink.problem import Edges
from ontolink.settings import DEFAULT_ENCODER, MATCHER, THRESHOLDS, LinkerSettings
from ontolink.tasks import read_tasks
from ontolink.training.matcher import matcher_request, training_examples
from ontolink.training.tasks import SampledTask, sample_tasks
from ontolink_server.service import ModelService
from ontolink_server.training.linker import LinkerTrainer

FOLDS = 3
FIRST_PASS_ONLY = replace(MATCHER, min_doubt=1.0)
SWEEP = (0.2, 0.3, 0.4, 0.5, 0.6)

Scored = list[tuple[SampledTask, Alignment]]


class Validation:
    """The candidates and training examples of every task, prepared once."""

    def __init__(self, tasks: list[SampledTask]) -> None:
        self._service = ModelService()
        tracks = sorted({task.track for task in tasks})
        self._fold_of = {track: place % FOLDS for place, track in enumerate(tracks)}
        self._examples = {
            track: training_examples(
                [task for task in tasks if task.track == track], self._service, DEFAULT_ENCODER, False, True, 0
            )
            for track in tracks
        }
        self._problems = []
        for task in (task for task in tasks if not needs_multilingual(task.source, task.target)):
            candidates = stages.Pipeline(presets.candidate_stages("default", self._service))(task.source, task.target)
            self._problems.append((task, candidates, *matching_problem(task.source, task.target, candidates)))
        self.groups = sorted({name.partition(".")[0] for name in self._problems[0][2].candidates.feature_names})

    def held_out(self, settings: LinkerSettings, changes: dict[str, dict[str, object]]) -> dict[str, Scored]:
        """Train once per fold, and score its tasks under each named change to their problems."""
        scored = defaultdict(list)
        for fold in range(FOLDS):
            examples = [
                entry for track, listed in self._examples.items() if self._fold_of[track] != fold for entry in listed
            ]
            with tempfile.TemporaryDirectory() as folder:
                trainer = LinkerTrainer(
                    matcher_request(examples, Path(folder), settings, None), "cpu", self._service.encoder
                )
                list(trainer.train())
            for task, candidates, problem, positions in self._problems:
                for name, change in changes.items() if self._fold_of[task.track] == fold else ():
                    confidences = np.array(trainer.linker.score(replace(problem, **change)).confidences)[positions]
                    scored[name].append((task, candidates.rescored("held out", confidences)))
        return scored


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
    validation = Validation(
        sample_tasks([Task(r.source, r.target, r.reference, r.partial, r.name, r.track) for r in rows], 1.0, 0)
    )
    parts: dict[str, dict[str, object]] = {
        "whole model": {},
        "without the encoder pass": {"token_budget": 0},
        "without coherence": {"related": Edges()},
    }
    scored = validation.held_out(MATCHER, parts)
    print("thresholds:", ", ".join(f"{value}: {f1(scored['whole model'], value):.3f}" for value in SWEEP))
    complete = [(task, alignment) for task, alignment in scored["whole model"] if not task.partial]
    print("with complete references only:", ", ".join(f"{value}: {f1(complete, value):.3f}" for value in SWEEP))
    print_reliability(scored["whole model"])
    for name in parts:
        print(f"{name}: {f1(scored[name]):.3f}", flush=True)
    for without in [(), *((group,) for group in validation.groups)]:
        first_pass = validation.held_out(replace(FIRST_PASS_ONLY, without_evidence=without), {"": {}})[""]
        print(f"first pass only, without {''.join(without) or 'nothing'}: {f1(first_pass):.3f}", flush=True)


if __name__ == "__main__":
    main()
