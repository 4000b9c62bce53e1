"""Validates a matching checkpoint on training tracks that it did not learn from: thresholds, reliability, ablations."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace as changed
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ontolink import Alignment, Task, evaluate, read_graph, stages
from ontolink.data.alignment import EQUIVALENT, UNKNOWN
from ontolink.data.languages import needs_multilingual
from ontolink.formats.task_lists import read_tasks
from ontolink.matching import presets
from ontolink.matching.features.certain import certain_and_doubtful
from ontolink.matching.features.pairs_to_problem import MatchingProblems
from ontolink.matching.model_choice import ModelChoice
from ontolink.matching.training.excerpts import TRANSLATIONS
from ontolink.matching.training.labelled_problems import training_examples
from ontolink.matching.training.matcher_training import matcher_request
from ontolink.matching.training.sampled_tasks import SampledTask, sample_tasks
from ontolink.matching.training.variants import tasks_from_scratch
from ontolink.service.problem import Edges, Examples, Problem
from ontolink.service.settings import MATCHER, LinkerSettings
from ontolink_server.models.service import ModelService
from ontolink_server.runtime.linker_inference import Linker
from ontolink_server.training.linker_trainer import LinkerTrainer

FOLDS = 3
SWEEP = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
BANDS = ((0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1.0), (1.0, 1.1))
# Tracks on the same graphs are held out together.
SAME_GRAPHS = {"relations": "phenotype"}


class NoMeaning(ModelChoice):
    """Stands for matching without the name model: no candidates by meaning, and constants for its features."""

    def meanings(self, server: object) -> None:
        return None


class Prepared(NamedTuple):
    """A task's candidates, ready to be scored."""

    task: SampledTask
    fold: int
    certain: Alignment
    doubtful: Alignment
    problem: Problem
    positions: np.ndarray


Scored = list[tuple[SampledTask, Alignment]]


class Validation:
    """The candidates and training examples of every task, prepared once."""

    def __init__(self, tasks: list[SampledTask], vocabularies: list[Path], model: ModelChoice) -> None:
        self._service, self._model = ModelService(), model
        self._setup = presets.Setup(self._service, model)
        groups = sorted({SAME_GRAPHS.get(task.track, task.track) for task in tasks})
        self._examples: list[tuple[int | None, Examples]] = []
        self._prepared: list[Prepared] = []
        for place, group in enumerate(groups):
            own = [task for task in tasks if SAME_GRAPHS.get(task.track, task.track) == group]
            listed = list(tasks_from_scratch(own, (), model.is_english, 0))
            # All translations are cut from one track's thesauri, so they are held out graph by graph.
            excerpts = [task for task in listed if task.track.startswith(TRANSLATIONS)]
            own_folds = {name: number % FOLDS for number, name in enumerate(sorted({task.name for task in excerpts}))}
            examples = training_examples(listed, self._service, model)
            self._examples += [(own_folds.get(entry.name, place % FOLDS), entry) for entry in examples]
            judged = [task for task in own if needs_multilingual(task.source, task.target) != model.is_english]
            self._prepared += [
                self._prepare(task, own_folds.get(task.name, place % FOLDS)) for task in judged + excerpts
            ]
        from_vocabularies = tasks_from_scratch([], map(read_graph, vocabularies), model.is_english, 0)
        self._examples += [(None, entry) for entry in training_examples(from_vocabularies, self._service, model)]

    def _prepare(self, task: SampledTask, fold: int) -> Prepared:
        graphs = task.source, task.target
        certain, doubtful = certain_and_doubtful(presets.pipeline(presets.DEFAULT.proposing, self._setup)(*graphs))
        problems = MatchingProblems(*graphs, doubtful, certain, self._model.meanings(self._service))
        return Prepared(task, fold, certain, doubtful, *problems.whole())

    def linkers(self, settings: LinkerSettings) -> list[Linker]:
        """Train once per fold, without that fold's tracks."""
        linkers = []
        for fold in range(FOLDS):
            examples = [entry for own_fold, entry in self._examples if own_fold != fold]
            with tempfile.TemporaryDirectory() as folder:
                trainer = LinkerTrainer(matcher_request(examples, Path(folder), settings, None, self._model.is_english))
                list(trainer.train())
            linkers.append(trainer.linker)
        return linkers

    def scored(self, linkers: list[Linker], *, propagate: bool = True) -> Scored:
        """Score each task with the linker that has not seen it."""
        results = []
        for task, fold, certain, doubtful, problem, positions in self._prepared:
            verdicts = linkers[fold].score(problem if propagate else replace(problem, related=Edges()))
            confidences = np.array(verdicts.confidences)[positions]
            results.append((task, doubtful.rescored("held out", confidences).extended(certain)))
        return results

    def selected(self, scored: Scored, threshold: float) -> Iterator[tuple[SampledTask, Alignment]]:
        """Run the rest of the default pipeline."""
        pipeline = presets.pipeline(presets.DEFAULT.selecting, changed(self._setup, threshold=threshold))
        return ((task, pipeline(task.source, task.target, alignment)) for task, alignment in scored)

    def f1_by_track(self, scored: Scored, threshold: float = presets.DEFAULT.threshold) -> dict[str, float]:
        """Return the mean F1 of each track's tasks."""
        by_track = defaultdict(list)
        for task, result in self.selected(scored, threshold):
            by_track[task.track.partition(" of ")[0]].append(
                evaluate(result, task.reference, partial=task.partial).overall.f1
            )
        return {track: mean(scores) for track, scores in by_track.items()}

    def summary(self, scored: Scored) -> str:
        """Give the means over tracks. Tiny references make F1 noisy, so the doubtful pairs' ranking is scored too."""
        ranked: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
        for task, alignment in scored:
            doubtful = certain_and_doubtful(alignment)[1]
            sampler = stages.NegativeSampler(task.sample, task.reference, not task.partial)
            labels = sampler(task.source, task.target, doubtful).relations
            judged = labels != UNKNOWN
            ranked[task.track.partition(" of ")[0]] += zip(
                doubtful.confidences[judged], labels[judged] == EQUIVALENT, strict=True
            )
        f1, precision = mean(self.f1_by_track(scored).values()), mean(map(average_precision, ranked.values()))
        return f"F1 {f1:.3f}, average precision {precision:.3f}"

    def print_reliability(self, scored: Scored) -> None:
        """Print the precision of the one-to-one pairs in each band of confidence."""
        results = list(self.selected(scored, BANDS[0][0]))
        for low, high in BANDS:
            bands = (
                (task, pairs.select((pairs.confidences >= low) & (pairs.confidences < high))) for task, pairs in results
            )
            counts = [evaluate(band, task.reference, partial=task.partial).overall for task, band in bands]
            each = [count.precision for count in counts if count.correct + count.wrong >= 10] or [0.0]
            right, judged = sum(count.correct for count in counts), sum(count.correct + count.wrong for count in counts)
            by_task = f"by task {min(each):.2f} to {max(each):.2f}"
            print(f"confidence from {low}: {judged} pairs, {right / max(judged, 1):.2f} right; {by_task}")


def average_precision(pairs: list[tuple[float, int]]) -> float:
    """Return the mean precision at the rank of each right pair."""
    labels = np.array([label for _, label in sorted(pairs, key=lambda pair: -pair[0])])
    return float((labels * labels.cumsum() / np.arange(1, len(labels) + 1)).sum() / max(labels.sum(), 1))


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--vocabulary", type=Path, nargs="*", default=[])
    parser.add_argument("--name-model", help="the folder of a name model that was trained with --hold-out")
    parser.add_argument("--exclude", action="append", default=[], help="leave out the IRIs that begin so")
    parser.add_argument("--multilingual", action="store_true", help="validate the checkpoint for other languages")
    parser.add_argument(
        "--without", nargs="*", default=[], metavar="GROUP", help="also leave out each group of features"
    )
    options = parser.parse_args()
    rows = [row for row in read_tasks(options.tasks) if row.split == "train"]
    listed = [Task(row.source, row.target, row.reference, row.partial, row.name, row.track) for row in rows]
    tasks = sample_tasks(listed, 1.0, 0, options.exclude)
    validation = Validation(tasks, options.vocabulary, ModelChoice(None, options.name_model, not options.multilingual))
    scored = validation.scored(linkers := validation.linkers(MATCHER))
    print("tracks:", ", ".join(f"{track} {f1:.3f}" for track, f1 in validation.f1_by_track(scored).items()))
    print("thresholds:", ", ".join(f"{cut}: {mean(validation.f1_by_track(scored, cut).values()):.3f}" for cut in SWEEP))
    validation.print_reliability(scored)
    print("whole model:", validation.summary(scored))
    print("without belief propagation:", validation.summary(validation.scored(linkers, propagate=False)), flush=True)
    for group in options.without:
        without = validation.linkers(replace(MATCHER, without_evidence=(group,)))
        print(f"without {group}:", validation.summary(validation.scored(without)), flush=True)
    if not options.multilingual:
        validation = Validation(tasks, options.vocabulary, NoMeaning())
        print("without the name model:", validation.summary(validation.scored(validation.linkers(MATCHER))))


if __name__ == "__main__":
    main()
