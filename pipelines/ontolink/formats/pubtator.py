"""Reads PubTator: each document is a title line, an abstract line, and a row per annotation."""

import logging
import re
from collections.abc import Iterable, Iterator

from ontolink.base.errors import InputError
from ontolink.data.documents import Document, Identifier, Mention, StoredDocument

logger = logging.getLogger(__name__)

_TEXT_LINE = re.compile(r"([^|\t\n]+)\|([ta])\|(.*)")
# tmVar writes one variant as fields between bars, such as p|SUB|V|600|E or c|DEL|993+1_993+2|.
_VARIANT = re.compile(r"(?:tmVar:)?[a-z]?\|(?:SUB|DEL|INS|INDEL|DUP|FS|Allele)\|", re.IGNORECASE)
_NO_ID = ("", "-", "-1", "None")


def is_pubtator(head: str) -> bool:
    """Tell whether a file begins with a PubTator title."""
    return bool(_TEXT_LINE.match(head))


def annotated_ids(field: str) -> list[Identifier] | None:
    """Split the ids of one annotation, as PubTator and BioC list them. Return None if there is none."""
    ids: list[Identifier] = []
    for item in map(str.strip, re.split(r"[,;]", field)):
        is_variant = _VARIANT.match(item) or item.startswith("HGVS:")
        ids += [item] if is_variant else [part.strip() for part in re.split(r"[|+]", item)]
    return [one for one in ids if one not in _NO_ID] or None


def read_pubtator(lines: Iterable[str], name: str) -> Iterator[Document]:
    """Stream the documents. Rows that mark no span, such as relations, are skipped and counted."""
    document, skipped = None, 0
    for number, line in enumerate((line.rstrip("\r\n") for line in lines), 1):
        place, columns = f"{name}, line {number}", line.split("\t")
        if found := _TEXT_LINE.match(line):
            if document and found[2] == "a" and found[1] == document.id:
                document.text += " " + found[3]
                continue
            if document:
                yield document
            document = StoredDocument(found[3], found[1], None, place)
        elif document and columns[0] == document.id:
            if len(columns) >= 3 and columns[1].isdecimal() and columns[2].isdecimal():
                stated, _, ids = [*columns[3:], "", "", ""][:3]
                mention = Mention(int(columns[1]), int(columns[2]), annotated_ids(ids), text=stated or None)
                StoredDocument(document.text, None, [mention], place).check()
                document.mentions = document.mentions or []
                document.mentions.append(mention)
            else:
                skipped += 1
        elif line.strip():
            raise InputError(f"{place}: this is no title, abstract or annotation of the PubTator document above it")
    if document:
        yield document
    if skipped:
        logger.info("%s: skipped %s rows that mark no span, such as relations and notes", name, skipped)
