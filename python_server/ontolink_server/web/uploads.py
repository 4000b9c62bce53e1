"""Puts what callers send, or point to, where the readers can open it, and keeps the results that they fetch."""

import atexit
import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

import requests

from ontolink.base.errors import InputError, OntolinkError, one_line
from ontolink.base.files import BUFFER_BYTES, local_path
from ontolink.service.protocol import MAX_REQUEST_BYTES, is_loopback
from ontolink_server.lifetime import AT_END

_DOWNLOAD_SECONDS = 60
# MELT may read a result only once its whole track has run, which can take days.
_RESULT_SECONDS = 7 * 24 * 60 * 60


class _Session(requests.Session):
    """A proxy from the environment must never see traffic that is meant for this machine, even after a redirect."""

    def send(self, request: requests.PreparedRequest, **settings: Any) -> requests.Response:
        if is_loopback(urlsplit(request.url or "").hostname):
            settings["proxies"] = {}
        return super().send(request, **settings)


class Uploads:
    """A temporary folder in which each input is named after its field."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, field: str, stream: IO[bytes]) -> Path:
        """Store a stream."""
        with (self._folder / field).open("wb") as file:
            shutil.copyfileobj(stream, file, BUFFER_BYTES)
        return self._folder / field

    def fetch(self, field: str, url: str) -> Path:
        """Return the file that a `file:` URL names, or download a remote one."""
        if url.startswith("file:"):
            return local_path(url)
        try:
            with (
                _Session() as session,
                session.get(url, stream=True, timeout=_DOWNLOAD_SECONDS) as reply,
                (self._folder / field).open("wb") as file,
            ):
                reply.raise_for_status()
                for chunk in reply.iter_content(BUFFER_BYTES):
                    if file.tell() + file.write(chunk) > MAX_REQUEST_BYTES:
                        raise InputError(f"{field}: {url} is larger than {MAX_REQUEST_BYTES >> 30} GB")
        except requests.RequestException as error:
            raise InputError(f"{field}: cannot open {url}: {one_line(error)}") from error
        return self._folder / field


class ResultFiles:
    """Files that callers open after the reply. They go after a week, or when the server ends."""

    def __init__(self) -> None:
        self._paths: dict[Path, float] = {}
        AT_END.callback(self._remove, made_before=math.inf)
        atexit.register(self._remove, made_before=math.inf)  # For another WSGI server.

    @contextmanager
    def new(self) -> Iterator[IO[bytes]]:
        """Open one, which only the server's user can read."""
        self._remove(made_before=time.monotonic() - _RESULT_SECONDS)
        with tempfile.NamedTemporaryFile(prefix="ontolink-alignment-", suffix=".rdf", delete=False) as file:
            self._paths[Path(file.name)] = time.monotonic()
            yield file

    def _remove(self, made_before: float) -> None:
        for path, made in self._paths.copy().items():
            if made < made_before:
                self._paths.pop(path, None)
                with suppress(OSError):  # The caller has deleted it, or on Windows still has it open.
                    path.unlink()


@contextmanager
def temporary_uploads() -> Iterator[Uploads]:
    """Provide a folder for one request. Errors name the field, not the server's path."""
    with tempfile.TemporaryDirectory(prefix="ontolink-") as folder:
        try:
            yield Uploads(Path(folder))
        except OntolinkError as error:
            raise type(error)(str(error).replace(folder + os.sep, "")) from error
