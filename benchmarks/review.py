"""Measures the review: its time beside `match`, the gain from its order of pairs, and its page with 50,000 pairs."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median

from playwright.sync_api import Browser, Page, sync_playwright

import ontolink
from ontolink import Alignment, Correspondence, Graph
from ontolink.data.graph import Entity, Name
from ontolink.matching.api import match_run
from ontolink.review.items import review_items

ANSWERS = 100
RANDOM_RUNS = 3
TIMED_RUNS = 5
PAGE_PAIRS = 50_000
KEY_PRESSES = 21
# From the key's event to the end of the frame that shows its effect.
WATCH_KEYS = """() => addEventListener("keydown", ({timeStamp}) => {
    const frameEnded = new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    window.answered = frameEnded.then(() => performance.now() - timeStamp);
}, true)"""


def time_command(source: str, target: str, folder: Path) -> None:
    """Time whole processes, in turn."""
    commands = {
        "match": ["match", source, target, "-o", folder / "result.rdf"],
        "review": ["review", folder / "result.rdf", "--source", source, "--target", target, "-o", folder / "page.html"],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(TIMED_RUNS):
        for name, arguments in commands.items():
            started = time.perf_counter()
            subprocess.run([sys.executable, "-m", "ontolink", *map(str, arguments), "-q"], check=True)
            seconds[name].append(time.perf_counter() - started)
    match, review = map(median, seconds.values())
    print(f"match {match:.2f} s, review {review:.2f} s: {review / match:.2f} times")


def simulate(source: Graph, target: Graph, reference: Alignment) -> None:
    """Accept or reject pairs of the page as the reference says, and match again with those decisions."""
    truth = reference.pairs()
    with ontolink.PrivateServer() as server:

        def f1_after(answered: Sequence[Correspondence]) -> float:
            pairs = ((cell.source, cell.target) for cell in answered)
            known = Alignment(Correspondence(*pair, relation="=" if pair in truth else "%") for pair in pairs)
            return ontolink.evaluate(ontolink.match(source, target, known=known, server=server), reference).overall.f1

        with match_run(source, target, server=server) as run:
            items = review_items(run, None)
        listed = list(items.candidates.select(items.listed))
        by_chance = mean(f1_after(random.Random(seed).sample(listed, ANSWERS)) for seed in range(RANDOM_RUNS))
        print(f"F1 {f1_after([]):.3f}; after the first {f1_after(listed[:ANSWERS]):.3f}; random {by_chance:.3f}")


def write_large_page(path: Path) -> None:
    """Write a page on which each entity has a synonym, a definition and a parent."""

    def entity(side: str, number: int) -> Entity:
        names = Name(f"term {number}"), Name(f"{side} synonym of {number}")
        about, parent = f"What the {side} means by its term number {number}.", f"http://{side}.example/{number // 10}"
        return Entity(f"http://{side}.example/{number}", ontolink.Kind.CLASS, names, (about,), parents=(parent,))

    source, target = (Graph(entity(side, number) for number in range(PAGE_PAIRS)) for side in ("left", "right"))
    alignment = Alignment(Correspondence(left.iri, right.iri) for left, right in zip(source, target, strict=True))
    ontolink.write_review(alignment, source, target, path)


def time_keys(page: Page, title: str, keys: str) -> None:
    """Print how long the page takes to answer each of some keys."""
    times = []
    for key in keys:
        page.keyboard.press(key)
        times.append(page.evaluate("answered") / 1000)
    print(f"  {title}: median {median(times):.3f} s, worst {max(times):.3f} s")


def time_page(path: Path) -> None:
    """Time the page in both browsers."""
    with sync_playwright() as playwright:
        offline: dict[str, str | float | bool] = {"network.dns.disabled": True, "network.proxy.type": 0}
        launchers: dict[str, Callable[[], Browser]] = {
            "Chromium": lambda: playwright.chromium.launch(executable_path=shutil.which("chromium")),
            "Firefox": lambda: playwright.firefox.launch(
                channel="moz-firefox", executable_path=shutil.which("firefox-esr"), firefox_user_prefs=offline
            ),
        }
        for name, launch in launchers.items():
            with launch() as browser:
                page = browser.new_page()
                page.goto(path.as_uri())
                page.wait_for_selector("body[aria-busy=false]")
                print(f"{name} opens the page in {page.evaluate('performance.now()') / 1000:.2f} s")
                page.evaluate(WATCH_KEYS)
                time_keys(page, "a decision", "a" * KEY_PRESSES)
                page.focus("#search")
                time_keys(page, "a letter in the search", "term 43210")
                page.fill("#search", "")
                page.click("#together")
                page.click("#answers [value=accept]")
                page.wait_for_selector("#saving:text('Saved in')")
                time_keys(page, "a decision when all pairs are decided", "r" * KEY_PRESSES)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "target", "reference"):
        parser.add_argument(name)
    parser.add_argument("--only", choices=["command", "order", "page"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.only in (None, "command"):
            time_command(given.source, given.target, Path(folder))
        if given.only in (None, "order"):
            graphs = ontolink.read_graph(given.source), ontolink.read_graph(given.target)
            simulate(*graphs, ontolink.read_alignment(given.reference))
        if given.only in (None, "page"):
            write_large_page(path := Path(folder, "large.html"))
            time_page(path)


if __name__ == "__main__":
    main()
