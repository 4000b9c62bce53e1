"""Reads documents in every supported format, and writes linked ones as JSON Lines or as a table."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

import msgspec

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import (
    Location,
    as_text,
    choose_by_suffix,
    decode_text,
    format_suffix,
    local_path,
    open_input,
    open_output,
    peek_start,
)
from ontolink.data.documents import Document, StoredDocument
from ontolink.formats.bioc import bioc_json_documents, read_bioc_xml
from ontolink.formats.json_lines import decode_lines
from ontolink.formats.link_columns import link_cells, link_headings
from ontolink.formats.pubtator import is_pubtator, read_pubtator
from ontolink.formats.tables import open_table, write_rows
from ontolink.formats.workbooks import may_be_workbook

DocumentSource: TypeAlias = Location | Iterable[Document | dict[str, Any] | str]
DocumentWriter: TypeAlias = Callable[[Iterable[Document], IO[bytes]], None]

_LINKING_FIELDS = ("entity", "entity_label", "confidence", "relation", "best_guess", "best_guess_label", "ranking")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TEXT_COLUMNS = {"text": ("text",), "id": ("id", "document", "document id", "doc id", "pmid")}
_XML = re.compile(r"<\?xml|<!--|<!DOCTYPE\s+collection|<collection\b|<([\w:.-]+)[^<>]*>\s*<")
_UNREAD_FORMATS = {
    "PDF": re.compile(r"%PDF-"),
    "RTF": re.compile(r"\{\\rtf"),
    "HTML": re.compile(r"(?i)<!DOCTYPE\s+html|<(?:html|head|body|p|div|h1)[\s>]"),
    "brat's annotation format": re.compile(r"T\d+\t\S+ \d+ \d+"),
    "CoNLL-U": re.compile(r"(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\r?\n"),
    "CoNLL": re.compile(r"-DOCSTART-|(?:(?:\S+[ \t]){1,4}(?:O|[BIES](?:-\S+)?)(?:\r?\n|$)\s*){3}"),
}
_SNIFFED_CHARACTERS = 20_000


def read_documents(source: DocumentSource) -> Iterator[Document]:
    """Stream the documents of a file, or check those given as `Document` objects, dictionaries or texts."""
    documents = _read_file(local_path(source)) if isinstance(source, str | os.PathLike) else _convert(source)
    for document in documents:
        document.check()
        yield document


def holds_documents(location: Location) -> bool:
    """Tell whether a file is JSON Lines with texts, PubTator or BioC."""
    with open_input(local_path(location)) as stream:
        head = _head(stream)
    is_json = head.startswith(("{", "[")) and ('"text"' in head.partition("\n")[0] or '"passages"' in head)
    return is_pubtator(head) or is_json or bool(re.search(r"<collection>.*<passage>", head, re.DOTALL))


def is_table(location: Location) -> bool:
    """Tell whether a file is a table, by its extension or its shape."""
    with open_input(path := local_path(location)) as stream:
        head = _head(stream)
        return not (is_pubtator(head) or head.startswith(("{", "<"))) and (
            format_suffix(path) in _TABLE_SUFFIXES or may_be_workbook(peek_start(stream)) or _has_columns(head)
        )


def _has_columns(text: str) -> bool:
    """Tell whether the first lines split into equally many cells. In prose, a space follows each comma."""
    lines = [line for line in text[:_SNIFFED_CHARACTERS].splitlines()[:20] if line.strip()]
    for separator in "\t,;|":
        if len(lines) > 1 and re.search(rf"\S{re.escape(separator)}[^\s\d]", lines[0]):
            widths = [len(cells) for cells in csv.reader(lines, delimiter=separator)]
            if widths[0] > 1 and widths.count(widths[0]) > max(0.8 * len(widths), 1):
                return True
    return False


def _head(stream: io.BufferedReader) -> str:
    return peek_start(stream)[:_SNIFFED_CHARACTERS].decode(errors="replace")


def _convert(items: Iterable[Document | dict[str, Any] | str]) -> Iterator[Document]:
    for number, item in enumerate(items, 1):
        if isinstance(item, Document):
            yield item
        else:
            yield _from_fields({"text": item} if isinstance(item, str) else item, f"document {number}")


def _from_fields(fields: Any, place: str) -> StoredDocument:
    try:
        document = msgspec.convert(fields, Document)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{place}: {one_line(error)}") from error
    return StoredDocument(document.text, document.id, document.mentions, place, fields)


def _read_file(path: Path) -> Iterator[Document]:
    name, suffix = str(path), format_suffix(path)
    with open_input(path) as stream:
        if not (head := _head(stream)):
            raise InputError(f"{name}: the file is empty")
        _refuse_unread_formats(head, name)
        if re.match(r'(?:\[\s*)?\{\s*"', head) or suffix in (".jsonl", ".json", ".ndjson"):
            yield from _read_json(stream, name, head)
        elif _XML.match(head) or suffix in (".xml", ".bioc", ".nxml"):
            yield from read_bioc_xml(stream, name)
        elif is_pubtator(head):
            yield from read_pubtator(as_text(stream), name)
        elif suffix in _TABLE_SUFFIXES or may_be_workbook(peek_start(stream)):
            yield from _read_text_column(stream, name)
        else:
            content = stream.read()
            text = decode_text(content, name).text
            _refuse_unread_formats(text[:_SNIFFED_CHARACTERS], name)
            if is_pubtator(text):
                yield from read_pubtator(io.StringIO(text), name)
            elif _has_columns(text):
                yield from _read_text_column(io.BytesIO(content), name)
            else:
                yield StoredDocument(text, path.name, None, name)


def _refuse_unread_formats(head: str, name: str) -> None:
    """These are text files too, but taken for prose their markup would be linked, and the offsets would be useless."""
    for format_name, beginning in _UNREAD_FORMATS.items():
        if beginning.match(head):
            raise InputError(
                f"{name}: this is {format_name}, which ontolink does not read; "
                "convert it to plain text, JSON Lines, PubTator or BioC"
            )


def _read_json(stream: IO[bytes], name: str, head: str) -> Iterator[Document]:
    """Read JSON Lines, or else one JSON value that takes the whole file."""
    records: Iterable[tuple[str, Any]] = decode_lines(stream, name, dict[str, Any])
    if re.match(r"\[|\{\s*\n", head):
        try:
            content = msgspec.json.decode(as_text(stream).read())
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{name}: {one_line(error)}") from error
        listed = content if isinstance(content, list) else [content]
        records = ((f"{name}, entry {number}", fields) for number, fields in enumerate(listed, 1))
    for place, fields in records:
        if isinstance(fields, dict) and "text" not in fields and fields.keys() & {"documents", "passages", "PubTator3"}:
            yield from bioc_json_documents(fields, place)
        else:
            yield _from_fields(fields, place)


def _read_text_column(stream: IO[bytes], name: str) -> Iterator[Document]:
    advice = "; this is a table, so name the column of terms to link with --column"
    table = open_table(stream, name, _TEXT_COLUMNS, ["text"], advice=advice)
    for row in table.rows():
        fields = table.fields(row)
        yield StoredDocument(row.cells[table.places["text"]], fields["id"] or row.number, None, table.place(row))


def document_fields(document: Document) -> dict[str, Any]:
    """Return a document as JSON's types, with the fields of its input that ontolink does not know."""
    original = document.original if isinstance(document, StoredDocument) else {}
    fields = original or ({} if document.id is None else {"id": document.id}) | {"text": document.text}
    if document.mentions is None:
        return fields
    mentions = msgspec.to_builtins(document.mentions)
    if len(original.get("mentions") or ()) == len(mentions):
        mentions = [
            {key: value for key, value in given.items() if key not in _LINKING_FIELDS}
            | {key: linked[key] for key in _LINKING_FIELDS if key in linked}
            for given, linked in zip(original.get("mentions") or (), mentions, strict=True)
        ]
    return fields | {"mentions": mentions}


def _write_json_lines(documents: Iterable[Document], stream: IO[bytes]) -> None:
    for document in documents:
        stream.write(msgspec.json.encode(document_fields(document)) + b"\n")


def _mention_rows(documents: Iterable[Document], runners_up: int) -> Iterator[list[object]]:
    yield ["document", "start", "end", "mention", "entity", "label", *link_headings(runners_up)[2:]]
    for number, document in enumerate(documents, 1):
        for mention in document.mentions or ():
            span = [number if document.id is None else document.id, mention.start, mention.end]
            yield [*span, document.surface(mention), *link_cells(mention, runners_up)]


def _write_table(separator: str, runners_up: int, documents: Iterable[Document], stream: IO[bytes]) -> None:
    write_rows(_mention_rows(documents, runners_up), stream, separator)


def write_documents(documents: Iterable[Document], location: Location | None = None, *, runners_up: int = 0) -> None:
    """Stream documents to a .jsonl, .tsv or .csv file, or to stdout. The file appears only once it is complete.

    A table has a row per mention, and columns for `runners_up` further candidates.
    """
    path = None if location is None else local_path(location)
    writers: dict[str, DocumentWriter] = {
        "": _write_json_lines,
        ".jsonl": _write_json_lines,
        ".tsv": partial(_write_table, "\t", runners_up),
        ".csv": partial(_write_table, ",", runners_up),
    }
    writer = choose_by_suffix(path, writers)
    with open_output(path) as stream:
        writer(documents, stream)
