"""Turns the statements of an RDF graph, or of an ontology that maps to one, into a `Graph`."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, filterfalse, product
from typing import TypeVar

from ontolink.data.graph import Entity, Family, Graph, Kind, ObsoleteTerm, Origin
from ontolink.data.vocabulary import (
    BUILT_IN,
    DEPRECATED_TYPES,
    EQUIVALENCES,
    FILLERS,
    OBSOLETE_PARENTS,
    OWL,
    REPLACEMENT_PROPERTIES,
    XSD,
    Role,
    obo_iri,
)
from ontolink.formats.graphs.declared_roles import apply_declared_roles
from ontolink.formats.graphs.entity_finder import find_entities
from ontolink.formats.graphs.entity_names import names_of, texts_of
from ontolink.formats.graphs.rdf_axioms import read_axioms
from ontolink.formats.graphs.statements import Statements, is_blank

Sortable = TypeVar("Sortable", str, tuple[str, str])


def build_graph(
    statements: Statements,
    name: str,
    syntax: str,
    missing_imports: Iterable[str] = (),
    imported: Mapping[str, frozenset[str]] | None = None,
) -> Graph:
    """Build the graph. The result does not depend on the order of the statements."""
    apply_declared_roles(statements)
    _add_implied_links(statements)
    obsolete = _obsolete_terms(statements)
    kinds = find_entities(statements, obsolete)
    entities = _build_entities(statements, kinds)
    skipped = {*missing_imports, *statements.remote_contexts}
    statements.notes.add_all("obsolete terms skipped", set(obsolete))
    statements.notes.add_all("imports and remote contexts skipped, since nothing is fetched", skipped, is_fault=True)
    iri = _main_header(statements, imported or {})
    versions = sorted(statements.linked(iri, Role.VERSION)) or texts_of(statements, iri, Role.VERSION)
    return Graph(
        entities,
        name=name,
        iri=iri,
        version=versions[0] if versions else "",
        prefixes={prefix: namespace for prefix, namespace in statements.prefixes.items() if prefix},
        obsolete=obsolete,
        disjoint_groups=_disjoint_entities(statements, kinds),
        axioms=read_axioms(statements, kinds),
        skipped=skipped,
        origin=Origin(
            syntax, name_sources=statements.name_predicates, notes=statements.notes.listed(), imported=imported or {}
        ),
    )


def headers(statements: Statements) -> set[str]:
    """Return the IRIs of the ontologies that have been read."""
    types = statements.links[Role.TYPE].items()
    return {node for node, listed in types if OWL + "Ontology" in listed and not is_blank(node)}


def _main_header(statements: Statements, imported: Mapping[str, frozenset[str]]) -> str:
    own = headers(statements).difference(*imported.values())
    return min(own.difference(*statements.links[Role.IMPORT].values()) or own, default="")


def _ordered(items: Iterable[Sortable]) -> tuple[Sortable, ...]:
    return tuple(sorted(set(items)))


def _add_implied_links(statements: Statements) -> None:
    links = statements.links
    for parent, children in links[Role.NARROWER].items():
        for child in children:
            links[Role.BROADER][child].append(parent)
    for one, others in list(links[Role.INVERSE].items()):
        for other in list(others):
            links[Role.INVERSE][other].append(one)


def _obsolete_terms(statements: Statements) -> dict[str, ObsoleteTerm]:
    flags = statements.texts[Role.DEPRECATED]
    found = {node for node, values in flags.items() if any(value.text.lower() in ("true", "1") for value in values)}
    markers = {Role.TYPE: DEPRECATED_TYPES, Role.SUBCLASS: OBSOLETE_PARENTS, Role.SUBPROPERTY: OBSOLETE_PARENTS}
    for role, marks in markers.items():
        found.update(node for node, others in statements.links[role].items() if not marks.isdisjoint(others))

    def as_iri(reference: str) -> str:
        prefix, colon, local = reference.partition(":")
        if local.startswith("//") or prefix == "urn":
            return reference
        if prefix in statements.prefixes:
            return statements.prefixes[prefix] + local
        return obo_iri(reference) if colon or "_" in reference else reference

    terms = {}
    for node in filterfalse(is_blank, found):
        facts = (*statements.values.get(node, ()), *statements.relations.get(node, ()))
        suggested = [name.text for name in statements.texts[Role.CONSIDER].get(node, ())]
        label = min(statements.names.get(node, ()), key=lambda name: (name.scope, name.text), default=None)
        terms[node] = ObsoleteTerm(
            label.text if label else "",
            _ordered(as_iri(fact[1]) for fact in facts if fact[0] in REPLACEMENT_PROPERTIES),
            _ordered(map(as_iri, (*suggested, *statements.linked(node, Role.CONSIDER)))),
        )
    # The id of a term that was merged into another lives on as that term's alternative id.
    for node, former_ids in sorted(statements.texts[Role.FORMER_ID].items()):
        for former in (as_iri(name.text) for name in former_ids):
            term = terms.get(former, ObsoleteTerm())
            if not term.replaced_by and former != node and (former in terms or former not in statements.subjects):
                terms[former] = term._replace(replaced_by=(node,))
    return terms


def _build_entities(statements: Statements, kinds: dict[str, Kind]) -> Iterable[Entity]:
    """Fill in one field at a time, for only the entities that have it: most have few."""
    entities = {iri: Entity(iri, kinds[iri], names) for iri, names in names_of(statements, kinds).items()}

    def having(*roles: Role) -> Iterator[tuple[str, Entity]]:
        return ((iri, entities[iri]) for iri in statements.about_in_order(*roles) if iri in entities)

    for role in (Role.DEFINITION, Role.COMMENT):
        for iri, entity in having(role):
            entity.definitions += tuple(texts_of(statements, iri, role))
    for iri, entity in having(Role.CROSS_REFERENCE):
        entity.cross_references = _ordered(name.text for name in statements.texts[Role.CROSS_REFERENCE].get(iri, ()))
    for iri, others in _equivalents(statements, kinds).items():
        entities[iri].cross_references = _ordered((*entities[iri].cross_references, *others))
    for iri, types in statements.links[Role.TYPE].items():
        if iri in entities and not kinds.keys().isdisjoint(types):
            entities[iri].types = _ordered(filter(kinds.__contains__, types))
    for _, entity in having(Role.DOMAIN, Role.RANGE, Role.USUAL_DOMAIN, Role.USUAL_RANGE, Role.INVERSE):
        if entity.kind.family is Family.PROPERTY:
            _add_property_ends(statements, entity)
    for iri, entity in having(Role.BROADER, Role.SUBPROPERTY):
        parents = (*statements.linked(iri, Role.BROADER), *statements.linked(iri, Role.SUBPROPERTY))
        entity.parents = _ordered(node for node in parents if node in kinds and node != iri)
    for _, entity in having(Role.SUBCLASS, Role.EQUIVALENT, Role.INTERSECTION):
        if entity.kind is Kind.CLASS:
            _add_superclasses(statements, entity, kinds)
    for iri, _ in having(Role.UNION, Role.DISJOINT_UNION, Role.EQUIVALENT):
        for member in _union_members(statements, iri):
            if member != iri and kinds.get(member) is kinds[iri] is Kind.CLASS:
                entities[member].parents = _ordered((*entities[member].parents, iri))
    for iri in filter(entities.__contains__, statements.values | statements.relations):
        _add_facts(statements, entities[iri], kinds)
    return entities.values()


def _equivalents(statements: Statements, kinds: dict[str, Kind]) -> dict[str, list[str]]:
    """Return what each entity is stated to be the same as, whichever of the two the statement begins with."""
    found: dict[str, list[str]] = {}
    for role in EQUIVALENCES:
        for node, others in statements.links[role].items():
            for other in others:
                if node in kinds:
                    # Older OBO exports put the identifier on a node of its own.
                    held = statements.names.get(other, ()) if role is Role.CROSS_REFERENCE else ()
                    found.setdefault(node, []).extend(filterfalse(is_blank, (other, *(name.text for name in held))))
                elif other in kinds and not is_blank(node):
                    found.setdefault(other, []).append(node)
    return found


def _add_superclasses(statements: Statements, entity: Entity, kinds: dict[str, Kind]) -> None:
    """Add the classes and restrictions that a class is stated to lie within."""
    iri, links = entity.iri, statements.links
    above = links[Role.SUBCLASS].get(iri, [])
    # Most classes have only named parents, and need none of this.
    if iri in links[Role.EQUIVALENT] or iri in links[Role.INTERSECTION] or not all(map(kinds.__contains__, above)):
        equal = filter(is_blank, statements.linked(iri, Role.EQUIVALENT))
        conjuncts = statements.operands(
            [*above, *equal, *statements.list_items(iri, Role.INTERSECTION)], Role.INTERSECTION
        )
        entity.relations = _ordered(fact for fact in _restrictions(statements, conjuncts) if fact[1] in kinds)
        above = [node for node in conjuncts if node in kinds]
    if len(above) == 1 and above[0] != iri and not entity.parents:
        entity.parents = (above[0],)
    else:
        entity.parents = tuple(sorted({*entity.parents, *above} - {iri}))


def _union_members(statements: Statements, iri: str) -> set[str]:
    unions = [*filter(is_blank, statements.linked(iri, Role.EQUIVALENT)), *statements.list_items(iri, Role.UNION)]
    return statements.operands([*unions, *statements.list_items(iri, Role.DISJOINT_UNION)], Role.UNION)


def _restrictions(statements: Statements, nodes: Iterable[str]) -> Iterator[tuple[str, str]]:
    links, maxima, counts = statements.links, statements.texts[Role.MAX_COUNT], statements.texts[Role.EXACT_COUNT]
    for node in filter(links[Role.ON_PROPERTY].__contains__, nodes):
        # "At most 0" denies the very edge that it mentions.
        limits = (*maxima.get(node, ()), *counts.get(node, ()))
        if not limits or all(limit.text.strip("0") for limit in limits):
            fillers = [filler for role in FILLERS for filler in links[role].get(node, ())]
            predicates = filterfalse(is_blank, links[Role.ON_PROPERTY][node])
            yield from product(predicates, statements.operands(fillers, Role.UNION))


def _add_facts(statements: Statements, entity: Entity, kinds: dict[str, Kind]) -> None:
    """Add an entity's values and relations, with those of its blank nodes, which cannot be matched themselves."""
    values = [value[:2] for value in statements.values.get(entity.iri, ())]
    pending, relations, seen = list(statements.relations.get(entity.iri, ())), list(entity.relations), set()
    for fact in pending:
        predicate, node = fact
        if node in kinds:
            relations.append(fact)
        elif not is_blank(node):
            values.append(fact)
        elif fact not in seen:
            seen.add(fact)
            values += [value[:2] for value in statements.values.get(node, ())]
            values += [(predicate, name.text) for name in statements.names.get(node, ())]
            pending += statements.relations.get(node, ())
    entity.relations, entity.values = _ordered(relations), _ordered(values)


def _add_property_ends(statements: Statements, entity: Entity) -> None:
    """Add a property's domains and ranges. Its inverse supplies them where it states none."""
    ends = []
    inverses = statements.linked(entity.iri, Role.INVERSE)
    for end, usual, opposite in (
        (Role.DOMAIN, Role.USUAL_DOMAIN, Role.RANGE),
        (Role.RANGE, Role.USUAL_RANGE, Role.DOMAIN),
    ):
        hints = statements.linked(entity.iri, usual)
        entity.ends_are_hints |= bool(hints)
        stated = [*statements.linked(entity.iri, end), *hints]
        stated = stated or [*chain.from_iterable(statements.linked(inverse, opposite) for inverse in inverses)]
        members = statements.operands(stated, Role.UNION, Role.INTERSECTION)
        ends.append(
            _ordered(node for node in members if node.startswith(XSD) or not node.startswith(("_:", *BUILT_IN)))
        )
    entity.domains, entity.ranges = ends


def _disjoint_entities(statements: Statements, kinds: dict[str, Kind]) -> set[tuple[str, ...]]:
    """Return the disjoint groups. The subclasses of a class that is only mentioned stand in for it."""
    stated = [set(group) for group in _disjoint_groups(statements)]
    below: dict[str, list[str]] = {node: [] for group in stated for node in group if node not in kinds}
    for node, parents in statements.links[Role.SUBCLASS].items() if below else ():
        for parent in below.keys() & parents if node in kinds else ():
            below[parent].append(node)
    groups = set()
    for group in stated:
        kept = [node for node in group if node in kinds]
        groups.add(_ordered(kept))
        groups.update(_ordered((*kept, child)) for node in group - {*kept} for child in below[node])
    return {group for group in groups if len(group) > 1}


def _disjoint_groups(statements: Statements) -> Iterator[Iterable[str]]:
    for one, others in statements.links[Role.DISJOINT].items():
        yield from ((one, other) for other in others)
    for node in statements.links[Role.DISJOINT_LIST]:
        if OWL + "AllDisjointClasses" in statements.linked(node, Role.TYPE):
            yield statements.list_items(node, Role.DISJOINT_LIST)
    for node in statements.links[Role.DISJOINT_UNION]:
        yield statements.list_items(node, Role.DISJOINT_UNION)
