"""Tells the syntaxes of graphs apart, and hands each ontology document to its parser."""

import codecs
import io
import re
from enum import StrEnum

from ontolink.base.errors import InputError
from ontolink.base.files import as_text, decode_text, peek_start
from ontolink.formats.graphs.obo import add_obo
from ontolink.formats.graphs.owl import owl_as_rdf_xml
from ontolink.formats.graphs.rdf import N_QUADS, TURTLE, json_ld_triples, rdf_xml_triples, turtle_triples
from ontolink.formats.graphs.statements import Statements
from ontolink.formats.xml_parsing import looks_like_xml

ONTOLOGY_SUFFIXES = (
    ".owl",
    ".ttl",
    ".rdf",
    ".obo",
    ".nt",
    ".nq",
    ".trig",
    ".n3",
    ".rdfs",
    ".skos",
    ".owx",
    ".ofn",
    ".omn",
    ".jsonld",
)


class Syntax(StrEnum):
    """A syntax, by the name under which messages give it."""

    XML = "XML"
    TURTLE = TURTLE
    N_QUADS = N_QUADS
    JSON_LD = "JSON-LD"
    FUNCTIONAL = "OWL functional syntax"
    MANCHESTER = "OWL Manchester syntax"
    OBO = "OBO"
    OBO_GRAPHS = "OBO Graphs JSON"
    JSON_LINES = "JSON Lines"
    JSON_LIST = "JSON list"
    TABLE = "table"

    @property
    def is_ontology(self) -> bool:
        """Whether a document is a set of statements, which other documents can add to."""
        return self not in (Syntax.JSON_LINES, Syntax.JSON_LIST, Syntax.TABLE)


_COMMENTS = r"(?:\s|[#!][^\r\n]*+)*+"
_NODE = r"(?:<[^<>\r\n]*+>|_:\S++)[ \t]*+"
_LITERAL = r'"(?:[^"\\\r\n]|\\.)*+"(?:@[\w-]++|\^\^<[^<>\r\n]*+>)?[ \t]*+'
_NO_KEYWORD = r'(?!(?s:.*)"@(?:context|graph|id|type)"\s*:)'
# The first pattern that fits the start of a file decides. They are strict, because a list of names may begin anyhow.
_STARTS = {
    Syntax.OBO_GRAPHS: r'\{(?:\s*"@context"\s*:\s*(?:"[^"]*"|\{[^{}]*\})\s*,)?'
    r'\s*"(?:graphs"\s*:\s*\[|meta"(?s:.*?)"graphs")',
    Syntax.JSON_LINES: r'\{(?![^\n]*"@(?:context|graph|id)")\s*?"[^\n]*(?:\}[ \t]*(?:[\r\n]|$)|(?<=[^\n]{5000})$)',
    Syntax.JSON_LIST: r"\[\s*\{" + _NO_KEYWORD,
    Syntax.JSON_LD: r'\{\s*["}]|\[\s*\{\s*["}]|\[\s*\]\s*$',
    Syntax.FUNCTIONAL: _COMMENTS + r"(?:Prefix\s*\(\s*[\w.-]*:\s*=|Ontology\s*\(\s*(?:<|\w+\s*\(|\)))",
    Syntax.MANCHESTER: _COMMENTS + r"(?:Prefix:\s*[\w.-]*:\s*<|Ontology:\s*(?:<|[A-Z]\w+:\s))",
    Syntax.OBO: _COMMENTS + rf"(?:[\w-]++:[^\r\n]*+{_COMMENTS})*?(?:format-version:|\[(?:Term|Typedef|Instance)\])",
    Syntax.N_QUADS: rf"(?:{_COMMENTS}[<_][^\r\n]*+)*?{_COMMENTS}{_NODE}{_NODE}(?:{_NODE}|{_LITERAL}){_NODE}\.",
    Syntax.TURTLE: _COMMENTS
    + r"""(?:@(?:prefix|base|version)\b|(?i:prefix\s+[\w.-]*:\s*<|base\s*<|version\s+["']|graph\s*<)"""
    + r"""|<[^<>\r\n]*+>\s*(?:[<{]|a\s)|<<|_:\S+\s|[\[{]\s*(?:\]\s*)?(?:<|a\s+<)|$)""",
}
_SNIFFED_BYTES = 100_000


def syntax_of(stream: io.BufferedReader, name: str, suffix: str) -> Syntax:
    """Look at the start of a file. Whatever is nothing else may be a table."""
    if not (head := peek_start(stream)):
        raise InputError(f"{name}: the file is empty")
    if looks_like_xml(head):
        return Syntax.XML
    in_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    start = head[:_SNIFFED_BYTES].decode("utf-16" if in_utf16 else "utf-8", errors="replace").lstrip()
    syntax = next((syntax for syntax, pattern in _STARTS.items() if re.match(pattern, start)), Syntax.TABLE)
    if in_utf16 and syntax not in (Syntax.OBO, Syntax.TABLE):
        raise InputError(f"{name}: this is {syntax} in UTF-16, but the format requires UTF-8; save it so")
    # N-Quads looks like N-Triples for as long as it names no graph.
    return Syntax.N_QUADS if (syntax, suffix) == (Syntax.TURTLE, ".nq") else syntax


def add_document(statements: Statements, stream: io.BufferedReader, syntax: Syntax, name: str, base: str) -> None:
    """Add what one ontology document states. Relative IRIs are resolved against `base`."""
    prefixes = statements.prefixes
    match syntax:
        case Syntax.XML:
            statements.add_triples(rdf_xml_triples(stream, name, base, prefixes))
        case Syntax.JSON_LD:
            statements.add_triples(json_ld_triples(stream, name, base, prefixes, statements.remote_contexts))
        case Syntax.FUNCTIONAL | Syntax.MANCHESTER:
            converted = owl_as_rdf_xml(as_text(stream).read(), "ofn" if syntax is Syntax.FUNCTIONAL else "omn", name)
            statements.add_triples(rdf_xml_triples(io.BytesIO(converted), name, base, prefixes))
        case Syntax.OBO:
            add_obo(statements, decode_text(stream.read(), name).text, name)
        case Syntax.OBO_GRAPHS:
            from ontolink.formats.graphs.obo_graphs import add_obo_graphs

            add_obo_graphs(statements, stream.read().removeprefix(codecs.BOM_UTF8), name)
        case _:
            statements.add_triples(turtle_triples(stream, name, base, prefixes, syntax))
