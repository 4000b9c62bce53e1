"""`ontolink review`."""

import logging
from typing import Any

import click

import ontolink
from ontolink.base.files import check_inputs, check_output, local_path
from ontolink.cli import options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("alignment")
@click.option("--source", metavar="FILE", required=True, help="The source graph.")
@click.option("--target", metavar="FILE", required=True, help="The target graph.")
@click.option("-o", "--output", metavar="PAGE.html", required=True, help="The page to write.")
@options.known_pairs
@options.matching
@options.server
@options.quiet
def review(alignment: str, source: str, target: str, output: str, **settings: Any) -> None:
    """Write a page for reviewing ALIGNMENT, from any tool, in a browser. It works offline.

    The pairs are rescored, with the matching options given here. The page exports decisions as SSSOM, which
    `match --known` and `train` take.
    """
    inputs = alignment, source, target, settings["known"], *settings["background"]
    check_output(local_path(output), *inputs)
    check_inputs(*inputs)
    options.start_server(settings)
    count = ontolink.write_review(alignment, source, target, output, **settings)
    logger.info("Wrote %s pairs to %s; open it in a browser", f"{count:,}", output)
