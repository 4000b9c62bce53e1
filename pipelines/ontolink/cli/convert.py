"""`ontolink convert`."""

import logging

import click

import ontolink
from ontolink.base.files import check_inputs
from ontolink.cli import options
from ontolink.formats.alignments.alignment_outputs import check_alignment_output

logger = logging.getLogger(__name__)

metadata_option = click.option(
    "--metadata",
    metavar="FILE",
    help="SSSOM metadata in YAML: the set's license, mapping_set_id, creator_id, curie_map and so on.",
)


@click.command()
@click.argument("alignment")
@options.alignment_output
@metadata_option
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
    left, right = (
        {entity.iri: entity for entity in ontolink.read_graph(graph)} if graph else known
        for graph, known in ((source, read.source_entities), (target, read.target_entities))
    )
    ontolink.write_alignment(read.described_by(left, right), output)
