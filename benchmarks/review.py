"""Simulates a curator who answers 100 pairs from the reference, and times the review page on 50,000 pairs."""

import argparse
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from playwright.sync_api import sync_playwright

import ontolink
from ontolink import Alignment, Correspondence, Graph
from ontolink.data.graph import Entity, Name
from ontolink.matching.api import match_run
from ontolink.review.items import ReviewItem, review_items
from ontolink.review.page import write_page

ANSWERS = 100
RANDOM_RUNS = 3
PAGE_PAIRS = 50_000


def simulate(source: Graph, target: Graph, reference: Alignment) -> None:
    """Accept or reject pairs of the page as the reference says, and match again with those decisions."""
    truth = reference.pairs()
    with ontolink.PrivateServer() as server:

        def f1_after(items: list[ReviewItem]) -> float:
            pairs = ((item.pair.source, item.pair.target) for item in items)
            known = Alignment(Correspondence(*pair, relation="=" if pair in truth else "%") for pair in pairs)
            return ontolink.evaluate(ontolink.match(source, target, known=known, server=server), reference).overall.f1

        with match_run(source, target, server=server) as run:
            items = review_items(run, run.match(None, None), ontolink.presets.DEFAULT.threshold)
        by_chance = mean(f1_after(random.Random(seed).sample(items, ANSWERS)) for seed in range(RANDOM_RUNS))
        print(f"F1 {f1_after([]):.3f}; after the most doubtful {f1_after(items[:ANSWERS]):.3f}; random {by_chance:.3f}")


def time_page() -> None:
    """Time opening a large page, a search, and a decision."""
    sides = [Graph(Entity(f"urn:{side}:{n}", names=(Name(f"term {n}"),)) for n in range(PAGE_PAIRS)) for side in "ab"]
    items = [ReviewItem(Correspondence(left.iri, right.iri, 0.5), 0.5, []) for left, right in zip(*sides, strict=True)]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_page(sides[0], sides[1], items, 0.3, path := Path(folder, "page.html"))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        actions: dict[str, Callable[[], object]] = {
            "open": lambda: page.goto(path.as_uri()),
            "decide": lambda: page.keyboard.press("a"),
            "search": lambda: page.fill("#search", "term 4321"),
        }
        for name, action in actions.items():
            started = time.perf_counter()
            action()
            print(f"{name}: {time.perf_counter() - started:.2f} s")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "target", "reference"):
        parser.add_argument(name)
    files = parser.parse_args()
    simulate(
        ontolink.read_graph(files.source), ontolink.read_graph(files.target), ontolink.read_alignment(files.reference)
    )
    time_page()


if __name__ == "__main__":
    main()
