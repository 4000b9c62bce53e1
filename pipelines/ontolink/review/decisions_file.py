"""The SSSOM file that is the record of a served review."""

import os
import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from ontolink.base.files import open_output
from ontolink.data.alignment import Alignment
from ontolink.formats.alignments.alignment_files import read_alignment


def read_decisions(path: Path) -> Alignment:
    """Read a decisions file. One that is missing or empty holds no decisions yet."""
    return read_alignment(path) if path.exists() and path.stat().st_size else Alignment()


class DecisionsFile:
    """Gives each version of the file a revision, and lets only those who have seen the latest one replace it.

    So no tab overwrites what another tab, another `ontolink review` or an editor has saved.
    `as_text` turns the file's rows into the text that the page reads.
    """

    def __init__(self, path: Path, as_text: Callable[[Alignment], str]) -> None:
        self.path = path.resolve()
        self._as_text = as_text
        self._threads = threading.Lock()
        self._processes = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        self._seen: tuple[int, ...] | None = None
        self._revision, self._text = "", b""

    def _signature(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _catch_up(self) -> None:
        signature = self._signature()
        # If the file has vanished, the next decision writes all of it again.
        if signature != self._seen and (signature or self._seen is None):
            self._text = self._as_text(read_decisions(self.path)).encode()
            self._seen, self._revision = signature, secrets.token_hex(8)

    def read(self) -> tuple[str, bytes]:
        """Return the latest revision and its text."""
        with self._threads:
            self._catch_up()
            return self._revision, self._text

    def write(self, text: bytes, revision: str) -> str | None:
        """Replace that revision, and return the new one once it is on disk. Return None if it is not the latest."""
        with self._threads, self._processes:
            self._catch_up()
            if revision != self._revision:
                return None
            with open_output(self.path) as draft:
                if self.path.exists():
                    shutil.copymode(self.path, draft.name)
                draft.write(text)
                draft.flush()
                os.fsync(draft.fileno())
            _sync_folder(self.path.parent)
            self._seen, self._revision, self._text = self._signature(), secrets.token_hex(8), text
            return self._revision


def _sync_folder(folder: Path) -> None:
    """Make a renaming outlast a power cut. Windows and some network drives cannot do that for a folder."""
    with suppress(OSError), ExitStack() as stack:
        stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
        os.fsync(descriptor)
