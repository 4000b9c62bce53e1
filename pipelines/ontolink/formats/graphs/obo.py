"""Reads the OBO flat file format."""

import re
from collections.abc import Iterator, Mapping
from typing import IO, Any

import obonet

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import as_text
from ontolink.data.graph import Entity, Graph, Kind, Name, Origin, Scope
from ontolink.data.vocabulary import OBO

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED_SPACE = {"n": "\n", "t": "\t", "W": " "}
_SYNONYM_TAGS = {
    "synonym": Scope.RELATED,
    "exact_synonym": Scope.EXACT,
    "related_synonym": Scope.RELATED,
    "broad_synonym": Scope.BROAD,
    "narrow_synonym": Scope.NARROW,
}


def read_obo(stream: IO[bytes], name: str) -> Graph:
    """Read the terms and relations of an OBO file, under the IRIs that its OWL form gives them."""
    try:
        typedefs, terms, instances, header = obonet.read.get_sections(_stanza_lines(stream))
    except UnicodeDecodeError:
        raise
    except ValueError as error:
        raise InputError(f"{name}: malformed OBO: {one_line(error)}") from error
    ontology = header.get("ontology", "")
    iris = _Iris(ontology, dict(line.split()[:2] for line in header.get("idspace", ()) if len(line.split()) > 1))
    entities: dict[str, Entity] = {}
    disjoint_groups = set()
    for kind, stanzas in ((Kind.INSTANCE, instances), (Kind.OBJECT_PROPERTY, typedefs), (Kind.CLASS, terms)):
        for stanza in stanzas:
            if "id" not in stanza:
                raise InputError(f"{name}: malformed OBO: the stanza of {stanza.get('name', 'a term')!r} has no id")
            if "true" not in map(str.lower, _values(stanza, "is_obsolete")):
                entity = _entity(stanza, kind, iris)
                entities[entity.iri] = entity
                disjoint_groups |= {tuple(sorted((entity.iri, other))) for other in iris.of(stanza, "disjoint_from")}
    return Graph(
        entities.values(),
        name=name,
        origin=Origin("OBO", left_out={"obsolete terms": len(terms) + len(typedefs) + len(instances) - len(entities)}),
        iri=f"{OBO}{ontology}.owl" if ontology and "://" not in ontology else ontology,
        disjoint_groups=(group for group in disjoint_groups if all(iri in entities for iri in group)),
        skipped=header.get("import", ()),
    )


def _stanza_lines(stream: IO[bytes]) -> Iterator[str]:
    """obonet ends a stanza at a blank line, whereas the format ends it at the next heading."""
    for line in map(str.strip, as_text(stream)):
        if line.startswith("["):
            yield ""
        if line:
            yield line


class _Iris:
    """Expands identifiers by the rules of the OBO specification."""

    def __init__(self, ontology: str, id_spaces: dict[str, str]) -> None:
        self._ontology = ontology
        self._id_spaces = id_spaces

    def expand(self, identifier: str) -> str:
        prefix, colon, local = identifier.partition(":")
        if local.startswith("//"):
            return identifier
        if not colon:
            return f"{OBO}{self._ontology}#{identifier}"
        return self._id_spaces.get(prefix, f"{OBO}{prefix}_") + local

    def of(self, stanza: Mapping[str, Any], tag: str) -> tuple[str, ...]:
        return tuple(sorted({self.expand(value.split()[0]) for value in _values(stanza, tag)}))


def _values(stanza: Mapping[str, Any], tag: str) -> list[str]:
    values = stanza.get(tag, [])
    return [value for value in ([values] if isinstance(values, str) else values) if value and value.strip()]


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED_SPACE.get(found[1], found[1]), text).strip()


def _entity(stanza: Mapping[str, Any], kind: Kind, iris: _Iris) -> Entity:
    names = {Name(_unescape(text)) for text in _values(stanza, "name")}
    for tag, default_scope in _SYNONYM_TAGS.items():
        for found in filter(None, map(_QUOTED.match, _values(stanza, tag))):
            names.add(Name(_unescape(found[1]), Scope.__members__.get(found[2], default_scope)))
    clauses = [value.split() for tag in ("relationship", "intersection_of") for value in _values(stanza, tag)]
    genera = {iris.expand(clause[0]) for clause in clauses if len(clause) == 1}
    return Entity(
        iris.expand(stanza["id"]),
        kind,
        names=tuple(sorted(names, key=lambda name: (name.scope, name.text))),
        definitions=(
            *(_unescape(found[1]) for found in map(_QUOTED.match, _values(stanza, "def")) if found),
            *map(_unescape, _values(stanza, "comment")),
        ),
        cross_references=tuple(sorted({_unescape(value.split()[0]) for value in _values(stanza, "xref")})),
        parents=tuple(sorted({*iris.of(stanza, "is_a"), *genera})),
        types=iris.of(stanza, "instance_of"),
        domains=iris.of(stanza, "domain"),
        ranges=iris.of(stanza, "range"),
        relations=tuple(sorted({(iris.expand(c[0]), iris.expand(c[1])) for c in clauses if len(c) > 1})),
    )
