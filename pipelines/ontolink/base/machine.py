"""How the work uses this machine's cores, memory and disk."""

import atexit
import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def cache_folder() -> Path:
    """Return where ontolink keeps what it can make again: `ONTOLINK_CACHE`, or the user's cache folder."""
    from platformdirs import user_cache_path  # Most runs start without it.

    return Path(os.environ.get("ONTOLINK_CACHE") or user_cache_path("ontolink"))


def thread_limit() -> int | None:
    """Return the limit that `OMP_NUM_THREADS` sets, as batch systems and Ray do."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) or None if limit.isdecimal() else None


def thread_count() -> int:
    """Return how many threads one piece of work may use."""
    return thread_limit() or min(os.cpu_count() or 1, 8)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Do work that mostly runs outside the interpreter's lock, such as NumPy's and SciPy's."""
    if len(items) < 2 or thread_count() == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Start work that mostly waits for the server, or runs outside the interpreter's lock."""
    pool = ThreadPoolExecutor(1)
    started = pool.submit(work)
    pool.shutdown(wait=False)
    return started


def in_turns(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield the results in order, working on two items at a time: one computes while the other waits for the server.

    The first item is done alone, since it may build what the others share.
    """
    yield from map(work, islice(items := iter(items), 1))
    with ThreadPoolExecutor(2) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) == 2:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def tune_own_process() -> None:
    """Set up a process that runs nothing but ontolink. Call it before NumPy is imported."""
    # OpenBLAS's idle threads spin, and take a core from the other process. Little work here is dense algebra.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Reading a graph makes millions of objects and no cycles. The default thresholds would rescan them constantly.
    gc.set_threshold(100_000, 5, 5)
    # The last collection would only free what the system is about to.
    atexit.register(gc.freeze)
