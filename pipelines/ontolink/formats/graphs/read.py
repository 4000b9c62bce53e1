"""Reads a graph from any supported source. Syntaxes are told apart by content, never by name."""

import codecs
import io
import logging
import os
import re
from typing import TYPE_CHECKING, TypeAlias

from ontolink.base.errors import InputError
from ontolink.base.files import Location, as_text, local_path, open_input, peek_start
from ontolink.data.graph import Graph
from ontolink.formats.graphs.graph_builder import build_graph
from ontolink.formats.graphs.owl import owl_as_rdf_xml
from ontolink.formats.graphs.rdf import json_ld_triples, rdf_xml_triples, turtle_triples
from ontolink.formats.graphs.statements import Statements
from ontolink.formats.graphs.term_lists import is_term_list, read_term_list
from ontolink.formats.json_lines import read_entity_lines
from ontolink.formats.xml_parsing import looks_like_xml

if TYPE_CHECKING:
    import rdflib

GraphSource: TypeAlias = "Location | Graph | rdflib.Graph"

logger = logging.getLogger(__name__)

_COMMENTS = rb"(?:\s|[#!][^\r\n]*+)*+"
_FUNCTIONAL = re.compile(_COMMENTS + rb"(?:Prefix|Ontology)\s*\(")
_ENTITY_LINES = re.compile(rb'\{(?![^\n]*"@(?:context|graph|id)")(?=[^\n]*"(?:id|label)"\s*:)')
_JSON = re.compile(rb"\{|\[\s*[{\]]\s*[\"}]|\[\s*\]\s*$")
_OBO = re.compile(_COMMENTS + rb"(?:(?:format-version|data-version|ontology):\s|\[(?:Term|Typedef)\])")
_TURTLE = re.compile(_COMMENTS + rb"(?:@prefix|@base|prefix\s|base\s|version\s|@version|[<\[(]|_:|$)", re.IGNORECASE)


def read_graph(source: GraphSource, *, allow_empty: bool = False) -> Graph:
    """Read a file (a path or a `file:` URL, gzipped or not) or an rdflib graph. Nothing is ever fetched."""
    if isinstance(source, Graph):
        return source
    if isinstance(source, str | os.PathLike):
        path = local_path(source)
        with open_input(path) as stream:
            graph = _read_stream(stream, str(path), path.absolute().as_uri())
    else:
        triples = io.BytesIO(source.serialize(format="nt", encoding="utf-8"))
        statements = Statements(turtle_triples(triples, "rdflib graph", "urn:rdflib:"))
        graph = build_graph(statements, "rdflib graph", "RDF")
    skipped = ", ".join(graph.skipped)
    if not len(graph) and not allow_empty:
        cause = f" (not fetched: {skipped})" if skipped else ""
        raise InputError(f"{graph.name}: it has no classes, properties, concepts or instances{cause}")
    if skipped:
        logger.warning("%s: imports and remote contexts are never fetched; skipped %s", graph.name, skipped)
    return graph


def _read_stream(stream: io.BufferedReader, name: str, base: str) -> Graph:
    if not (head := peek_start(stream)):
        raise InputError(f"{name}: the file is empty")
    skipped: set[str] = set()
    if looks_like_xml(head):
        syntax, triples = "XML", rdf_xml_triples(stream, name, base)
    elif _ENTITY_LINES.match(head):
        return read_entity_lines(stream, name)
    elif _JSON.match(head):
        syntax, triples = "JSON-LD", json_ld_triples(stream, name, base, skipped)
    elif _OBO.match(head):
        from ontolink.formats.graphs.obo import read_obo  # obonet imports networkx, which is slow to load.

        return read_obo(stream, name)
    elif _FUNCTIONAL.match(head):
        converted = io.BytesIO(owl_as_rdf_xml(as_text(stream).read(), "ofn", name))
        syntax, triples = "OWL functional syntax", rdf_xml_triples(converted, name, base)
    elif is_term_list(head):
        return read_term_list(stream, name)
    elif _TURTLE.match(head) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        syntax, triples = "Turtle or N-Triples", turtle_triples(stream, name, base)
    else:
        raise InputError(
            f"{name}: this is not RDF (XML, Turtle, N-Triples, JSON-LD), OWL (XML, functional), OBO or JSON Lines, "
            "nor CSV or TSV with the headings id and label"
        )
    statements = Statements(triples)
    return build_graph(statements, name, syntax, skipped)
