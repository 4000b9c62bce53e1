"""`ontolink match`."""

import logging
from typing import Any

import click

from ontolink.cli import options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("-o", "--output", metavar="FILE", help="Where to write; .rdf is Alignment XML.  [default: stdout]")
@click.option("--known", metavar="ALIGNMENT", help="Accepted pairs are kept and vote; rejected ones never return.")
@options.matching
@options.server
@options.quiet
def match(source: str, target: str, output: str | None, **settings: Any) -> None:
    """Find the entities of SOURCE and TARGET that are the same.

    Each is a path or a file: URL of RDF/XML, Turtle, N-Triples, JSON-LD or OBO, gzipped or not.

    \b
    Example:
      ontolink match examples/shop.ttl examples/store.rdf -o alignment.rdf
    """
    import ontolink
    from ontolink.formats.alignments import check_alignment_output

    if output:
        check_alignment_output(output, source, target, settings["known"], *settings["background"])
    alignment = ontolink.match(source, target, **settings)
    ontolink.write_alignment(alignment, output)
    logger.info("Wrote %s correspondences to %s", f"{len(alignment):,}", output or "stdout")
