"""Runs a command, and measures it together with every process that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from ontolink import Client

ONTOLINK = (sys.executable, "-m", "ontolink")
EXAMPLES = Path(__file__).parent.parent / "examples"

# Listing a process's children reads all of /proc, so it is done seldom, lest measuring slow what is measured.
_SAMPLE_SECONDS = 0.05


class Cost(NamedTuple):
    """Wall time, and the peak of the summed resident memory."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


class CommandError(Exception):
    """The measured command failed."""


def tree_megabytes(root: psutil.Process) -> float:
    """Sum the resident memory of a process and its descendants."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total / 1e6


def measure(command: Sequence[object], beside: psutil.Process | None = None) -> Cost:
    """Run a command to its end. The memory of a server `beside` it counts too."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen([str(part) for part in command], stdout=log, stderr=log)
        roots = [psutil.Process(process.pid), *([beside] if beside else [])]
        while process.poll() is None:
            peak = max(peak, sum(map(tree_megabytes, roots)))
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            raise CommandError(log.read().strip().rpartition("\n")[2])
    return Cost(seconds, peak)


def python(statements: str, *arguments: object) -> list[object]:
    """Return a command that runs some Python, with `ontolink` imported and its arguments in `argv`."""
    return [sys.executable, "-c", f"import ontolink, sys; argv = sys.argv[1:]\n{statements}", *arguments]


def upload(server: Client, source: Path, target: Path, output: Path) -> list[object]:
    """Return a command that posts two files to /match."""
    return ["curl", "-fsS", "-o", output, f"{server.url}/match", "-F", f"source=@{source}", "-F", f"target=@{target}"]


@contextmanager
def serving(*options: object) -> Iterator[tuple[Client, psutil.Process]]:
    """Run a new `ontolink serve`, so that nothing about the inputs is cached."""
    command = [*ONTOLINK, "serve", "--port", "0", "--until-stdin-closes", *map(str, options)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        client = Client(process.stdout.readline().strip())
        measure(upload(client, EXAMPLES / "shop.ttl", EXAMPLES / "store.rdf", Path(os.devnull)))
        yield client, psutil.Process(process.pid)
