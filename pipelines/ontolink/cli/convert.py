"""`ontolink convert`."""

import click

import ontolink
from ontolink.base.files import check_inputs
from ontolink.cli import options
from ontolink.formats.alignments.alignment_outputs import check_alignment_output


@click.command()
@click.argument("alignment")
@options.alignment_output
@options.metadata
@click.option("--source", metavar="FILE", help="The source graph, for labels and kinds.")
@click.option("--target", metavar="FILE", help="The target graph, for labels and kinds.")
@options.quiet
def convert(alignment: str, output: str | None, metadata: str | None, source: str | None, target: str | None) -> None:
    """Write ALIGNMENT (Alignment XML, SSSOM, JSON, CSV or a workbook) in another format.

    Every row, column and piece of metadata is kept. A warning names whatever the new format cannot hold.
    """
    if output:
        check_alignment_output(output, alignment, metadata, source, target)
    check_inputs(alignment, metadata, source, target)
    read = ontolink.read_alignment(alignment, metadata=metadata)
    if source or target:
        from ontolink.formats.alignments.identifiers import with_entities_of

        read = with_entities_of(read, *(ontolink.read_graph(graph) if graph else None for graph in (source, target)))
    ontolink.write_alignment(read, output)
