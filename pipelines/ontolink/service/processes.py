"""Starts the modules of the server package, in processes that end with this one."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping

import msgspec

from ontolink.service.access_token import TOKEN_VARIABLE
from ontolink.service.settings import ServerSettings

_ENVIRONMENT = {
    # glibc would give each thread a heap of its own, and each would grow to the size of the largest request.
    "MALLOC_ARENA_MAX": "2",
}


def start_module(
    module: str,
    arguments: Iterable[str],
    *,
    capture: bool,
    share_stdin: bool = False,
    environment: Mapping[str, str] | None = None,
) -> "subprocess.Popen[str]":
    """Run a module, holding a pipe to its stdin.

    The module ends when that pipe closes, which the system sees to however this process ends. With
    `share_stdin`, it ends when this process's own stdin does.
    """
    output = subprocess.PIPE if capture else None
    return subprocess.Popen(
        # -P keeps files in the working folder from standing in for installed modules.
        [sys.executable, "-P", "-X", "utf8", "-m", module, *arguments],
        stdin=None if share_stdin else subprocess.PIPE,
        stdout=output,
        stderr=output,
        env=_ENVIRONMENT | dict(os.environ) | dict(environment or {}),
        encoding="utf-8",
        errors="replace",
    )


def start_server(
    settings: ServerSettings, *, capture: bool, share_stdin: bool = False, token: str | None = None
) -> "subprocess.Popen[str]":
    """Start the server, as `start_module` describes. Without `token`, it takes `ONTOLINK_TOKEN` or makes one up."""
    arguments = [msgspec.json.encode(settings).decode()]
    return start_module(
        "ontolink_server",
        arguments,
        capture=capture,
        share_stdin=share_stdin,
        environment={TOKEN_VARIABLE: token} if token else None,
    )
