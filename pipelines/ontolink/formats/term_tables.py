"""Reads a table with a column of terms, writes it back with their links, and reads tables of earlier answers."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

from ontolink import __version__
from ontolink.base.files import Location, choose_by_suffix, local_path, open_input, open_output
from ontolink.data.alignment import Alignment, Correspondence
from ontolink.data.documents import Document, Mention
from ontolink.data.records import BROADER, EQUIVALENT, NO_TERM, PREDICATES, relation_of, relation_of_predicate
from ontolink.data.terms import TermLink, term_text
from ontolink.formats.document_files import DocumentSource, is_table, read_documents
from ontolink.formats.link_columns import link_cells, link_headings
from ontolink.formats.tables import Table, from_cell, heading_key, open_table, write_rows

logger = logging.getLogger(__name__)

KnownSource: TypeAlias = DocumentSource | Mapping[str, str]
"""Annotated documents, a table of earlier answers, or a dictionary from terms to ids."""

LIST_SEPARATOR = "|"
"""It joins the answers of a cell that lists several terms."""

_ANSWER_COLUMNS = {
    "entity": ("entity", "object_id", "gold", "id", "iri", "curie", "code"),
    "relation": ("relation", "predicate_id"),
    "denied": ("predicate_modifier",),
}
_TERM_HEADINGS = ("term", "mention", "subject_label", "text", "name", "label")
_NUMBER = re.compile(r"[-+]\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")


def open_terms(location: Location, column: str, sheet: str | None = None) -> tuple[Table, list[str]]:
    """Return a table, and its column's cell in every row."""
    with open_input(path := local_path(location)) as stream:
        table = open_table(stream, str(path), {"term": (column,)}, ["term"], sheet=sheet)
    return table, [table.fields(row)["term"] for row in table.rows(keep_empty=True)]


def output_format(path: Path | None) -> str:
    """Return the separator of the table that a file name asks for, or "sssom"."""
    if path and path.name.lower().removesuffix(".gz").endswith((".sssom.tsv", ".sssom.json")):
        return "sssom"
    return choose_by_suffix(path, {"": ",", ".csv": ",", ".tsv": "\t"})


def write_linked_table(table: Table, links: Sequence[TermLink], location: Location | None, runners_up: int = 0) -> None:
    """Write a table's own rows with their links added, or the distinct terms as SSSOM, by the file's extension."""
    path = None if location is None else local_path(location)
    if (separator := output_format(path)) == "sssom":
        from ontolink.formats.alignments.alignment_files import write_alignment

        write_alignment(_as_alignment(links), path)
        return
    with open_output(path) as stream:
        write_rows(_linked_rows(table, links, runners_up), stream, separator)


def _linked_rows(table: Table, links: Sequence[TermLink], runners_up: int) -> Iterator[list[object]]:
    added = link_headings(runners_up)
    yield [*_own_headings(table.headings, added), *added]
    by_row = groupby(links, key=lambda link: link.row)
    for row, (_, own) in zip(table.rows(keep_empty=True), by_row, strict=True):
        answers = [link_cells(link, runners_up) for link in own]
        joined = (LIST_SEPARATOR.join(map(str, cells)) if any(cells) else "" for cells in zip(*answers, strict=True))
        yield [*map(_own_cell, row.cells), *(answers[0] if len(answers) == 1 else joined)]


def _own_headings(headings: list[str], added: list[str]) -> list[str]:
    """Rename the table's own columns that the added ones would be confused with, as when it is an earlier output."""
    renamed, taken = [], {*headings, *added}
    for heading in headings:
        if heading in added:
            old = heading
            while heading in taken:
                heading = f"input_{heading}"
            taken.add(heading)
            logger.info("The table's own column %s is written as %s", old, heading)
        renamed.append(heading)
    return renamed


class _Number:
    """A number with a sign, as the table had it. It needs no guard against being taken for a formula."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def _own_cell(cell: str) -> object:
    return _Number(cell) if _NUMBER.fullmatch(cell) else cell


def _as_alignment(links: Iterable[TermLink]) -> Alignment:
    """A term has no id, so its text stands in for one."""
    cells = []
    for link in {link.term: link for link in links if link.term}.values():
        record = {
            "subject_label": link.term,
            "predicate_id": PREDICATES[BROADER if link.entity and link.relation == "broader" else EQUIVALENT],
            "mapping_justification": "semapv:CompositeMatching",
            "mapping_tool": "ontolink",
            "mapping_tool_version": __version__,
        }
        if link.entity:
            record |= {"object_label": link.entity_label or "", "confidence": str(link.confidence)}
        else:
            record["object_id"] = NO_TERM
        notes = [f"runner-up {other.id} ({other.label}) at {other.confidence}" for other in link.runners_up]
        if link.best_guess:
            notes.insert(0, f"best guess {link.best_guess} ({link.best_guess_label}) at {link.confidence}")
        record = {column: cell for column, cell in (record | {"comment": "; ".join(notes)}).items() if cell}
        subject, confidence = f"term:{quote(link.term, safe='')}", float(record.get("confidence", 1))
        cells.append(Correspondence(subject, link.entity or "", confidence, relation_of(record), records=(record,)))
    return Alignment(cells)


def read_known(source: KnownSource, column: str | None = None) -> Iterator[Document]:
    """Yield annotated documents as they are, and each earlier answer as a document of one term.

    In a table, the terms are under `column` or a usual heading, or else in the first column.
    """
    if isinstance(source, Mapping):
        answers = ((term_text(term), term_text(entity)) for term, entity in source.items())
        yield from read_documents(_answer(term, [entity], "") for term, entity in answers if term and entity)
    elif isinstance(source, str | os.PathLike) and is_table(source):
        yield from _read_answers(local_path(source), column)
    else:
        yield from read_documents(source)


def _read_answers(path: Path, column: str | None) -> Iterator[Document]:
    term_headings = (column, *_TERM_HEADINGS) if column else _TERM_HEADINGS
    entity_headings = [name for name in _ANSWER_COLUMNS["entity"] if heading_key(name) != heading_key(column or "")]
    columns = _ANSWER_COLUMNS | {"term": term_headings, "entity": entity_headings}
    with open_input(path) as stream:
        table = open_table(stream, str(path), columns, ["entity"], advice="; a known table has terms and their entity")
    place = table.places.get("term", int(table.places["entity"] == 0))
    for row in table.rows():
        fields, term = table.fields(row), from_cell("".join(row.cells[place : place + 1]))
        relation = fields["relation"].casefold()
        if ":" in relation:
            relation = {EQUIVALENT: "exact", BROADER: "broader"}.get(relation_of_predicate(relation), "other")
        # A row with several entities belongs to a cell that was split, and does not say which term is which.
        is_answer = fields["entity"] not in ("", NO_TERM) and LIST_SEPARATOR not in fields["entity"]
        if term and is_answer and relation != "other" and not fields["denied"]:
            yield _answer(term, [fields["entity"]], relation)


def _answer(term: str, ids: list[str | int], relation: str) -> Document:
    mention = Mention(0, len(term), ids, relation="broader" if relation.startswith("broad") else "exact")
    return Document(term, mentions=[mention])
