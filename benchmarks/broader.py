"""Measures `--broader` on MP to HP, and fits its weights.

python benchmarks/broader.py DATA [--fit]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import ontolink
from broader_tasks import BroaderTask, vocabulary_task, with_strangers
from ontolink import Alignment, Graph
from ontolink.base.arrays import ranks_within
from ontolink.matching.api import match_run
from ontolink.matching.broader.candidates import broader_candidates
from ontolink.matching.broader.choice import WEIGHTS_FILE, BroaderExamples, fit_weights
from ontolink.service.client import Models
from ontolink.service.name_model import NameModel

VOCABULARIES = ("efo", "go", "mesh", "mondo", "wordnet")
TRAINING_HALF, TEST_HALF = "train/relations/mp-hp-a", "test/relations/mp-hp-b"


def examples(task: BroaderTask, server: Models, share: float) -> BroaderExamples:
    """Label the candidates of the sources that have a broader target and no exact one."""
    asking = task.source.rows(sorted({left for left, _ in task.broader} - set(task.exact.sources)))
    found = broader_candidates(task.source, task.target, task.exact, asking, NameModel(server))
    pairs = zip(task.source.iris[found.sources], task.target.iris[found.targets], strict=True)
    return BroaderExamples(found, np.array([pair in task.broader for pair in pairs]), share)


def fit(data: Path, curated: BroaderTask, server: Models) -> None:
    """Write the shipped weights. Where there is a hierarchy, the curated task counts five times as much as the rest."""
    tasks = [examples(curated, server, 0.5)]
    vocabularies = {name: ontolink.read_graph(data / "vocabularies" / f"{name}.jsonl.gz") for name in VOCABULARIES}
    for name, vocabulary in vocabularies.items():
        tasks.append(examples(vocabulary_task(vocabulary, is_flat=False, seed=0), server, 0.02))
        flat = vocabulary_task(vocabulary, is_flat=True, seed=1)
        tasks.append(
            examples(with_strangers(flat, vocabularies["go" if name == "wordnet" else "wordnet"]), server, 0.2)
        )
    credit = "MGI's MP to HP mappings (the training half), EFO, GO, MeSH, Mondo and Open English WordNet"
    lines = ",\n".join(f'    "{name}": {weights}' for name, weights in fit_weights(tasks).items())
    WEIGHTS_FILE.write_text(f'{{\n  "fitted_on": "{credit}",\n  "weights": {{\n{lines}\n  }}\n}}\n')


def baselines(task: BroaderTask, server: Models) -> dict[str, set[tuple[str, str]]]:
    """Answer by the nearest matched ancestor alone, and by the nearest name alone."""
    found, answers = examples(task, server, 1).candidates, {}
    for name, feature in (("nearest matched ancestor", "ancestor"), ("nearest name", "near_name")):
        best = (ranks_within(found.sources, found.features[feature]) == 0) & (found.features[feature] > 0)
        answers[name] = set(
            zip(task.source.iris[found.sources[best]], task.target.iris[found.targets[best]], strict=True)
        )
    return answers


def report_broader(
    name: str, reference: Alignment, source: Graph, target: Graph, result: Alignment, server: Models
) -> None:
    """Print the share of the sources that get their curated broader target."""
    curated, exact = reference.pairs("<"), result.select(result.relations == "=")
    sources = {left for left, _ in curated}
    unmatched = sources - set(exact.sources)
    print(f"{name}: {len(sources)} sources have a curated broader target, and {len(unmatched)} of them no exact match")
    answers = {"--broader": result.pairs("<"), **baselines(BroaderTask(source, target, exact, curated), server)}
    for method, pairs in answers.items():
        right = len({left for left, _ in pairs & curated})
        print(f"  {method:25} {right / len(unmatched):.3f} of those unmatched, {right / len(sources):.3f} of all")


def report_exact(name: str, reference: Alignment, result: Alignment) -> None:
    """Print how many of the rows that the curators hold not to be exact are output as exact."""
    inexact = reference.select(reference.relations != "=")
    f1 = ontolink.evaluate(result, reference, partial=True).overall.f1
    print(f"  {name}: {inexact.among(result.pairs()).sum()} of {len(inexact)} inexact rows are exact; F1 {f1:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds matching/ and vocabularies/")
    parser.add_argument("--fit", action="store_true", help="first replace the shipped weights")
    arguments = parser.parse_args()
    matching = arguments.data / "matching"
    source = ontolink.read_graph(matching / "train/phenotype/hp-mp/target.ttl.gz")
    target = ontolink.read_graph(matching / "hp.obo.gz")
    halves = {
        half: ontolink.read_alignment(matching / half / "reference.csv.gz") for half in (TRAINING_HALF, TEST_HALF)
    }
    with ontolink.PrivateServer() as server:
        with match_run(source, target, server=server) as run:
            scored = run.scored()
            plain = run.select(scored)
            run.setup = replace(run.setup, broader=True)
            if arguments.fit:
                fit(arguments.data, BroaderTask(source, target, plain, halves[TRAINING_HALF].pairs("<")), server)
            started = time.perf_counter()
            result = run.select(scored)
        print(f"{len(result.pairs('<')):,} broader pairs in {time.perf_counter() - started:.1f} s")
        for half, reference in halves.items():
            report_broader(half, reference, source, target, result, server)
            report_exact("with --broader", reference, result)
            report_exact("without it", reference, plain)


if __name__ == "__main__":
    main()
