"""Ties a child process's life to its parent's."""

import os
import signal
import threading
from pathlib import Path


def end_with_parent() -> None:
    """Exit as soon as stdin closes. The parent holds its other end, so this works after a kill, on any system."""

    # On Windows, a read that is pending on stdin blocks the libraries that inspect it as they load.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait_for_parent() -> None:
        while os.read(pipe, 1024):
            pass
        os._exit(0)

    # Ctrl-C reaches the whole process group; it is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_for_parent, daemon=True).start()
