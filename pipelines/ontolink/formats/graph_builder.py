"""Decides which nodes of an RDF graph are entities, and gathers what is said of each."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

from ontolink.formats.statements import Statements, is_blank
from ontolink.formats.vocabulary import BUILT_IN, DEPRECATED_TYPES, KIND_OF_TYPE, OBSOLETE_PARENTS, OWL, XSD, Role
from ontolink.graph import Entity, Family, Graph, Kind, Name, Origin, Scope
from ontolink.text import name_from_iri, normalise, split_iri

Sortable = TypeVar("Sortable", str, tuple[str, str])

_PRECEDENCE = {kind: rank for rank, kind in enumerate(Kind)}
# The kinds that a statement implies for its subject and its object, where the file declares none.
_IMPLIED_KINDS = {
    Role.SUBCLASS: (Kind.CLASS, Kind.CLASS),
    Role.DISJOINT: (Kind.CLASS, Kind.CLASS),
    Role.EQUIVALENT: (Kind.CLASS, None),
    Role.TYPE: (None, Kind.CLASS),
    Role.SUBPROPERTY: (Kind.PROPERTY, Kind.PROPERTY),
    Role.INVERSE: (Kind.OBJECT_PROPERTY, Kind.OBJECT_PROPERTY),
    Role.DOMAIN: (Kind.PROPERTY, Kind.CLASS),
    Role.RANGE: (Kind.PROPERTY, Kind.CLASS),
    Role.ON_PROPERTY: (None, Kind.PROPERTY),
    Role.BROADER: (Kind.CONCEPT, Kind.CONCEPT),
    Role.NARROWER: (Kind.CONCEPT, Kind.CONCEPT),
    Role.IN_SCHEME: (Kind.CONCEPT, None),
}


def build_graph(statements: Statements, name: str, syntax: str, skipped: Iterable[str] = ()) -> Graph:
    """Turn sorted statements into a graph. The result does not depend on the order of the triples."""
    kinds = _find_entities(statements)
    for parent, children in statements.links[Role.NARROWER].items():
        for child in children:
            statements.links[Role.BROADER][child].append(parent)
    for one, others in list(statements.links[Role.INVERSE].items()):
        for other in list(others):
            statements.links[Role.INVERSE][other].append(one)
    ontologies = [node for node, types in statements.links[Role.TYPE].items() if OWL + "Ontology" in types]
    rest = statements.subjects - kinds.keys()
    deprecated, blank = _deprecated(statements), set(filter(is_blank, rest))
    left_out = {
        "deprecated entities": len(deprecated),
        "blank nodes; what they say is kept with the entities that use them": len(blank),
        "headers, built-in terms, and nodes that only hold a synonym or definition": len(rest - deprecated - blank),
    }
    return Graph(
        (_build_entity(statements, iri, kinds) for iri in kinds),
        name=name,
        origin=Origin(syntax, statements.name_predicates, left_out),
        iri=min((node for node in ontologies if not is_blank(node)), default=""),
        disjoint_groups={
            members
            for group in _disjoint_groups(statements)
            if len(members := _ordered(member for member in group if member in kinds)) > 1
        },
        skipped={*skipped, *chain.from_iterable(statements.links[Role.IMPORT].values())},
    )


def _ordered(items: Iterable[Sortable]) -> tuple[Sortable, ...]:
    return tuple(sorted(set(items)))


def _find_entities(statements: Statements) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}

    def declare(node: str, kind: Kind | None) -> None:
        if kind and (node not in kinds or _PRECEDENCE[kind] < _PRECEDENCE[kinds[node]]):
            kinds[node] = kind

    for role, (subject_kind, object_kind) in _IMPLIED_KINDS.items():
        for subject, objects in statements.links[role].items():
            declare(subject, subject_kind)
            for other in objects:
                declare(other, object_kind)
    excluded = _deprecated(statements)
    for node, types in statements.links[Role.TYPE].items():
        declared = [KIND_OF_TYPE[type_] for type_ in types if type_ in KIND_OF_TYPE]
        for kind in declared:
            declare(node, kind)
        # An ontology header, a concept scheme, a datatype, a synonym node and the like.
        if not declared and any(type_.startswith(BUILT_IN) for type_ in types):
            excluded.add(node)
    for role_or_scope in (*Scope, Role.DEFINITION):
        text_holders = set(chain.from_iterable(statements.links[role_or_scope].values()))
        excluded |= text_holders - kinds.keys()

    instances = statements.subjects - excluded - {node for node, kind in kinds.items() if kind is not Kind.INSTANCE}
    local_namespaces = {split_iri(node)[0] for node in instances}
    for node in instances:
        declare(node, Kind.INSTANCE)
        for predicate, _ in statements.values.get(node, ()):
            declare(predicate, Kind.PROPERTY)
        for predicate, other in statements.relations.get(node, ()):
            declare(predicate, Kind.PROPERTY)
            # A node that is only ever pointed to is an entity if it is the graph's own, and else a value.
            if other not in statements.subjects and split_iri(other)[0] in local_namespaces:
                declare(other, Kind.INSTANCE)
    return {
        node: kind
        for node, kind in kinds.items()
        if not (node in excluded or is_blank(node) or node.startswith(BUILT_IN))
    }


def _deprecated(statements: Statements) -> set[str]:
    flags = statements.texts[Role.DEPRECATED]
    found = {node for node, values in flags.items() if any(value.text.lower() in ("true", "1") for value in values)}
    markers = {Role.TYPE: DEPRECATED_TYPES, Role.SUBCLASS: OBSOLETE_PARENTS, Role.SUBPROPERTY: OBSOLETE_PARENTS}
    for role, marks in markers.items():
        found.update(node for node, others in statements.links[role].items() if not marks.isdisjoint(others))
    return found


def _build_entity(statements: Statements, iri: str, kinds: dict[str, Kind]) -> Entity:
    entity = Entity(iri, kinds[iri], _names(statements, iri))
    entity.definitions = (*_texts(statements, iri, Role.DEFINITION), *_texts(statements, iri, Role.COMMENT))
    equivalents = statements.linked(iri, Role.EQUIVALENT)
    entity.cross_references = _ordered(
        [
            *_texts(statements, iri, Role.CROSS_REFERENCE),
            *(node for node in (*statements.linked(iri, Role.CROSS_REFERENCE), *equivalents) if not is_blank(node)),
        ]
    )
    entity.types = _ordered(node for node in statements.linked(iri, Role.TYPE) if node in kinds)
    parents = [*statements.linked(iri, Role.BROADER), *statements.linked(iri, Role.SUBPROPERTY)]
    values, relations = _facts(statements, iri)
    if entity.kind is Kind.CLASS:
        expressions = [*statements.linked(iri, Role.SUBCLASS), *filter(is_blank, equivalents)]
        for node in statements.operands(
            [*expressions, *statements.list_items(iri, Role.INTERSECTION)], Role.INTERSECTION
        ):
            parents.append(node)
            for predicate in statements.linked(node, Role.ON_PROPERTY):
                if not is_blank(predicate):
                    fillers = statements.operands(statements.linked(node, Role.FILLER), Role.UNION)
                    relations += [(predicate, filler) for filler in fillers if filler in kinds]
    elif entity.kind.family is Family.PROPERTY:
        entity.domains = _property_end(statements, iri, Role.DOMAIN, Role.RANGE)
        entity.ranges = _property_end(statements, iri, Role.RANGE, Role.DOMAIN)
    entity.parents = _ordered(node for node in parents if node in kinds and node != iri)
    entity.relations = _ordered(fact for fact in relations if fact[1] in kinds)
    entity.values = _ordered([*values, *(fact for fact in relations if fact[1] not in kinds and not is_blank(fact[1]))])
    return entity


def _names(statements: Statements, iri: str) -> tuple[Name, ...]:
    names = set(statements.names.get(iri, ()))
    for scope in Scope:
        for node in statements.linked(iri, scope):
            names.update(name._replace(scope=scope) for name in statements.names.get(node, ()))
    labels = sum(name.scope is Scope.LABEL for name in names)
    local_name = name_from_iri(iri) if labels != 1 else None
    if local_name and not labels:
        names.add(Name(local_name))
    # Among several labels, the one that the IRI repeats is the preferred one.
    repeated = normalise(local_name) if local_name and labels else None
    return tuple(
        sorted(
            names,
            key=lambda name: (
                name.scope,
                name.language not in ("en", ""),
                repeated is not None and normalise(name.text) != repeated,
                name.language,
                name.text,
            ),
        )
    )


def _texts(statements: Statements, iri: str, role: Role) -> list[str]:
    """Return the literals of one role, and the labels of the nodes that stand in for them, English first."""
    texts = list(statements.texts[role].get(iri, ()))
    for node in statements.linked(iri, role):
        texts += statements.names.get(node, ())
    return [text for _, text in sorted({(name.language not in ("en", ""), name.text) for name in texts})]


def _facts(statements: Statements, iri: str) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Return an entity's values and relations, with those of its blank nodes, which cannot be matched themselves."""
    values, relations = list(statements.values.get(iri, ())), list(statements.relations.get(iri, ()))
    seen = set()
    for predicate, node in relations:
        if is_blank(node) and (predicate, node) not in seen:
            seen.add((predicate, node))
            values += statements.values.get(node, ())
            values += [(predicate, name.text) for name in statements.names.get(node, ())]
            relations += statements.relations.get(node, ())
    return values, relations


def _property_end(statements: Statements, iri: str, end: Role, opposite: Role) -> tuple[str, ...]:
    """Return a property's domains or ranges; its inverse supplies them where it states none."""
    stated = statements.linked(iri, end) or [
        node for inverse in statements.linked(iri, Role.INVERSE) for node in statements.linked(inverse, opposite)
    ]
    members = statements.operands(stated, Role.UNION)
    return _ordered(
        node for node in members if node.startswith(XSD) or not (is_blank(node) or node.startswith(BUILT_IN))
    )


def _disjoint_groups(statements: Statements) -> Iterator[Iterable[str]]:
    for one, others in statements.links[Role.DISJOINT].items():
        yield from ((one, other) for other in others)
    for node in statements.links[Role.DISJOINT_LIST]:
        if OWL + "AllDisjointClasses" in statements.linked(node, Role.TYPE):
            yield statements.list_items(node, Role.DISJOINT_LIST)
    for node in statements.links[Role.DISJOINT_UNION]:
        yield statements.list_items(node, Role.DISJOINT_UNION)
