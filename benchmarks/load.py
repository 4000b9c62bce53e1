"""Lets 16 clients call six routes at once, and compares their answers with those of one client alone."""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import requests

import ontolink
from generated import write_pair
from measure import serving, tree_megabytes

_CLIENTS = 16
_REQUESTS_PER_KIND = 50

Call = tuple[str, dict[str, Any]]
"""A route, and the arguments of `requests.post`."""


def mixed_calls(documents: Path) -> list[Call]:
    """Make distinct requests of each kind."""
    calls: list[Call] = []
    for number, document in enumerate(islice(ontolink.read_documents(documents), _REQUESTS_PER_KIND)):
        words = document.text.split()
        pairs = [[" ".join(words[start : start + 3]), " ".join(words[start + 1 : start + 4])] for start in range(8)]
        terms = [document.surface(mention) for mention in document.mentions or ()]
        with tempfile.TemporaryDirectory() as folder:
            pair = write_pair(Path(folder), 100 + number, 100)
            files = {"source": pair.source.read_bytes(), "target": pair.target.read_bytes()}
        calls += [
            ("/match", {"files": files}),
            ("/v1/classify", {"json": {"pairs": pairs}}),
            ("/v1/link", {"json": {"documents": [{"text": document.text}]}}),
            ("/v1/link/terms", {"json": {"terms": terms, "runners_up": 2}}),
            ("/reconcile", {"data": {"queries": json.dumps({term: {"query": term} for term in terms})}}),
            ("/v1/names/vectors", {"json": {"names": terms}}),
        ]
    return calls


def answer(url: str, call: Call) -> bytes:
    """Make one request."""
    reply = requests.post(url + call[0], **call[1])
    reply.raise_for_status()
    return reply.content


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", type=Path)
    parser.add_argument("documents", type=Path)
    parser.add_argument("--minutes", type=int, default=5)
    settings = parser.parse_args()
    calls = mixed_calls(settings.documents)
    with serving("--kb", settings.kb) as (server, _):
        expected = [answer(server.url, call) for call in calls]

    with serving("--kb", settings.kb) as (server, process), ThreadPoolExecutor(_CLIENTS) as pool:
        started = time.monotonic()

        def minute() -> int:
            return int(time.monotonic() - started) // 60

        def client(seed: int) -> Counter[tuple[str, str]]:
            chance, outcomes = random.Random(seed), Counter[tuple[str, str]]()
            while minute() < settings.minutes:
                number = chance.randrange(len(calls))
                is_same = answer(server.url, calls[number]) == expected[number]
                outcomes[calls[number][0], "the same bytes" if is_same else "DIFFERENT"] += 1
            return outcomes

        clients = [pool.submit(client, seed) for seed in range(_CLIENTS)]
        delays, peaks = [], [0.0] * settings.minutes
        while (now := minute()) < settings.minutes:
            peaks[now] = max(peaks[now], tree_megabytes(process))
            asked = time.perf_counter()
            server.health()
            delays.append(1000 * (time.perf_counter() - asked))
            time.sleep(0.25)
        for outcome, count in sorted(sum((client.result() for client in clients), Counter()).items()):
            print(*outcome, count)
    print("peak MB in each minute:", *(f"{peak:.0f}" for peak in peaks))
    slow = quantiles(delays, n=100)[-1]
    print(f"health: median {median(delays):.0f} ms, 99 in 100 within {slow:.0f} ms, slowest {max(delays):.0f} ms")


if __name__ == "__main__":
    main()
