"""Runs a command, and measures it together with every process that it starts."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

ONTOLINK = (sys.executable, "-m", "ontolink")

_SAMPLE_SECONDS = 0.02


class Cost(NamedTuple):
    """Wall time, and the peak of the summed resident memory."""

    seconds: float
    megabytes: float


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


def measure(command: Sequence[object]) -> Cost:
    """Run a command to its end."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen([str(part) for part in command], stdout=log, stderr=log)
        root = psutil.Process(process.pid)
        while process.poll() is None:
            peak = max(peak, tree_megabytes(root))
            time.sleep(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            raise CommandError(log.read().strip().rpartition("\n")[2])
    return Cost(seconds, peak)
