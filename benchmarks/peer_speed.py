"""Times ontolink beside a peer, turn by turn, as whole processes."""

import argparse
import shlex
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from measure import ONTOLINK, Cost, measure, python
from ontolink.formats.task_lists import TaskFiles, read_tasks

_REPEATS = 3
_ALL_IN_ONE_PROCESS = """
with ontolink.PrivateServer() as server:
    for source, target in zip(argv[1::2], argv[2::2]):
        ontolink.write_alignment(ontolink.match(source, target, server=server), argv[0])
"""


def report(work: str, own: Cost, peer: Cost) -> None:
    """Print one row."""
    shares = f"{own.seconds / peer.seconds:.2f} | {own.megabytes / peer.megabytes:.2f}"
    print(f"| {work} | {own} | {peer} | {shares} |", flush=True)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("peer", help="the peer's command, to which a source, a target and an output are appended")
    parser.add_argument("--earlier", help="the command of an earlier ontolink, for two tasks that LogMap is not run on")
    settings = parser.parse_args()
    tracks: dict[str, list[TaskFiles]] = {}
    for task in read_tasks(settings.tasks):
        if task.split == "test":
            tracks.setdefault(task.track, []).append(task)
    print("| Work | ontolink | Peer | Share of its time | Share of its memory |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "alignment.rdf")

        def run_peer(task: TaskFiles) -> Cost:
            return measure([*shlex.split(settings.peer), task.source, task.target, output])

        def run_ontolink(task: TaskFiles, command: Sequence[str] = ONTOLINK) -> Cost:
            return measure([*command, "match", task.source, task.target, "-o", output])

        def compare(track: str, run_other: Callable[[TaskFiles], Cost]) -> None:
            turns = [(run_ontolink(task := tracks[track][0]), run_other(task)) for _ in range(_REPEATS)]
            own, peer = (Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*turns, strict=True))
            report(task.name, own, peer)

        for track in ("anatomy", "largebio", "conference"):
            compare(track, run_peer)
        for track in ("relations", "code-lists") if settings.earlier else ():
            compare(track, partial(run_ontolink, command=shlex.split(settings.earlier)))
        files = [path for task in tracks["conference"] for path in (task.source, task.target)]
        own, each = measure(python(_ALL_IN_ONE_PROCESS, output, *files)), list(map(run_peer, tracks["conference"]))
        peer = Cost(sum(cost.seconds for cost in each), max(cost.megabytes for cost in each))
        report("all Conference pairs", own, peer)


if __name__ == "__main__":
    main()
