"""`ontolink link`."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

import ontolink
from ontolink.base.files import Location, check_inputs, check_output, local_path
from ontolink.base.progress import progress_bar
from ontolink.cli import options
from ontolink.cli.table_options import table_options
from ontolink.linking.api import is_held_name

if TYPE_CHECKING:
    from ontolink.data.documents import Document

logger = logging.getLogger(__name__)


@click.command()
@click.argument("documents")
@click.option(
    "--kb",
    metavar="FILE",
    help="The knowledge base: an ontology, a table of terms or JSON Lines. "
    "With --server, also the name of one that the server holds.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Where to write: .csv, .tsv, and .jsonl for documents or .sssom.tsv for a column.  [default: stdout]",
)
@click.option("--column", metavar="HEADING", help="DOCUMENTS is a table; link each cell of this column as one term.")
@click.option("--sheet", metavar="NAME", help="The sheet that has the column, if several do.")
@click.option(
    "--split", metavar="CHARACTERS", default="", help="Cut cells that list several terms at these, as in ';'."
)
@click.option("--known", metavar="FILE", help="Annotated documents, or a table of earlier answers. No training needed.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="T",
    help="Below this confidence, give the entity only as a best guess.  [default: 0.05; 0.2 in unmarked text]",
)
@click.option(
    "--runners-up", default=0, type=click.IntRange(0, 30), metavar="N", help="Also list the N next best candidates."
)
@click.option("--model", metavar="DIR", help="A folder written by `ontolink train linker`.")
@options.name_model
@options.selection
@options.server
@click.option("--ray", metavar="ADDRESS", help="Spread the work over this running Ray cluster, or auto.")
@options.quiet
@table_options("kb")
def link(
    documents: str,
    kb: Location | None,
    output: str | None,
    column: str | None,
    sheet: str | None,
    split: str,
    **settings: Any,
) -> None:
    """Link the mentions in DOCUMENTS, or the terms in a column of a table, to a knowledge base.

    DOCUMENTS is plain text, JSON Lines, PubTator or BioC. Where no mentions are marked, the knowledge base's names
    are looked for in the text. With --column it is CSV, TSV or a workbook, and the output is the same table with each
    row's entity, its label and the probability that it is right.

    \b
    Examples:
      ontolink link examples/trips.csv --column destination --kb examples/places.jsonl -o mapped.csv
      ontolink link examples/notes.txt --kb examples/places.jsonl -o links.tsv
    """
    if kb is None and not settings["server"]:
        raise click.UsageError("give a knowledge base with --kb, or a --server that holds one")
    if column is None and (sheet or split):
        raise click.UsageError("--sheet and --split need --column")
    kb_file = None if settings["server"] and is_held_name(kb) else kb
    if output:
        check_output(local_path(output), documents, kb_file, settings["known"])
    check_inputs(documents, kb_file, settings["known"])
    options.start_server(settings, "names", "first-pass")
    settings["only"] = options.take_selection(settings)
    if column is not None:
        _link_column(documents, column, sheet, split, kb, output, settings)
        return
    counts: Counter[str] = Counter()
    linked = _counted(ontolink.link(local_path(documents), kb, **settings), counts)
    ontolink.write_documents(linked, output, runners_up=settings["runners_up"])
    logger.info("Linked %(linked)s of %(mentions)s mentions in %(documents)s documents", counts)
    if not counts["mentions"]:
        logger.warning("No mentions were marked, and no name of %s was found in the text.", kb or "the knowledge base")


def _link_column(
    source: str,
    column: str,
    sheet: str | None,
    split: str,
    kb: Location | None,
    output: str | None,
    settings: dict[str, Any],
) -> None:
    from ontolink.formats.term_tables import open_terms, output_format, read_known, write_linked_table

    output_format(local_path(output) if output else None)  # A wrong extension is reported before the work.
    table, cells = open_terms(source, column, sheet)
    if settings["known"]:
        settings["known"] = list(read_known(settings["known"], column))
    links = ontolink.link_terms(cells, kb, split=split, **settings)
    write_linked_table(table, links, output, settings["runners_up"])
    distinct = {link.term: link for link in links if link.term}.values()
    logger.info(
        "Linked %s of %s distinct terms in %s rows; %s only to something broader, %s with a confidence below 0.5",
        len(found := [link for link in distinct if link.entity]),
        len(distinct),
        len(cells),
        sum(link.relation == "broader" for link in found),
        sum((link.confidence or 0) < 0.5 for link in found),
    )


def _counted(documents: Iterable["Document"], counts: Counter[str]) -> Iterator["Document"]:
    counts.update(documents=0, mentions=0, linked=0)
    with progress_bar("Linking", None, " mentions") as bar:
        for document in documents:
            mentions = document.mentions or []
            counts.update(documents=1, mentions=len(mentions), linked=sum(m.entity is not None for m in mentions))
            bar.update(len(mentions))
            yield document
