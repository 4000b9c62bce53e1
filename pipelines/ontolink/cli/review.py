"""`ontolink review`."""

import gc
import logging
from typing import Any

import click

import ontolink
from ontolink.base.files import check_inputs, check_output, local_path
from ontolink.cli import options
from ontolink.cli.table_options import table_options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("alignment")
@click.option("--source", metavar="FILE", required=True, help="The source graph.")
@click.option("--target", metavar="FILE", required=True, help="The target graph.")
@click.option("--decisions", metavar="FILE.tsv", help="Serve the page, and keep every decision in this SSSOM file.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Where to serve.  [default: a free port]")
@click.option("--no-browser", is_flag=True, help="Print the page's address, but do not open it.")
@click.option("-o", "--output", metavar="PAGE.html", help="Write a page that works offline, instead of serving one.")
@options.known_pairs
@options.matching
@options.selection
@options.server
@options.quiet
@table_options("source")
@table_options("target")
def review(
    alignment: str,
    source: str,
    target: str,
    decisions: str | None,
    port: int | None,
    no_browser: bool,
    output: str | None,
    **settings: Any,
) -> None:
    """Review ALIGNMENT, from any tool, in a browser.

    With --decisions, the page is served until you press Ctrl-C; run the same command to go on later. `match --known`
    and `train` take that file. The pairs are scored with the matching options given here.

    \b
    Example:
      ontolink review alignment.rdf --source examples/shop.ttl --target examples/store.rdf \\
        --decisions decisions.sssom.tsv
    """
    if bool(decisions) == bool(output):
        raise click.UsageError("give either --decisions FILE.tsv, to serve the page, or -o PAGE.html, to write it")
    if output and port is not None:
        raise click.UsageError("--port goes with --decisions")
    written = str(output or decisions)
    inputs = alignment, source, target, settings["known"], *settings["background"]
    check_output(local_path(written), *inputs)
    check_inputs(*inputs)
    options.start_server(settings)
    # A graph is millions of objects with no cycles, which the collector would scan over and over.
    gc.disable()
    settings["only"] = options.take_selection(settings)
    if output:
        count = ontolink.write_review(alignment, source, target, output, **settings)
        logger.info("Wrote %s pairs to %s; open it in a browser", f"{count:,}", output)
        return

    def announce(address: str) -> None:
        gc.freeze()
        gc.enable()
        click.echo(address)
        logger.info("Each decision is saved in %s. Press Ctrl-C to stop.", decisions)

    ontolink.serve_review(
        alignment, source, target, written, port=port or 0, open_browser=not no_browser, on_ready=announce, **settings
    )
