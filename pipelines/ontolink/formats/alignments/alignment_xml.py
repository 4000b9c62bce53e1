"""The Alignment format, in the one layout that MELT's SAX reader accepts. It is not general RDF."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import IO
from xml.sax.saxutils import escape

from lxml import etree

from ontolink.base.errors import InputError, OutputError
from ontolink.base.text import split_iri
from ontolink.data.alignment import EQUIVALENT, RELATIONS, UNKNOWN, Alignment, Correspondence
from ontolink.data.vocabulary import RDF, XSD
from ontolink.formats.xml_parsing import parse_in_parts

ALIGNMENT = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment"
MELT = "http://melt.dws.uni-mannheim.de/configuration#"

_CONFIDENCE_SUFFIX = "_confidence"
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
    alignment.extensions = extensions
    return alignment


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
    relation = _RELATIONS.get(_text(fields["relation"]).lower(), UNKNOWN) if "relation" in fields else EQUIVALENT
    return Correspondence(iris[0], iris[1], confidence, relation, evidence, extensions)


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


def _pieces(alignment: Alignment) -> Iterator[str]:
    # No cell identifiers and no Formalism: MELT writes both back as malformed XML.
    yield (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        f'<rdf:RDF xmlns="{ALIGNMENT}"\n  xmlns:rdf="{RDF}"\n  xmlns:xsd="{XSD}"\n  xmlns:melt="{MELT}">\n'
        "<Alignment>\n  <xml>yes</xml>\n  <level>0</level>\n  <type>??</type>\n"
    )
    # MELT 3.3 does not escape these values when it writes them again.
    safe = {key: value for key, value in alignment.extensions.items() if "&" not in value and "<" not in value}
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
        yield "    </Cell>\n  </map>\n"
    yield "</Alignment>\n</rdf:RDF>\n"
