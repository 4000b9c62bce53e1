"""`ontolink serve`."""

import re
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

import click

from ontolink.base.files import check_inputs, local_path, open_input
from ontolink.cli import options
from ontolink.matching.presets import find_preset
from ontolink.service.private_server import model_location
from ontolink.service.processes import start_server
from ontolink.service.settings import DEFAULT_QUEUE, MatchDefaults, ServerSettings

_STOP_SECONDS = 5


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8080, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free port.")
@click.option(
    "--allow-urls", is_flag=True, help="Let any caller of /match, even without the token, name files and URLs to open."
)
@click.option(
    "--melt-python-server",
    is_flag=True,
    help="Let any user of this machine call MELT's transformer routes, which read and write files as you.",
)
@options.matching
@options.device
@click.option(
    "--queue",
    default=DEFAULT_QUEUE,
    show_default=True,
    type=click.IntRange(0, 400),
    help="How many requests may wait; more are refused.",
)
@click.option(
    "--kb",
    "knowledge_bases",
    metavar="[NAME=]FILE",
    multiple=True,
    help="Hold this knowledge base, so that callers send only their texts or terms. Repeatable. "
    "Without NAME, it is called after its file.",
)
@click.option(
    "--known",
    metavar="[NAME=]FILE",
    multiple=True,
    help="Annotated documents or earlier answers for the knowledge base of that name.",
)
@click.option("--link-model", metavar="DIR", help="The model folder to link with.")
@click.option("--until-stdin-closes", is_flag=True, help="Stop with the program that started the server.")
def serve(until_stdin_closes: bool, **given: Any) -> None:
    """Run the server until it is interrupted, and print its address.

    It offers MELT's POST /match, whose defaults are the matching options here, a page for it at /, and the JSON
    API that /v1/openapi.json describes.

    Routes that read or write a caller's paths need a token, which your own ontolink commands and clients find in
    ~/.ontolink/tokens. To choose it yourself, set ONTOLINK_TOKEN.
    """
    held = given["knowledge_bases"] = _by_name(given["knowledge_bases"], "--kb")
    known = given["known"] = _by_name(given["known"], "--known", next(iter(held)) if len(held) == 1 else "")
    if strays := known.keys() - held.keys():
        raise click.UsageError(f"--known needs the NAME= of a --kb, and none is called {min(strays)!r}")
    check_inputs(*held.values(), *known.values())
    # The server reads these at its first match, which is too late to learn that one cannot be opened.
    for location in given["background"]:
        with open_input(local_path(location)):
            pass
    given["model"], given["name_model"] = model_location(given["model"]), model_location(given["name_model"])
    defaults = MatchDefaults(**{name: given.pop(name) for name in MatchDefaults.__struct_fields__})
    preload = find_preset(defaults.preset).preload(defaults.model, defaults.name_model)
    if held:
        preload = [f"names={defaults.name_model or ''}", f"linking={given['link_model'] or ''}"]
    # As a container's first process, this one would otherwise ignore the signal.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = ServerSettings(matching=defaults, preload=tuple(preload), **given)
    with start_server(settings, capture=False, share_stdin=until_stdin_closes) as server:
        try:
            sys.exit(server.wait())
        finally:
            # It has files to remove. Closing its stdin asks for that on any system, and a signal on most.
            if server.stdin:
                server.stdin.close()
            else:
                server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(_STOP_SECONDS)
            server.kill()


def _by_name(values: tuple[str, ...], option: str, default_name: str = "") -> dict[str, str]:
    files: dict[str, str] = {}
    for value in values:
        if (named := re.fullmatch(r"([\w-]+)=(.+)", value)) and not local_path(value).exists():
            name, file = named.groups()
        else:
            name, file = default_name or re.sub(r"[^\w-]", "_", local_path(value).name.partition(".")[0]), value
        if name in files:
            raise click.UsageError(f"{option} is given twice for the name {name!r}; write it as NAME=FILE")
        files[name] = file
    return files
