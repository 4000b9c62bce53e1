"""The Alignment format, in the one layout that MELT's SAX reader accepts. It is not general RDF."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any
from xml.sax.saxutils import escape

import msgspec
from lxml import etree

from ontolink.base.errors import InputError, OutputError, one_line
from ontolink.base.text import split_iri
from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, RELATIONS, Alignment, Correspondence
from ontolink.data.records import relation_of_predicate, stated_confidence
from ontolink.data.vocabulary import RDF, XSD
from ontolink.formats.alignments.row_reading import MELT_NO_PARTNER, checked_record
from ontolink.formats.alignments.sssom_metadata import as_mapping_set
from ontolink.formats.alignments.sssom_rows import current_records
from ontolink.formats.alignments.standard_prefixes import SSSOM
from ontolink.formats.xml_parsing import parse_in_parts

ALIGNMENT = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment"
MELT = "http://melt.dws.uni-mannheim.de/configuration#"

_CONFIDENCE_SUFFIX = "_confidence"
_METADATA = f"{SSSOM}metadata"
"""The extension that holds a mapping set's header, as JSON."""
_HAS_NO_CONFIDENCE = f"{SSSOM}has_no_confidence"
"""The extension of a cell whose measure is 1 only because the format asks for one."""
_ESCAPED_IN_COLUMN = re.compile(r"_x([0-9A-F]{1,5})_")
_ESCAPE_IN_COLUMN = re.compile(r"^[^A-Za-z_]|[^\w-]|_(?=x[0-9A-F])", re.ASCII)
_RELATIONS = RELATIONS | {
    f"fr.inrialpes.exmo.align.impl.rel.{java_class}relation": symbol
    for java_class, symbol in {
        "equiv": "=",
        "incompat": "%",
        "subsume": ">",
        "subsumed": "<",
        "instanceof": "InstanceOf",
        "hasinstance": "HasInstance",
        "nontransitiveimplication": "~>",
    }.items()
}
_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_NEEDS_NO_ESCAPE = re.compile(r"[\w:/#.=%()~,-]*", re.ASCII)
_NOT_IN_XML_NAME = re.compile(r"^(?=\d)|[^\w.-]", re.ASCII)


def read_alignment_xml(stream: IO[bytes], name: str) -> Alignment:
    """Read an alignment. A file that holds none is an error, never an empty alignment."""
    cells: list[Correspondence] = []
    extensions: dict[str, str] = {}
    for part in parse_in_parts(stream, name, "{*}Alignment"):
        if _own_name(part) != "Alignment":
            raise InputError(f"{name}: this is not Alignment XML: it has no Alignment element in {ALIGNMENT}")
        for child in part:
            if _own_name(child) == "level" and _text(child).startswith("2"):
                raise InputError(f"{name}: this is an EDOAL alignment; only simple (level 0) alignments are read")
            if _own_name(child) is None:
                extensions[_extension_key(child)] = _text(child)
            cells += (_read_cell(cell, f"{name}, line {cell.sourceline}") for cell in child.iter("{*}Cell"))
    alignment = Alignment(cells)
    try:
        metadata = msgspec.json.decode(extensions.pop(_METADATA, "{}"), type=dict[str, Any])
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"{name}: its SSSOM metadata is not a JSON object: {one_line(error)}") from error
    alignment.extensions = extensions
    return alignment.with_mapping_set(as_mapping_set(metadata, name))


def _own_name(element: etree._Element) -> str | None:
    namespace, _, local_name = str(element.tag).rpartition("}")
    return local_name if namespace.rstrip("#") == "{" + ALIGNMENT else None


def _extension_key(element: etree._Element) -> str:
    return str(element.tag).lstrip("{").replace("}", "")


def _text(element: etree._Element) -> str:
    return (element.text or "").strip()


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _read_cell(cell: etree._Element, place: str) -> Correspondence:
    fields: dict[str, etree._Element] = {}
    evidence: dict[str, float] = {}
    extensions: dict[str, str] = {}
    for child in cell:
        if own_name := _own_name(child):
            fields[own_name] = child
            continue
        key, score = _extension_key(child), _number(_text(child))
        if key.startswith(MELT) and key.endswith(_CONFIDENCE_SUFFIX) and score is not None:
            evidence[key.removeprefix(MELT).removesuffix(_CONFIDENCE_SUFFIX)] = score
        else:
            extensions[key] = child.text or ""
    iris = []
    for side in ("entity1", "entity2"):
        if side in fields and len(fields[side]):
            raise InputError(f"{place}: {side} is an EDOAL expression; only simple (level 0) alignments are read")
        if side not in fields or (iri := fields[side].get(f"{{{RDF}}}resource")) is None:
            raise InputError(f"{place}: the cell has no {side} with an rdf:resource")
        iris.append(iri)
    measure = _text(fields["measure"]) if "measure" in fields else "1"
    if (confidence := _number(measure)) is None:
        raise InputError(f"{place}: the measure {measure!r} is not a number")
    has_confidence = extensions.pop(_HAS_NO_CONFIDENCE, None) is None and "measure" in fields
    record = _take_record(extensions) if extensions else {}
    stated = _text(fields["relation"]) if "relation" in fields else EQUIVALENT
    relation = _RELATIONS.get(stated.lower()) or relation_of_predicate(stated)
    if ":" in stated and len(stated.split()) == 1:
        record.setdefault("predicate_id", stated)
    source, target = ("" if relation == INCOMPATIBLE and iri == MELT_NO_PARTNER and not record else iri for iri in iris)
    if record and has_confidence:
        record["confidence"] = measure
    records = (checked_record(record, place),) if record or not has_confidence else ()
    return Correspondence(source, target, confidence, relation, evidence, extensions, records)


def _take_record(extensions: dict[str, str]) -> dict[str, str]:
    """Take SSSOM's columns out of a cell's extensions."""
    cells = {key.removeprefix(SSSOM): extensions.pop(key) for key in list(extensions) if key.startswith(SSSOM)}
    return {
        _ESCAPED_IN_COLUMN.sub(lambda found: chr(int(found[1], 16)), column): cell
        for column, cell in cells.items()
        if cell.strip()
    }


def _record_extensions(cell: Correspondence) -> dict[str, str]:
    """State the cells of a pair's most confident row. MELT allows one cell per pair and relation."""
    record = max(current_records(cell), key=stated_confidence)
    extensions = {} if record.pop("confidence", None) else {_HAS_NO_CONFIDENCE: "true"}
    for column, text in record.items():
        # A heading such as "My notes" is no XML name.
        extensions[SSSOM + _ESCAPE_IN_COLUMN.sub(lambda found: f"_x{ord(found[0]):X}_", column)] = text
    return extensions


def write_alignment_xml(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write an alignment in sorted order, with confidences held to the range from 0 to 1."""
    stream.writelines(piece.encode() for piece in _pieces(alignment))


def _escaped(text: str) -> str:
    if _NEEDS_NO_ESCAPE.fullmatch(text):
        return text
    if _NOT_IN_XML.search(text):
        raise OutputError(f"{text!r} holds a character that XML cannot carry")
    escaped = escape(text, {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"})
    # MELT decodes a command's stdout in Java's default charset, which only ASCII is sure to survive.
    return escaped.encode("ascii", "xmlcharrefreplace").decode()


def _extension_lines(extensions: Mapping[str, str], indent: str) -> Iterator[str]:
    for key, value in sorted(extensions.items()):
        namespace, local_name = split_iri(key)
        yield f'{indent}<ext:{local_name} xmlns:ext="{_escaped(namespace)}">{_escaped(value)}</ext:{local_name}>\n'


def is_safe_for_melt(value: str) -> bool:
    """MELT 3.3 does not escape an extension of the whole alignment when it writes it again."""
    return "&" not in value and "<" not in value


def _pieces(alignment: Alignment) -> Iterator[str]:
    # No cell identifiers and no Formalism: MELT writes both back as malformed XML.
    yield (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        f'<rdf:RDF xmlns="{ALIGNMENT}"\n  xmlns:rdf="{RDF}"\n  xmlns:xsd="{XSD}"\n  xmlns:melt="{MELT}">\n'
        "<Alignment>\n  <xml>yes</xml>\n  <level>0</level>\n  <type>??</type>\n"
    )
    safe = {key: value for key, value in alignment.extensions.items() if is_safe_for_melt(value)}
    about = alignment.mapping_set
    if about.metadata or about.prefixes:
        header = json.dumps({"curie_map": dict(about.prefixes), **about.metadata}, default=str)
        safe[_METADATA] = header.replace("&", r"\u0026").replace("<", r"\u003c")
    yield from _extension_lines(safe, "  ")
    tags = {name: f"melt:{_NOT_IN_XML_NAME.sub('_', name)}{_CONFIDENCE_SUFFIX}" for name in alignment.evidence}
    for cell in alignment.sorted():
        yield (
            "  <map>\n    <Cell>\n"
            f'      <entity1 rdf:resource="{_escaped(cell.source)}"/>\n'
            f'      <entity2 rdf:resource="{_escaped(cell.target)}"/>\n'
            f"      <relation>{_escaped(cell.relation)}</relation>\n"
            f'      <measure rdf:datatype="xsd:float">{cell.bounded_confidence}</measure>\n'
        )
        for name, score in sorted(cell.evidence.items()):
            yield f"      <{tags[name]}>{round(score, 6)}</{tags[name]}>\n"
        yield from _extension_lines(cell.extensions, "      ")
        if cell.records:
            yield from _extension_lines(_record_extensions(cell), "      ")
        yield "    </Cell>\n  </map>\n"
    yield "</Alignment>\n</rdf:RDF>\n"
