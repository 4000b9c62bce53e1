"""A model server that belongs to this process, and ends with it."""

import logging
import os
import subprocess
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import IO, overload

from ontolink.base.errors import ServerError, one_line
from ontolink.base.files import Location, local_path
from ontolink.service.access_token import new_token
from ontolink.service.client import Client, Models
from ontolink.service.processes import start_server
from ontolink.service.protocol import LOG_PREFIX
from ontolink.service.settings import ServerSettings

logger = logging.getLogger(__name__)


class PrivateServer(Client):
    """Starts a server on a free loopback port, without waiting for it, and calls it. It answers nobody else.

    Use it in a `with` block to share loaded models between calls. `preload` lists the models to load at once,
    each as "role" or "role=model". `device` is "auto", "cpu", "cuda" or "cuda:N".
    """

    def __init__(self, preload: Iterable[str] = (), device: str = "auto") -> None:
        self._url, self._token = "", new_token()
        self._url_lock = threading.Lock()
        self._last_words = ""
        self.process = start_server(
            ServerSettings(preload=tuple(preload), device=device, private=True), capture=True, token=self._token
        )
        self._log_reader = threading.Thread(target=self._relay_log, args=(self.process.stderr,), daemon=True)
        self._log_reader.start()

    @property
    def url(self) -> str:
        """The server's address, once it listens."""
        with self._url_lock:
            if not self._url and self.process.stdout and not self.process.stdout.closed:
                self._url = self.process.stdout.readline().strip()
        if not self._url:
            raise ServerError(f"the model server did not start: {self._cause_of_death()}")
        return self._url

    def close(self) -> None:
        """Stop the server. It holds nothing that needs saving."""
        super().close()
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            if pipe:
                pipe.close()

    def _relay_log(self, log: IO[str]) -> None:
        with log:
            for line in log:
                if line.startswith(LOG_PREFIX):
                    logger.info("%s", line.removeprefix(LOG_PREFIX).rstrip())
                elif line.strip():
                    self._last_words = line
                    logger.debug("%s", line.rstrip())

    def _cause_of_death(self) -> str:
        status = self.process.wait()
        self._log_reader.join(timeout=2)
        return f"it was killed by signal {-status}" if status < 0 else one_line(self._last_words or f"status {status}")

    def _refusal(self, reason: str) -> str:
        return reason

    def _failure(self, error: BaseException) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout=2)
            return f"{self.url}: the model server died: {self._cause_of_death()}"
        return super()._failure(error)


@overload
def model_location(model: Location) -> str: ...
@overload
def model_location(model: None) -> None: ...
def model_location(model: Location | None) -> str | None:
    """Make a folder's path absolute, since the server may have another working folder. Names stay as they are."""
    if model is None:
        return None
    return str(local_path(model).absolute()) if local_path(model).is_dir() else os.fspath(model)


def connect(server: str | Models | None, preload: Iterable[str] = ()) -> AbstractContextManager[Models]:
    """Use the given server, after checking that a URL answers, or else a private one for the length of the block."""
    if server is None:
        return PrivateServer(preload)
    if isinstance(server, str):
        (client := Client(server)).health()
        return client
    return nullcontext(server)
