"""Runs the tasks of a tasks.tsv through the command line, and prints F1, time and peak memory per track."""

import argparse
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from baselines import equal_labels, trigram_tf_idf
from measure import ONTOLINK, CommandError, measure
from ontolink import read_graph
from ontolink.evaluation.alignment_scores import Counts, evaluate
from ontolink.formats.task_lists import TaskFiles, read_tasks
from ontolink.matching.comparable import make_comparable


def run_track(system: str, template: Sequence[str], tasks: list[TaskFiles], each: bool) -> bool:
    """Print a track's row, and tell whether all of its tasks ran."""
    scores, costs = [], []
    for task in tasks:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "alignment.rdf")
            try:
                cost = measure(
                    [part.format(source=task.source, target=task.target, output=output) for part in template]
                )
            except CommandError as error:
                print(f"{task.track}/{task.name}: {system} failed: {error}", file=sys.stderr)
                return False
            costs.append(cost)
            scores.append(evaluate(output, task.reference, partial=task.partial).overall)
        if each:
            print(
                f"{task.name}: F1 {scores[-1].f1:.3f}, {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", file=sys.stderr
            )
    print_row(
        system,
        tasks,
        scores,
        f"{sum(cost.seconds for cost in costs):.1f} | {max(cost.megabytes for cost in costs):.0f}",
    )
    return True


def run_baselines(tasks: list[TaskFiles]) -> None:
    """Print a row for each baseline. They run in this process, so they are not timed."""
    scores: dict[str, list[Counts]] = {"equal labels": [], "trigram TF-IDF": []}
    for task in tasks:
        graphs = make_comparable(read_graph(task.source), read_graph(task.target))
        for counts, baseline in zip(scores.values(), (equal_labels, trigram_tf_idf), strict=True):
            counts.append(evaluate(baseline(*graphs), task.reference, partial=task.partial).overall)
    for system, counts in scores.items():
        print_row(system, tasks, counts, " | ")


def print_row(system: str, tasks: list[TaskFiles], scores: list[Counts], costs: str) -> None:
    """Print one system's figures on a track."""
    pooled = sum(scores, Counts())
    print(
        f"| {tasks[0].split} | {tasks[0].track} | {len(tasks)} | {system} | {pooled.precision:.3f} "
        f"| {pooled.recall:.3f} | {pooled.f1:.3f} | {mean(score.f1 for score in scores):.3f} "
        f"| {costs} |",
        flush=True,
    )


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--split", help="only this split")
    parser.add_argument("--track", action="append", help="only this track; may be repeated")
    parser.add_argument("--options", default="", help="further options for `ontolink match`, as one string")
    parser.add_argument("--peer", help="a peer's command, with {source}, {target} and {output}")
    parser.add_argument("--baselines", action="store_true", help="also score equal labels and trigram TF-IDF")
    parser.add_argument("--each", action="store_true", help="also report each task, on stderr")
    settings = parser.parse_args()
    systems = {
        "ontolink": [*ONTOLINK, "match", "{source}", "{target}", "-o", "{output}", *shlex.split(settings.options)]
    }
    if settings.peer:
        systems["peer"] = shlex.split(settings.peer)
    tracks: dict[tuple[str, str], list[TaskFiles]] = {}
    for task in read_tasks(settings.tasks):
        if settings.split in (None, task.split) and task.track in (settings.track or [task.track]):
            tracks.setdefault((task.split, task.track), []).append(task)
    print("| Split | Track | Tasks | System | Precision | Recall | F1, micro | F1, mean | Seconds | Peak MB |")
    print("|---" * 10 + "|")
    ran = []
    for tasks in tracks.values():
        ran += [run_track(system, command, tasks, settings.each) for system, command in systems.items()]
        if settings.baselines:
            run_baselines(tasks)
    sys.exit(0 if ran and all(ran) else 1)


if __name__ == "__main__":
    main()
