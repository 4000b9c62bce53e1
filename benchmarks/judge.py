"""Measures what a judge adds to F1, with a simulated one that answers from the reference and errs at a set rate.

Each task is scored once. The baseline asks about the pairs nearest the threshold, and believes every answer.
"""

import argparse
import logging
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import numpy as np

from ontolink import Alignment, PrivateServer, evaluate, read_alignment
from ontolink.data.graph import Entity
from ontolink.evaluation.alignment_scores import Counts
from ontolink.formats.task_lists import TaskFiles, read_tasks
from ontolink.matching.api import match_run
from ontolink.matching.run import MatchRun

ERROR_RATES = (0.0, 0.1, 0.5)
SEEDS = range(3)

SimulatedJudge = Callable[[Entity, Entity], bool | None]


def simulated(task: TaskFiles, reference: Alignment, error_rate: float, seed: int) -> SimulatedJudge:
    """Make a judge that errs on the same pairs whatever it is asked first. It is silent where the reference is."""
    right, sources, targets = reference.pairs(), set(reference.sources), set(reference.targets)

    def judge(source: Entity, target: Entity) -> bool | None:
        if task.partial and source.iri not in sources and target.iri not in targets:
            return None
        errs = random.Random(f"{seed} {source.iri} {target.iri}").random() < error_rate
        return ((source.iri, target.iri) in right) != errs

    return judge


def baseline(run: MatchRun, scored: Alignment, judge: SimulatedJudge, questions: int) -> Alignment:
    """Put the judge's answers in place of the confidences that are nearest the threshold."""
    confidences = scored.confidences.copy()
    for row in np.argsort(abs(confidences - run.preset.threshold), kind="stable")[:questions]:
        if (answer := judge(run.graphs[0][scored.sources[row]], run.graphs[1][scored.targets[row]])) is not None:
            confidences[row] = answer
    return scored.rescored("Baseline", confidences)


def replays(task: TaskFiles, run: MatchRun, questions: int) -> Iterator[tuple[tuple[str, float, int], Counts]]:
    """Yield the counts of each method, error rate and seed."""
    scored, reference = run.scored(), read_alignment(task.reference)

    def counts(judged: Alignment) -> Counts:
        return evaluate(run.select(judged), reference, partial=task.partial).overall

    yield ("none", 0, 0), counts(scored)
    for rate in ERROR_RATES:
        for seed in SEEDS if rate else SEEDS[:1]:
            judge = simulated(task, reference, rate, seed)
            yield ("ontolink", rate, seed), counts(run.judged(scored, judge, questions))
            yield ("baseline", rate, seed), counts(baseline(run, scored, judge, questions))


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument(
        "budgets",
        nargs="*",
        default=["anatomy=300", "conference=400"],
        metavar="TRACK=QUESTIONS",
        help="a track's questions are divided evenly among its tasks",
    )
    settings = parser.parse_args()
    logging.disable(logging.WARNING)  # Every run with random answers would warn of them.
    print("| Track | Questions | F1, no judge | Method | No errors | 10% wrong | Random answers |\n" + "|---" * 7 + "|")
    with PrivateServer() as server:
        for track, questions in (budget.split("=") for budget in settings.budgets):
            tasks = [task for task in read_tasks(settings.tasks) if task.track == track]
            totals: defaultdict[tuple[str, float, int], Counts] = defaultdict(Counts)
            for task in tasks:
                with match_run(task.source, task.target, server=server) as run:
                    for key, counts in replays(task, run, int(questions) // len(tasks)):
                        totals[key] += counts
            plain = totals["none", 0, 0].f1
            for method in ("ontolink", "baseline"):
                gains = (
                    mean(counts.f1 - plain for key, counts in totals.items() if key[:2] == (method, rate))
                    for rate in ERROR_RATES
                )
                cells = " | ".join(f"{gain:+.3f}" for gain in gains)
                print(f"| {track} | {questions} | {plain:.3f} | {method} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
