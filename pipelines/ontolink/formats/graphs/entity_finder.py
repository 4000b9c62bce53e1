"""Decides which nodes of an RDF graph are entities, and of which kind."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

from ontolink.base.text import split_iri
from ontolink.data.graph import Family, Kind, Scope
from ontolink.data.vocabulary import (
    BUILT_IN,
    EQUIVALENCES,
    KIND_OF_TYPE,
    OBO,
    OBO_BOOKKEEPING,
    OBO_BOOKKEEPING_PARENTS,
    OWL,
    SKOS,
    Role,
)
from ontolink.formats.graphs.statements import Statements, is_blank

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
    Role.USUAL_DOMAIN: (Kind.PROPERTY, Kind.CLASS),
    Role.USUAL_RANGE: (Kind.PROPERTY, Kind.CLASS),
    Role.ON_PROPERTY: (None, Kind.PROPERTY),
    Role.BROADER: (Kind.CONCEPT, Kind.CONCEPT),
    Role.NARROWER: (Kind.CONCEPT, Kind.CONCEPT),
    Role.IN_SCHEME: (Kind.CONCEPT, None),
}
_NOT_IN_IRI = re.compile(r'[\s"<>]')
# A class of which this share are concepts, by their broader terms, is a class of concepts.
_MIN_SHARE_OF_CONCEPTS = 0.25


def find_entities(statements: Statements, obsolete: Collection[str]) -> dict[str, Kind]:
    """Return each entity's kind, and note what is left out."""
    members = defaultdict(list)
    for node, types in statements.links[Role.TYPE].items():
        for type_ in types:
            members[type_].append(node)
    kinds = _stated_kinds(statements, members)
    excluded = _machinery(statements, members, kinds).union(obsolete)
    _add_instances(statements, kinds, excluded)
    kinds = {node: kind for node, kind in kinds.items() if not (node in excluded or node.startswith(("_:", *BUILT_IN)))}
    invalid = {
        node
        for node in kinds.keys() - statements.subjects
        if _NOT_IN_IRI.search(node) and (kinds[node].family is Family.CLASS or node.count("://") > 1)
    }
    mentioned = _only_mentioned(statements, kinds, members) - invalid
    _note_other_nodes(statements, statements.subjects.difference(kinds, obsolete, members.get(OWL + "Ontology", ())))
    statements.notes.add_all("references skipped as no valid IRI", invalid, is_fault=True)
    statements.notes.add_all("terms skipped as only mentioned", mentioned)
    for node in invalid | mentioned:
        del kinds[node]
    return kinds


def _note_other_nodes(statements: Statements, nodes: set[str]) -> None:
    labelled = {
        statements.names[node][0].text
        for node in nodes.intersection(statements.names)
        if is_blank(node) and statements.names[node]
    }
    statements.notes.add_all("names of blank nodes, which are never matched themselves", labelled)
    rest = {node for node in nodes if not node.startswith("_:")}
    statements.notes.add_all("built-in terms, schemes and holders of a name or definition skipped", rest)


def _declare(kinds: dict[str, Kind], nodes: Iterable[str], kind: Kind | None) -> None:
    if kind:
        weaker = {None, *list(Kind)[list(Kind).index(kind) + 1 :]}
        kinds.update({node: kind for node in nodes if kinds.get(node) in weaker})


def _stated_kinds(statements: Statements, members: dict[str, list[str]]) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for role, (subject_kind, object_kind) in _IMPLIED_KINDS.items():
        _declare(kinds, statements.links[role], subject_kind)
        _declare(kinds, chain.from_iterable(statements.links[role].values()), object_kind)
    for type_, kind in KIND_OF_TYPE.items():
        _declare(kinds, members.get(type_, ()), kind)
    # An excerpt of a thesaurus still lists the top concepts that it leaves out.
    _declare(kinds, statements.subjects & {*chain(*statements.links[Role.TOP_CONCEPT].values())}, Kind.CONCEPT)
    concept_classes = _with_subclasses(statements, SKOS + "Concept")
    concept_classes.update(
        type_
        for type_, nodes in members.items()
        if not type_.startswith(BUILT_IN)
        and sum(kinds.get(node) is Kind.CONCEPT for node in nodes) >= _MIN_SHARE_OF_CONCEPTS * len(nodes)
    )
    _declare(kinds, chain.from_iterable(members.get(type_, ()) for type_ in concept_classes), Kind.CONCEPT)
    return kinds


def _with_subclasses(statements: Statements, root: str) -> set[str]:
    edges = statements.links[Role.SUBCLASS]
    if not any(root in parents for parents in edges.values()):
        return {root}
    children = defaultdict(list)
    for node, parents in edges.items():
        for parent in parents:
            children[parent].append(node)
    found, pending = set(), [root]
    while pending:
        found.add(node := pending.pop())
        pending += children.pop(node, ())
    return found


def _machinery(statements: Statements, members: dict[str, list[str]], kinds: dict[str, Kind]) -> set[str]:
    """Return the ontology headers, concept schemes, datatypes, synonym nodes, OBO subsets and the like."""
    built_in = {
        node
        for type_, nodes in members.items()
        if type_.startswith(BUILT_IN) and type_ not in KIND_OF_TYPE
        for node in nodes
    }
    found = built_in.difference(*(members.get(type_, ()) for type_ in KIND_OF_TYPE))
    for role in (*Scope, Role.DEFINITION):
        found |= set(chain.from_iterable(statements.links[role].values())) - kinds.keys()
    found |= statements.about(Role.TOP_CONCEPT, Role.IMPORT) - kinds.keys()
    subproperties = statements.links[Role.SUBPROPERTY].items()
    return found.union(
        OBO_BOOKKEEPING, (node for node, parents in subproperties if OBO_BOOKKEEPING_PARENTS & {*parents})
    )


def _add_instances(statements: Statements, kinds: dict[str, Kind], excluded: set[str]) -> None:
    instances = statements.subjects - excluded - {node for node, kind in kinds.items() if kind is not Kind.INSTANCE}
    kinds |= dict.fromkeys(instances, Kind.INSTANCE)
    values = (fact for node, facts in statements.values.items() if node in instances for fact in facts)
    relations = [fact for node, facts in statements.relations.items() if node in instances for fact in facts]
    _declare(kinds, {fact[0] for fact in chain(values, relations)}, Kind.PROPERTY)
    # A node that is only ever pointed to is an entity if it is the graph's own, and else a value.
    if pointed_to := {other for _, other in relations} - statements.subjects:
        local_namespaces = {split_iri(node)[0] for node in instances}
        _declare(kinds, (node for node in pointed_to if split_iri(node)[0] in local_namespaces), Kind.INSTANCE)


def _only_mentioned(statements: Statements, kinds: dict[str, Kind], members: dict[str, list[str]]) -> set[str]:
    """Return other vocabularies' terms that the file refers to, and at most declares, but says nothing about.

    A vocabulary is the file's own if the file describes one of its terms. The classes and properties in which the
    file's instances are stated count as its own too.
    """
    roles = [role for role in (*Role, *Scope) if role is not Role.TYPE and role not in EQUIVALENCES]
    bare = kinds.keys() - statements.about(*roles).union(statements.names, statements.values, statements.relations)
    bare = {node for node in bare if kinds[node] is not Kind.INSTANCE or node in statements.subjects}
    bare = {node for node in bare if all(type_ in KIND_OF_TYPE for type_ in statements.linked(node, Role.TYPE))}
    if not bare:
        return bare
    own = {split_iri(node)[0] for node in kinds.keys() - bare or statements.about(*EQUIVALENCES)} - {OBO}
    foreign = {node for node in bare if split_iri(node)[0] not in own}
    if not foreign:
        return foreign
    referred = {other for links in statements.links.values() for others in links.values() for other in others}
    referred.update(other for facts in statements.relations.values() for _, other in facts)
    referred.update(node for node in foreign if kinds[node] is Kind.ANNOTATION_PROPERTY)
    equating = foreign & statements.about(*EQUIVALENCES)
    referred.update(
        node
        for node in equating
        if any(split_iri(other)[0] in own for role in EQUIVALENCES for other in statements.linked(node, role))
    )
    in_use = {type_ for type_, nodes in members.items() if any(kinds.get(node) is Kind.INSTANCE for node in nodes)}
    for table in (statements.values, statements.relations):
        in_use.update(fact[0] for node, facts in table.items() if kinds.get(node) is Kind.INSTANCE for fact in facts)
    mentioned = (foreign & referred) - in_use
    # A file may keep its classes apart from its properties, and say no more of them than that they exist.
    families = {kind.family for kind in {kind for node, kind in kinds.items() if node not in mentioned}}
    return {
        node
        for node in mentioned
        if kinds[node].family in families or kinds[node] is Kind.ANNOTATION_PROPERTY or node.startswith(OBO)
    }
