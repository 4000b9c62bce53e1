"""Reads BioC, in XML or JSON. A document's passages are joined at their own offsets."""

from collections.abc import Iterator
from typing import IO, Any

import msgspec
from lxml import etree

from ontolink.base.errors import InputError, one_line
from ontolink.data.documents import Document, Identifier, Mention, StoredDocument, reads_alike
from ontolink.formats.pubtator import annotated_ids
from ontolink.formats.xml_parsing import parse_in_parts

# BioC leaves the names of an annotation's fields to each corpus. These are the usual ones for its entity.
_ID_FIELDS = ("identifier", "id", "concept_id", "cui", "mesh", "omim", "ncbi gene", "ncbi_gene", "ncbi_taxonomy")
_MAX_GAP_CHARACTERS = 10_000_000


class _Location(msgspec.Struct):
    offset: int
    length: int


class _Annotation(msgspec.Struct):
    locations: list[_Location] = []
    text: str | None = None
    infons: dict[str, Any] = {}


class _Passage(msgspec.Struct):
    """A passage, or one of its sentences."""

    offset: int
    text: str | None = None
    annotations: list[_Annotation] = []
    sentences: list["_Passage"] = []


class _Document(msgspec.Struct):
    passages: list[_Passage]
    id: Identifier | None = None
    annotations: list[_Annotation] = []


def read_bioc_xml(stream: IO[bytes], name: str) -> Iterator[Document]:
    """Stream the documents of a BioC collection. Any other XML is refused."""
    for part in parse_in_parts(stream, name, "collection"):
        if part.tag != "collection":
            raise InputError(
                f"{name}: this is XML with the root <{etree.QName(part).localname}>, and the only XML that is read "
                "is BioC; save its text as plain text or JSON Lines"
            )
        for element in part.iterchildren("document"):
            fields = _xml_fields(element) | {"id": element.findtext("id")}
            yield _converted(fields, f"{name}, document {fields['id']}")


def _xml_fields(element: etree._Element) -> dict[str, Any]:
    """Give an element the shape that it has in BioC's JSON."""
    return {
        "offset": element.findtext("offset", "").strip(),
        "text": element.findtext("text"),
        "infons": {infon.get("key", ""): infon.text for infon in element.iterchildren("infon")},
        "locations": [dict(location.attrib) for location in element.iterchildren("location")],
    } | {f"{tag}s": list(map(_xml_fields, element.iterchildren(tag))) for tag in ("passage", "sentence", "annotation")}


def bioc_json_documents(content: Any, place: str) -> Iterator[Document]:
    """Yield the documents of decoded JSON: one document, a collection, or a list of either."""
    if isinstance(content, dict) and "passages" in content:
        yield _converted(content, f"{place}, document {content.get('id')}")
        return
    members = content.get("documents", content.get("PubTator3")) if isinstance(content, dict) else content
    if not isinstance(members, list):
        raise InputError(f"{place}: this is not BioC: an entry has neither documents nor passages")
    for member in members:
        yield from bioc_json_documents(member, place)


def _converted(fields: dict[str, Any], place: str) -> Document:
    try:
        document = msgspec.convert(fields, _Document, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: this is not valid BioC: {one_line(error)}") from error
    text = ""
    pieces: list[tuple[_Passage, int]] = []
    annotations = [(annotation, pieces) for annotation in document.annotations]
    for passage in document.passages:
        first = len(pieces)
        for piece in [passage] if passage.text else passage.sentences:
            if piece.offset - len(text) > _MAX_GAP_CHARACTERS:
                raise InputError(f"{place}: the offset {piece.offset} lies far beyond the text before it")
            # A line break keeps passages apart where their offsets overlap, as when each begins at 0.
            text = text.ljust(piece.offset, "\n") if piece.offset >= len(text) else text + "\n"
            pieces.append((piece, len(text)))
            text += piece.text or ""
        own = pieces[first:]
        annotations += [(one, own) for holder in (passage, *passage.sentences) for one in holder.annotations]
    mentions = [_mention(annotation, around) for annotation, around in annotations if annotation.locations and around]
    return StoredDocument(text, document.id, mentions or None, place)


def _mention(annotation: _Annotation, pieces: list[tuple[_Passage, int]]) -> Mention:
    """Place an annotation among passages, each given with its start in the joined text. Gaps in it are spanned."""
    first = min(location.offset for location in annotation.locations)
    last = max(location.offset + location.length for location in annotation.locations)
    piece, shift = next((pair for pair in reversed(pieces) if pair[0].offset <= first), pieces[0])
    text, start, end = piece.text or "", first - piece.offset, last - piece.offset
    stated = annotation.text or None if len(annotation.locations) == 1 else None
    if stated and not reads_alike(stated, text[start:end]):
        # BioC's definition counts UTF-8 bytes, but many of its tools count characters.
        in_bytes = [len(text.encode()[:offset].decode(errors="ignore")) for offset in (start, end)]
        if reads_alike(stated, text[slice(*in_bytes)]):
            start, end = in_bytes
    infons = {key.casefold(): str(value) for key, value in annotation.infons.items() if value is not None}
    ids = next((infons[field] for field in _ID_FIELDS if field in infons), "")
    return Mention(shift + start, shift + end, annotated_ids(ids), text=stated)
