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
@click.option("--threshold", type=click.FloatRange(0, 1), metavar="T", help="The lowest confidence to keep.")
@click.option("--model", metavar="DIR", help="Another sentence encoder: a Hugging Face name or a folder.")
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
    from ontolink.files import check_output, local_path
    from ontolink.formats.alignments import alignment_writer

    if output:
        check_output(local_path(output), source, target)
        alignment_writer(local_path(output))
    alignment = ontolink.match(source, target, **settings)
    ontolink.write_alignment(alignment, output)
    logger.info("Wrote %s correspondences to %s", f"{len(alignment):,}", output or "stdout")
