"""Decides which nodes of an RDF graph are entities, and gathers what is said of each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse
from typing import TypeVar

from ontolink.base.text import name_from_iri, normalise, split_iri
from ontolink.data.graph import Entity, Family, Graph, Kind, Name, Origin, Scope
from ontolink.data.vocabulary import BUILT_IN, DEPRECATED_TYPES, KIND_OF_TYPE, OBSOLETE_PARENTS, OWL, XSD, Role
from ontolink.formats.graphs.statements import Statements, is_blank

Sortable = TypeVar("Sortable", str, tuple[str, str])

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
        _build_entities(statements, kinds),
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

    def declare(nodes: Iterable[str], kind: Kind | None) -> None:
        if kind:
            weaker = {None, *list(Kind)[list(Kind).index(kind) :]}
            kinds.update({node: kind for node in nodes if kinds.get(node) in weaker})

    for role, (subject_kind, object_kind) in _IMPLIED_KINDS.items():
        declare(statements.links[role], subject_kind)
        declare(chain.from_iterable(statements.links[role].values()), object_kind)
    excluded = _deprecated(statements)
    members = defaultdict(list)
    for node, types in statements.links[Role.TYPE].items():
        for type_ in types:
            members[type_].append(node)
    for type_, kind in KIND_OF_TYPE.items():
        declare(members[type_], kind)
    # An ontology header, a concept scheme, a datatype, a synonym node and the like.
    built_in = {node for type_, nodes in members.items() if type_.startswith(BUILT_IN) for node in nodes}
    excluded |= built_in.difference(*(members[type_] for type_ in KIND_OF_TYPE))
    for role_or_scope in (*Scope, Role.DEFINITION):
        text_holders = set(chain.from_iterable(statements.links[role_or_scope].values()))
        excluded |= text_holders - kinds.keys()

    instances = statements.subjects - excluded - {node for node, kind in kinds.items() if kind is not Kind.INSTANCE}
    kinds |= dict.fromkeys(instances, Kind.INSTANCE)
    values, relations = (
        [fact for node, facts in table.items() if node in instances for fact in facts]
        for table in (statements.values, statements.relations)
    )
    declare({predicate for predicate, _ in chain(values, relations)}, Kind.PROPERTY)
    # A node that is only ever pointed to is an entity if it is the graph's own, and else a value.
    if pointed_to := {other for _, other in relations} - statements.subjects:
        local_namespaces = {split_iri(node)[0] for node in instances}
        declare((node for node in pointed_to if split_iri(node)[0] in local_namespaces), Kind.INSTANCE)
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


def _build_entities(statements: Statements, kinds: dict[str, Kind]) -> Iterable[Entity]:
    """Fill in one field at a time, for only the entities that have it: most have few."""
    with_name_nodes = statements.about(*Scope)
    entities = {iri: Entity(iri, kind, _names(statements, iri, iri in with_name_nodes)) for iri, kind in kinds.items()}

    def having(*roles: Role) -> Iterator[tuple[str, Entity]]:
        return ((iri, entities[iri]) for iri in statements.about(*roles) if iri in entities)

    for iri, entity in having(Role.DEFINITION, Role.COMMENT):
        entity.definitions = (*_texts(statements, iri, Role.DEFINITION), *_texts(statements, iri, Role.COMMENT))
    for iri, entity in having(Role.CROSS_REFERENCE, Role.EQUIVALENT):
        nodes = (*statements.linked(iri, Role.CROSS_REFERENCE), *statements.linked(iri, Role.EQUIVALENT))
        entity.cross_references = _ordered(
            [*_texts(statements, iri, Role.CROSS_REFERENCE), *filterfalse(is_blank, nodes)]
        )
    for iri, types in statements.links[Role.TYPE].items():
        if iri in entities:
            entities[iri].types = _ordered(filter(kinds.__contains__, types))
    for iri, entity in having(Role.DOMAIN, Role.RANGE, Role.INVERSE):
        if entity.kind.family is Family.PROPERTY:
            entity.domains = _property_end(statements, iri, Role.DOMAIN, Role.RANGE)
            entity.ranges = _property_end(statements, iri, Role.RANGE, Role.DOMAIN)
    for iri, entity in having(Role.BROADER, Role.SUBPROPERTY, Role.SUBCLASS, Role.EQUIVALENT, Role.INTERSECTION):
        parents = [*statements.linked(iri, Role.BROADER), *statements.linked(iri, Role.SUBPROPERTY)]
        if entity.kind is Kind.CLASS:
            parents += (conjuncts := _conjuncts(statements, iri))
            entity.relations = tuple(fact for fact in _restrictions(statements, conjuncts) if fact[1] in kinds)
        entity.parents = _ordered([node for node in parents if node in kinds and node != iri])
    for iri, entity in entities.items():
        values, relations = _facts(statements, iri)
        inner = list(entity.relations)
        for fact in relations:
            if fact[1] in kinds:
                inner.append(fact)
            elif not is_blank(fact[1]):
                values.append(fact)
        entity.relations, entity.values = _ordered(inner), _ordered(values)
    return entities.values()


def _conjuncts(statements: Statements, iri: str) -> set[str]:
    """Return the classes and restrictions that a class is stated to lie within."""
    expressions = [
        *statements.linked(iri, Role.SUBCLASS),
        *filter(is_blank, statements.linked(iri, Role.EQUIVALENT)),
        *statements.list_items(iri, Role.INTERSECTION),
    ]
    return statements.operands(expressions, Role.INTERSECTION)


def _restrictions(statements: Statements, nodes: Iterable[str]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        for predicate in filterfalse(is_blank, statements.linked(node, Role.ON_PROPERTY)):
            for filler in statements.operands(statements.linked(node, Role.FILLER), Role.UNION):
                yield predicate, filler


def _names(statements: Statements, iri: str, has_name_nodes: bool) -> tuple[Name, ...]:
    stated = statements.names.get(iri, ())
    if len(stated) == 1 and not has_name_nodes and stated[0].scope is Scope.LABEL:
        return (stated[0],)
    names = set(stated)
    for scope in Scope if has_name_nodes else ():
        for node in statements.linked(iri, scope):
            names.update(Name(name.text, scope, name.language) for name in statements.names.get(node, ()))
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
