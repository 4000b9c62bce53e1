"""`ontolink link`."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

import ontolink
from ontolink.base.files import check_inputs, check_output, local_path
from ontolink.base.progress import progress_bar
from ontolink.cli import options

if TYPE_CHECKING:
    from ontolink.data.documents import Document

logger = logging.getLogger(__name__)


@click.command()
@click.argument("documents")
@click.option(
    "--kb", metavar="FILE", required=True, help="The knowledge base: any ontology, or JSON Lines of entities."
)
@click.option("-o", "--output", metavar="FILE", help="Where to write: .jsonl or .tsv.  [default: stdout]")
@click.option("--known", metavar="DOCUMENTS", help="Annotated documents, for their aliases and counts.")
@click.option(
    "--runners-up",
    default=0,
    type=click.IntRange(0, 30),
    metavar="N",
    help="Rank N more candidates, with each part's score.",
)
@click.option("--model", metavar="DIR", help="A folder written by `ontolink train linker`.")
@options.selection
@options.server
@click.option("--ray", metavar="ADDRESS", help="Spread the work over this running Ray cluster, or auto.")
@options.quiet
def link(documents: str, kb: str, output: str | None, **settings: Any) -> None:
    """Link the mentions in DOCUMENTS to a knowledge base.

    DOCUMENTS is JSON Lines, PubTator or plain text. Where no mentions are marked, the knowledge base's names are
    looked for in the text.

    \b
    Example:
      ontolink link examples/notes.txt --kb examples/places.jsonl -o links.tsv
    """
    if output:
        check_output(local_path(output), documents, kb, settings["known"])
    check_inputs(documents, kb, settings["known"])
    options.start_server(settings, "linking")
    counts: Counter[str] = Counter()
    only = options.take_selection(settings)
    ontolink.write_documents(_counted(ontolink.link(documents, kb, only=only, **settings), counts), output)
    logger.info("Linked %(linked)s of %(mentions)s mentions in %(documents)s documents", counts)
    if not counts["mentions"]:
        logger.warning("No mentions were marked, and no name of %s occurs in the text.", kb)


def _counted(documents: Iterable["Document"], counts: Counter[str]) -> Iterator["Document"]:
    with progress_bar("Linking", None, " mentions") as bar:
        for document in documents:
            mentions = document.mentions or []
            counts.update(documents=1, mentions=len(mentions), linked=sum(m.entity is not None for m in mentions))
            bar.update(len(mentions))
            yield document
