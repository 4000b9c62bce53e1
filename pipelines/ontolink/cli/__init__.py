"""The `ontolink` command. Each verb imports its work only when it runs, so help and usage errors are instant."""

import logging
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


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OntolinkError as error:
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
