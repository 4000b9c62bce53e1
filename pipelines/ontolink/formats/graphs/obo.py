"""Reads the OBO flat file format, as the statements to which OBO 1.4 maps it in OWL.

The libraries at hand either lose text (after " !" in quotes, or in a repeated tag) or reject real ontologies.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ontolink.base.errors import InputError
from ontolink.data.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS, REPLACED_BY, SKOS, XSD
from ontolink.formats.graphs.statements import UNUSED, Statements

_STANZA_HEADING = re.compile(r"\n[ \t]*\[(\w+)\][^\n]*")
_CONTINUED_LINE = re.compile(r"(?<!\\)\\\n")
_QUOTED = re.compile(r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"\S*\s*(\w*)')
_COMMENT = re.compile(r"(?:^|\s)!.*")
_QUALIFIERS = re.compile(r'\s*(?<!\\)\{\s*[^\s={}]+\s*=(?:[^"{}]|"(?:[^"\\]|\\.)*+")*+\}(?:\s*!.*)?$')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED_SPACE = {"n": "\n", "t": "\t", "W": " "}
# A clause with one of these holds only in some context, or denies the edge that it names.
_NO_PLAIN_EDGE = re.compile(r'[{,]\s*(?:gci_relation\s*=|(?:maxC|c)ardinality\s*=\s*"?0\b)')

_TYPES = {"Term": OWL + "Class", "Typedef": OWL + "ObjectProperty", "Instance": OWL + "NamedIndividual"}
_SYNONYMS = {scope: f"{OBO_IN_OWL}has{scope.title()}Synonym" for scope in ("EXACT", "RELATED", "BROAD", "NARROW")}
_QUOTED_TAGS = {
    "def": OBO + "IAO_0000115",
    "synonym": _SYNONYMS["RELATED"],
    **{f"{scope.lower()}_synonym": predicate for scope, predicate in _SYNONYMS.items()},
}
_TEXT_TAGS = {
    "name": RDFS + "label",
    "comment": RDFS + "comment",
    "is_obsolete": OWL + "deprecated",
    "alt_id": OBO_IN_OWL + "hasAlternativeId",
    **dict.fromkeys(("xref", "xref_analog", "xref_unknown"), OBO_IN_OWL + "hasDbXref"),
}
_TERM_LINKS = {
    "is_a": RDFS + "subClassOf",
    "equivalent_to": OWL + "equivalentClass",
    "disjoint_from": OWL + "disjointWith",
    "instance_of": RDF + "type",
    "replaced_by": REPLACED_BY,
    "consider": OBO_IN_OWL + "consider",
}
_TYPEDEF_LINKS = {
    "is_a": RDFS + "subPropertyOf",
    "equivalent_to": OWL + "equivalentProperty",
    "inverse_of": OWL + "inverseOf",
    "domain": RDFS + "domain",
    "range": RDFS + "range",
    "replaced_by": REPLACED_BY,
    "consider": OBO_IN_OWL + "consider",
}
_KNOWN_SPACES = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "xsd": XSD, "skos": SKOS, "oboInOwl": OBO_IN_OWL}


def add_obo(statements: Statements, text: str, name: str) -> None:
    """Add the header and the stanzas of an OBO document."""
    text = "\n" + text.replace("\r\n", "\n").replace("\r", "\n")
    header, *parts = _STANZA_HEADING.split(_CONTINUED_LINE.sub("", text) if "\\\n" in text else text)
    stanzas = list(zip(parts[::2], parts[1::2], strict=True))
    reader = _Reader(statements, name)
    reader.add_header(header)
    # Terms use a relation before its Typedef says which IRI it has.
    for heading, body in stanzas:
        if heading == "Typedef":
            reader.learn_relation(body)
    for heading, body in stanzas:
        if heading in _TYPES:
            reader.add_stanza(heading, body)
        else:
            statements.notes.add("stanzas of an unknown type skipped", heading)
    for tag, times in reader.unused.items():
        statements.notes.add(UNUSED, tag, times)


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED_SPACE.get(found[1], found[1]), text) if "\\" in text else text


def _unquoted(value: str) -> str:
    """Return a value without its qualifiers and its comment."""
    value = _QUALIFIERS.sub("", value) if "{" in value else value
    return _unescape(_COMMENT.sub("", value) if "!" in value else value).strip()


def _plain_values(body: str, tag: str) -> list[str]:
    return [text for value in re.findall(rf"\n[ \t]*{tag}[ \t]*:(.*)", body) if (text := _unquoted(value))]


class _Iris(dict[str, str]):
    """Expands identifiers by section 5.9 of the specification, each only once."""

    def __init__(self) -> None:
        self.ontology = ""
        self.spaces = dict(_KNOWN_SPACES)

    def __missing__(self, identifier: str) -> str:
        prefix, colon, local = _unescape(identifier).partition(":")
        if local.startswith("//") or prefix == "urn":
            iri = f"{prefix}:{local}"
        elif colon:
            iri = self.spaces.get(prefix, f"{OBO}{prefix}_") + local
        else:
            iri = f"{self.ontology if '://' in self.ontology else OBO + self.ontology}#{prefix}"
        self[identifier] = iri
        return iri


class _Reader:
    def __init__(self, statements: Statements, name: str) -> None:
        self._statements, self._name = statements, name
        self.unused: Counter[str] = Counter()
        self._iris = _Iris()
        self._annotations: set[str] = set()

    def add_header(self, header: str) -> None:
        statements = self._statements
        for prefix, namespace, *_ in (line.split() for line in _plain_values(header, "idspace") if " " in line):
            self._iris.spaces[prefix] = namespace
            statements.prefixes.setdefault(prefix, namespace)
        self._iris.ontology = ontology = next(iter(_plain_values(header, "ontology")), "")
        iri = ontology if "://" in ontology else f"{OBO}{ontology}.owl" if ontology else statements.new_blank()
        statements.add_link(iri, RDF + "type", OWL + "Ontology")
        for version in _plain_values(header, "data-version"):
            if "://" in ontology or "://" in version:
                statements.add_text(iri, OWL + "versionInfo", version)
            else:
                statements.add_link(iri, OWL + "versionIRI", f"{OBO}{ontology}/{version}/{ontology}.owl")
        for imported in _plain_values(header, "import"):
            statements.add_link(iri, OWL + "imports", imported)

    def learn_relation(self, body: str) -> None:
        for identifier in _plain_values(body, "id"):
            references = [text.split()[0] for text in _plain_values(body, "xref") if ":" in text.split()[0]]
            if references and ":" not in identifier:
                standard = [reference for reference in references if reference.startswith(("BFO:", "RO:"))]
                self._iris[identifier] = self._iris[(standard or references)[0]]
            if "true" in _plain_values(body, "is_metadata_tag"):
                self._annotations.add(self._iris[identifier])

    def add_stanza(self, heading: str, body: str) -> None:
        """Stanzas with one id add up, since each only adds statements."""
        statements, iris = self._statements, self._iris
        add_text, add_link = statements.add_text, statements.add_link
        clauses = list(self._clauses(body))
        identifier = next((_unquoted(value) for tag, value in clauses if tag == "id"), "")
        if not identifier:
            raise InputError(f"{self._name}: malformed OBO: the stanza that begins {body.strip()[:60]!r} has no id")
        subject, links = iris[identifier], _TYPEDEF_LINKS if heading == "Typedef" else _TERM_LINKS
        add_link(subject, RDF + "type", OWL + "AnnotationProperty" if subject in self._annotations else _TYPES[heading])
        for tag, value in clauses:
            if predicate := _QUOTED_TAGS.get(tag):
                if found := _QUOTED.match(value):
                    add_text(
                        subject, predicate if tag == "def" else _SYNONYMS.get(found[2], predicate), _unescape(found[1])
                    )
                else:
                    statements.notes.add("texts without their quotation marks skipped", value, is_fault=True)
            elif predicate := _TEXT_TAGS.get(tag):
                add_text(subject, predicate, _unquoted(value.partition(' "')[0] if tag[0] == "x" else value))
            elif "{" in value and _NO_PLAIN_EDGE.search(value):
                statements.notes.add("conditional or negative axioms skipped", f"{identifier} {tag}: {value}")
            elif predicate := links.get(tag):
                add_link(subject, predicate, iris[value.split(None, 1)[0]])
            elif tag == "property_value":
                self._add_property_value(subject, value)
            elif tag in ("relationship", "intersection_of", "union_of"):
                self._add_expression(heading, subject, tag, [iris[word] for word in _unquoted(value).split()[:2]])
            elif tag == "id" and _unquoted(value) != identifier:
                raise InputError(f"{self._name}: malformed OBO: {value!r} follows {identifier!r} without a [Term] line")
            elif tag != "id" and tag[0] != "!":
                self.unused[tag] += 1

    def _clauses(self, body: str) -> Iterator[tuple[str, str]]:
        for line in body.split("\n"):
            tag, colon, value = line.partition(":")
            if colon:
                if (value := value.strip()) and value[0] != "!":
                    yield tag.strip(), value
            elif line and line.strip()[:1] not in ("", "!"):
                self._statements.notes.add("lines without a tag skipped", line, is_fault=True)

    def _add_property_value(self, subject: str, value: str) -> None:
        relation, _, rest = value.partition(" ")
        if found := _QUOTED.match(rest := rest.lstrip()):
            self._statements.add_text(subject, self._iris[relation], _unescape(found[1]))
        elif len(words := _unquoted(rest).split()) > 1:  # A literal and its datatype.
            self._statements.add_text(subject, self._iris[relation], words[0])
        elif words:
            self._statements.add_link(subject, self._iris[relation], self._iris[words[0]])

    def _add_expression(self, heading: str, subject: str, tag: str, operands: list[str]) -> None:
        statements = self._statements
        match operands:
            case [relation, other] if heading == "Term" and relation not in self._annotations:
                statements.add_restriction(subject, relation, other)
            case [relation, other]:
                statements.add_link(subject, relation, other)
            case [member] if heading == "Term" and tag == "union_of":
                statements.add_link(subject, OWL + "unionOf", cell := statements.new_blank())
                statements.add_link(cell, RDF + "first", member)
            case [genus] if heading == "Term" and tag == "intersection_of":
                statements.add_link(subject, RDFS + "subClassOf", genus)
