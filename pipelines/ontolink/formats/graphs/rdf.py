"""Streams the triples of each RDF syntax."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree
from pyoxigraph import Quad, RdfFormat, parse

from ontolink.base.errors import InputError, one_line
from ontolink.data.vocabulary import OWL, RDF
from ontolink.formats.graphs.owl import owl_as_rdf_xml
from ontolink.formats.xml_parsing import parse_in_parts

TURTLE, N_QUADS = "Turtle, TriG or N-Triples", "N-Quads"


def turtle_triples(
    stream: io.BufferedReader, name: str, base: str, prefixes: dict[str, str], syntax: str = TURTLE
) -> Iterator[Quad]:
    """Read N-Quads, or else TriG, of which Turtle and N-Triples are subsets. The declared `prefixes` are added."""
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    try:
        parser = parse(stream, RdfFormat.N_QUADS if syntax == N_QUADS else RdfFormat.TRIG, base_iri=base, lenient=True)
        yield from parser
    except SyntaxError as error:
        raise InputError(f"{name}: the {syntax} is truncated or malformed: {one_line(error.msg)}") from error
    prefixes |= parser.prefixes | prefixes


def rdf_xml_triples(stream: IO[bytes], name: str, base: str, prefixes: dict[str, str]) -> Iterator[Quad]:
    """Read RDF/XML or OWL/XML, through lxml: the RDF parser knows only UTF-8, and accepts truncated files."""
    for part in parse_in_parts(stream, name, f"{{{RDF}}}RDF"):
        if part.tag != f"{{{RDF}}}RDF" and not any(str(key).startswith(f"{{{RDF}}}") for key in part.attrib):
            if part.tag != f"{{{OWL}}}Ontology":
                raise InputError(f"{name}: this is XML with the root <{etree.QName(part).localname}>, not RDF or OWL")
            prefixes |= {str(p.get("name")): str(p.get("IRI")) for p in part.iterfind(f"{{{OWL}}}Prefix")} | prefixes
            converted = owl_as_rdf_xml(etree.tostring(part, encoding="unicode"), "owx", name)
            yield from rdf_xml_triples(io.BytesIO(converted), name, base, prefixes)
            return
        prefixes |= {prefix or "": namespace for prefix, namespace in part.nsmap.items()} | prefixes
        try:
            yield from _parse_element(part, base)
        except SyntaxError as error:
            line = _first_bad_line(part, base)
            raise InputError(f"{name}, line {line}: invalid RDF/XML: {one_line(error.msg)}") from error


def _parse_element(element: etree._Element, base: str) -> Iterator[Quad]:
    encoded = etree.tostring(element, encoding="utf-8", with_tail=False)
    return parse(encoded, RdfFormat.RDF_XML, base_iri=base, lenient=True)


def _first_bad_line(part: etree._Element, base: str) -> int | None:
    for child in part:
        try:
            list(_parse_element(child, base))
        except SyntaxError:
            return child.sourceline
    return part.sourceline


def json_ld_triples(
    stream: IO[bytes], name: str, base: str, prefixes: dict[str, str], skipped: set[str]
) -> Iterator[Quad]:
    """Read JSON-LD without its remote contexts, which are added to `skipped`."""

    def drop_remote_contexts(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(node.get("@import"), str):
            skipped.add(node.pop("@import"))
        if "@context" in node:
            contexts = node["@context"] if isinstance(node["@context"], list) else [node["@context"]]
            skipped.update(context for context in contexts if isinstance(context, str))
            node["@context"] = [context for context in contexts if not isinstance(context, str)]
        return node

    try:
        document = json.dumps(json.load(stream, object_hook=drop_remote_contexts))
        if '"@' not in document:
            raise InputError(
                f"{name}: this is JSON but not JSON-LD; give entities as a list of objects, or one per line"
            )
        yield from (parser := parse(document, RdfFormat.JSON_LD, base_iri=base, lenient=True))
        prefixes |= parser.prefixes | prefixes
    except (json.JSONDecodeError, SyntaxError, RecursionError) as error:
        raise InputError(f"{name}: the JSON-LD is truncated or malformed: {one_line(error)}") from error
