"""Reads documents as JSON Lines, PubTator or plain text, and writes linked ones as JSON Lines or TSV."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeAlias

import msgspec

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import (
    Location,
    as_text,
    choose_by_suffix,
    format_suffix,
    local_path,
    open_input,
    open_output,
    peek_start,
)
from ontolink.data.documents import Document, Mention, StoredDocument
from ontolink.formats.json_lines import decode_lines
from ontolink.formats.tables import write_rows

DocumentSource: TypeAlias = Location | Iterable[Document | dict[str, Any]]
DocumentWriter: TypeAlias = Callable[[Iterable[Document], IO[bytes]], None]

_PUBTATOR_TEXT = re.compile(r"([^|\t\n]+)\|([ta])\|(.*)")
_LINKING_FIELDS = ("entity", "entity_label", "confidence", "ranking")


def read_documents(source: DocumentSource) -> Iterator[Document]:
    """Stream the documents of a file, or check those given as objects or dictionaries."""
    documents = _read_file(local_path(source)) if isinstance(source, str | os.PathLike) else _convert(source)
    for document in documents:
        document.check()
        yield document


def holds_documents(location: Location) -> bool:
    """Tell whether a file is JSON Lines or PubTator with texts."""
    with open_input(local_path(location)) as stream:
        head = _head(stream)
    return bool(_PUBTATOR_TEXT.match(head)) or (head.startswith("{") and '"text"' in head.partition("\n")[0])


def _head(stream: io.BufferedReader) -> str:
    return peek_start(stream).decode(errors="replace")


def _convert(items: Iterable[Document | dict[str, Any]]) -> Iterator[Document]:
    for number, item in enumerate(items, 1):
        yield item if isinstance(item, Document) else _from_fields(item, f"document {number}")


def _from_fields(fields: dict[str, Any], place: str) -> StoredDocument:
    try:
        document = msgspec.convert(fields, Document)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {one_line(error)}") from error
    return StoredDocument(document.text, document.id, document.mentions, place, fields)


def _read_file(path: Path) -> Iterator[Document]:
    with open_input(path) as stream:
        head = _head(stream)
        if not head:
            raise InputError(f"{path}: the file is empty")
        if re.match(r'\{\s*"', head) or format_suffix(path) in (".jsonl", ".json", ".ndjson"):
            for place, fields in decode_lines(stream, str(path), dict[str, Any]):
                yield _from_fields(fields, place)
        elif _PUBTATOR_TEXT.match(head):
            yield from _read_pubtator(as_text(stream), str(path))
        elif "\0" in head:
            raise InputError(f"{path}: this is not UTF-8 text, JSON Lines or PubTator")
        else:
            yield StoredDocument(as_text(stream).read(), path.name, None, str(path))


def _read_pubtator(lines: Iterable[str], name: str) -> Iterator[Document]:
    document = None
    for number, line in enumerate((line.rstrip("\r\n") for line in lines), 1):
        place, columns = f"{name}, line {number}", line.split("\t")
        if found := _PUBTATOR_TEXT.match(line):
            if document and found[2] == "a" and found[1] == document.id:
                document.text += " " + found[3]
                continue
            if document:
                yield document
            document = StoredDocument(found[3], found[1], [], place)
        elif document and len(columns) >= 4 and columns[0] == document.id:
            # Rows that hold a relation have its name where the others have an offset.
            if columns[1].isdecimal() and columns[2].isdecimal():
                gold = [part.strip() for part in re.split(r"[|+,;]", "".join(columns[5:6]))]
                mention = Mention(
                    int(columns[1]), int(columns[2]), [part for part in gold if part not in ("", "-", "-1")] or None
                )
                StoredDocument(document.text, None, [mention], place).check()
                document.mentions = [*(document.mentions or ()), mention]
        elif line.strip():
            raise InputError(f"{place}: this is no title, abstract or annotation of a PubTator document")
    if document:
        yield document


def _write_json_lines(documents: Iterable[Document], stream: IO[bytes]) -> None:
    for document in documents:
        original = document.original if isinstance(document, StoredDocument) else {}
        fields = original or ({} if document.id is None else {"id": document.id}) | {"text": document.text}
        mentions = msgspec.to_builtins(document.mentions or [])
        if len(original.get("mentions") or ()) == len(mentions):
            mentions = [
                {key: value for key, value in given.items() if key not in _LINKING_FIELDS}
                | {key: linked[key] for key in _LINKING_FIELDS if key in linked}
                for given, linked in zip(original.get("mentions") or (), mentions, strict=True)
            ]
        stream.write(msgspec.json.encode(fields | {"mentions": mentions}) + b"\n")


def _write_tsv(documents: Iterable[Document], stream: IO[bytes]) -> None:
    rows = (
        (
            number if document.id is None else document.id,
            m.start,
            m.end,
            document.surface(m),
            m.entity or "",
            m.entity_label or "",
            m.confidence,
        )
        for number, document in enumerate(documents, 1)
        for m in document.mentions or ()
    )
    write_rows(chain([("document", "start", "end", "mention", "entity", "label", "confidence")], rows), stream, "\t")


_WRITERS: dict[str, DocumentWriter] = {"": _write_json_lines, ".jsonl": _write_json_lines, ".tsv": _write_tsv}


def write_documents(documents: Iterable[Document], location: Location | None = None) -> None:
    """Stream documents to a file, or to stdout. The file appears only once it is complete."""
    path = None if location is None else local_path(location)
    writer = choose_by_suffix(path, _WRITERS)
    with open_output(path) as stream:
        writer(documents, stream)
