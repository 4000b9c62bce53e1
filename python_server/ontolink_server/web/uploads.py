"""Puts what callers send, or point to, where the readers can open it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import requests

from ontolink.base.errors import InputError, OntolinkError, one_line
from ontolink.base.files import BUFFER_BYTES, local_path
from ontolink.service.protocol import MAX_REQUEST_BYTES

_DOWNLOAD_SECONDS = 60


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
                requests.get(url, stream=True, timeout=_DOWNLOAD_SECONDS) as reply,
                (self._folder / field).open("wb") as file,
            ):
                reply.raise_for_status()
                for chunk in reply.iter_content(BUFFER_BYTES):
                    if file.tell() + file.write(chunk) > MAX_REQUEST_BYTES:
                        raise InputError(f"{field}: {url} is larger than {MAX_REQUEST_BYTES >> 30} GB")
        except requests.RequestException as error:
            raise InputError(f"{field}: cannot open {url}: {one_line(error)}") from error
        return self._folder / field


@contextmanager
def temporary_uploads() -> Iterator[Uploads]:
    """Provide a folder for one request. Errors name the field, not the server's path."""
    with tempfile.TemporaryDirectory(prefix="ontolink-") as folder:
        try:
            yield Uploads(Path(folder))
        except OntolinkError as error:
            raise type(error)(str(error).replace(folder + os.sep, "")) from error
