"""Ties a child process's life to its parent's."""

import os
import signal
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

AT_END = ExitStack()
"""What must be undone when the process ends. Python's own exit handlers never run, since it does not wait for work."""

_ending = threading.Lock()


def _end() -> NoReturn:
    with _ending:
        try:
            AT_END.close()
        finally:
            os._exit(0)


def end_with_parent() -> None:
    """Exit as soon as stdin closes. The parent holds its other end, so this works after a kill, on any system."""

    # On Windows, a read that is pending on stdin blocks the libraries that inspect it as they load.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait_for_parent() -> None:
        while os.read(pipe, 1024):
            pass
        _end()

    # Ctrl-C reaches the whole process group; it is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # In a thread, because a handler can be interrupted by the next signal while it holds the lock.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=_end).start())
    threading.Thread(target=wait_for_parent, daemon=True).start()
