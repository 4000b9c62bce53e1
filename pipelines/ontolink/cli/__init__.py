"""The `ontolink` command. Each verb imports its work only when it runs, so help and usage errors are instant."""

import io
import logging
import os
import sys
from typing import Any

import click

from ontolink import __version__
from ontolink.base.errors import OntolinkError
from ontolink.base.machine import tune_own_process
from ontolink.cli.convert import convert
from ontolink.cli.evaluate import evaluate
from ontolink.cli.inspect import inspect
from ontolink.cli.link import link
from ontolink.cli.match import match
from ontolink.cli.review import review
from ontolink.cli.serve import serve
from ontolink.cli.train import train


def _stdout_failure() -> OSError | None:
    """Tell whether stdout cannot be written, and if so drop what it holds, or Python would complain again at exit."""
    try:
        sys.stdout.flush()
        # Unbuffered output has nothing left to flush, but a full device refuses even an empty write.
        os.write(sys.stdout.fileno(), b"")
    except io.UnsupportedOperation:  # It is no file, as under a test runner.
        return None
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return error
    return None


class _Commands(click.Group):
    """Ends every verb's failure with one line, not a traceback."""

    def main(self, *arguments: Any, **settings: Any) -> Any:
        # Like every file that ontolink writes, stdout is UTF-8. Windows would choose a code page that lacks most names.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().main(*arguments, **settings)
        except OSError as error:
            where = "cannot write to stdout" if _stdout_failure() else error.filename
            sys.exit(f"Error: {where}: {error.strerror}" if where else f"Error: {error}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OntolinkError as error:
            _stdout_failure()
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("this machine ran out of memory") from error


@click.group(
    cls=_Commands,
    commands=[match, link, train, evaluate, inspect, review, convert, serve],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def main() -> None:
    """Match ontologies and knowledge graphs, and link text to any knowledge base.

    Results go to stdout or to -o; progress and a short summary go to stderr.
    """
    tune_own_process()
    logger = logging.getLogger("ontolink")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
