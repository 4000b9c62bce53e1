"""Reads a graph from any supported source. Syntaxes are told apart by content, never by name."""

import codecs
import gc
import io
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from ontolink.errors import InputError
from ontolink.files import Location, local_path, open_input
from ontolink.formats.graph_builder import build_graph
from ontolink.formats.json_lines import read_entity_lines
from ontolink.formats.rdf import json_ld_triples, rdf_xml_triples, turtle_triples
from ontolink.formats.statements import Statements
from ontolink.graph import Graph

if TYPE_CHECKING:
    import rdflib

GraphSource: TypeAlias = "Location | Graph | rdflib.Graph"

logger = logging.getLogger(__name__)

_COMMENTS = rb"(?:\s|[#!][^\r\n]*+)*+"
_XML = re.compile(rb"<[?!]|<[\w.:-]+\s|<[\w-]+>\s*+(?!<[^<>\s]*>\s*[<\"_])")
_ENTITY_LINES = re.compile(rb'\{(?![^\n]*"@(?:context|graph|id)")(?=[^\n]*"(?:id|label)"\s*:)')
_JSON = re.compile(rb"\{|\[\s*[{\]]\s*[\"}]|\[\s*\]\s*$")
_OBO = re.compile(_COMMENTS + rb"(?:(?:format-version|data-version|ontology):\s|\[(?:Term|Typedef)\])")
_TURTLE = re.compile(_COMMENTS + rb"(?:@prefix|@base|prefix\s|base\s|version\s|@version|[<\[(]|_:|$)", re.IGNORECASE)


def read_graph(source: GraphSource) -> Graph:
    """Read a file (a path or a `file:` URL, gzipped or not) or an rdflib graph. Nothing is ever fetched."""
    if isinstance(source, Graph):
        return source
    with _without_cycle_collection():
        if isinstance(source, str | os.PathLike):
            path = local_path(source)
            with open_input(path) as stream:
                graph = _read_stream(stream, str(path), path.absolute().as_uri())
        else:
            triples = io.BytesIO(source.serialize(format="nt", encoding="utf-8"))
            statements = Statements()
            statements.add(turtle_triples(triples, "rdflib graph", "urn:rdflib:"))
            graph = build_graph(statements, "rdflib graph")
    skipped = ", ".join(graph.skipped)
    if not len(graph):
        cause = f" (not fetched: {skipped})" if skipped else ""
        raise InputError(f"{graph.name}: it has no classes, properties, concepts or instances{cause}")
    if skipped:
        logger.warning("%s: imports and remote contexts are never fetched; skipped %s", graph.name, skipped)
    return graph


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Reading makes millions of objects and no cycles; the collector would rescan them over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _read_stream(stream: io.BufferedReader, name: str, base: str) -> Graph:
    head = stream.peek().removeprefix(codecs.BOM_UTF8).lstrip()
    if not head:
        raise InputError(f"{name}: the file is empty")
    statements = Statements()
    skipped: set[str] = set()
    if _XML.match(head) or head.startswith((codecs.BOM_UTF16_LE + b"<", codecs.BOM_UTF16_BE + b"\0<")):
        statements.add(rdf_xml_triples(stream, name, base))
    elif _ENTITY_LINES.match(head):
        return read_entity_lines(stream, name)
    elif _JSON.match(head):
        statements.add(json_ld_triples(stream, name, base, skipped))
    elif _OBO.match(head):
        from ontolink.formats.obo import read_obo  # obonet imports networkx, which is slow to load.

        return read_obo(stream, name)
    elif _TURTLE.match(head) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        statements.add(turtle_triples(stream, name, base))
    else:
        raise InputError(f"{name}: this is not RDF/XML, Turtle, N-Triples, JSON-LD, OBO or JSON Lines")
    return build_graph(statements, name, skipped)
