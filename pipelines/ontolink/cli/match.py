"""`ontolink match`."""

import gc
import logging
from typing import Any

import click

import ontolink
from ontolink.base.files import check_inputs
from ontolink.cli import options
from ontolink.cli.judge_options import judge_options, take_judge
from ontolink.cli.table_options import table_options
from ontolink.formats.alignments.alignment_outputs import check_alignment_output, check_report_output

logger = logging.getLogger(__name__)


@click.command()
@click.argument("source")
@click.argument("target")
@options.alignment_output
@options.known_pairs
@options.matching
@click.option("--broader", is_flag=True, help="Give each source without an equivalent its closest broader target.")
@options.metadata
@click.option("--unmatched", metavar="FILE", help="Write each source without a partner, and why, to this CSV or TSV.")
@click.option("--changes", metavar="FILE", help="Write what has changed since --known to this CSV or TSV.")
@judge_options
@options.selection
@options.server
@options.verbose
@options.quiet
@table_options("source")
@table_options("target")
def match(source: str, target: str, output: str | None, **settings: Any) -> None:
    """Find the entities of SOURCE and TARGET that are the same.

    Each is a path or a file: URL of RDF, OWL, OBO, or a term list in CSV or TSV, gzipped or not.

    \b
    Example:
      ontolink match examples/shop.ttl examples/store.rdf -o alignment.rdf
    """
    inputs = source, target, settings["known"], settings["metadata"], *settings["background"]
    if output:
        check_alignment_output(output, *inputs)
    if settings["unmatched"]:
        check_report_output(settings["unmatched"], *inputs, output, settings["changes"])
    if settings["changes"]:
        check_report_output(settings["changes"], *inputs, output)
    check_inputs(*inputs)
    take_judge(settings)
    options.start_server(settings)
    # A graph is millions of objects with no cycles, which the collector would scan over and over.
    gc.disable()
    only = options.take_selection(settings)
    alignment = ontolink.match(source, target, only=only, **settings)
    ontolink.write_alignment(alignment, output)
    logger.info("Wrote %s correspondences to %s", f"{len(alignment):,}", output or "stdout")
