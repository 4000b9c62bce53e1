"""`ontolink convert`."""

import click

import ontolink
from ontolink.base.files import check_inputs
from ontolink.cli import options
from ontolink.formats.alignments.alignment_outputs import check_alignment_output


@click.command()
@click.argument("alignment")
@options.alignment_output
@click.option("--source", metavar="FILE", help="The source graph, for labels and kinds.")
@click.option("--target", metavar="FILE", help="The target graph, for labels and kinds.")
def convert(alignment: str, output: str | None, source: str | None, target: str | None) -> None:
    """Write ALIGNMENT (Alignment XML, SSSOM, CSV or JSON) in another format."""
    if output:
        check_alignment_output(output, alignment, source, target)
    check_inputs(alignment, source, target)
    read = ontolink.read_alignment(alignment)
    left, right = (
        {entity.iri: entity for entity in ontolink.read_graph(graph)} if graph else known
        for graph, known in ((source, read.source_entities), (target, read.target_entities))
    )
    ontolink.write_alignment(read.described_by(left, right), output)
