"""Uses a third ontology as a bridge between two graphs."""

from collections import defaultdict
from dataclasses import replace

from ontolink.base.text import is_acronym
from ontolink.data.graph import Entity, Graph, Name, Scope
from ontolink.matching.features.equal_names import equal_name_rows
from ontolink.matching.features.term_vectors import identifier_key


def with_background(graph: Graph, background: Graph) -> Graph:
    """Return a copy of a graph in which entities cite their counterpart in the background, and have its exact names.

    A counterpart is found by a cross-reference in either direction, or else by the closest equal name. An entity
    with several equally good ones gets nothing.
    """
    counterparts = _by_name(graph, background) | _by_reference(graph, background)
    entities = (
        _enriched(entity, background.entities[min(rows)]) if len(rows := counterparts.get(row, set())) == 1 else entity
        for row, entity in enumerate(graph)
    )
    return graph.with_entities(entities)


def _enriched(entity: Entity, counterpart: Entity) -> Entity:
    synonyms = (Name(name.text, Scope.EXACT, name.language) for name in counterpart.names if name.scope <= Scope.EXACT)
    # The entity's own names stay first, and with them their scope.
    return replace(
        entity, names=(*entity.names, *synonyms), cross_references=(*entity.cross_references, counterpart.iri)
    )


def _by_reference(graph: Graph, background: Graph) -> dict[int, set[int]]:
    owning = {identifier_key(entity.iri): row for row, entity in enumerate(background)}
    citing = defaultdict(set)
    for row, entity in enumerate(background):
        for reference in entity.cross_references:
            citing[identifier_key(reference)].add(row)
    found = {}
    for row, entity in enumerate(graph):
        keys = [identifier_key(entity.iri), *map(identifier_key, entity.cross_references)]
        if rows := {owning[key] for key in keys if key in owning} or citing.get(keys[0]):
            found[row] = rows
    return found


def _by_name(graph: Graph, background: Graph) -> dict[int, set[int]]:
    own, other = graph.name_table, background.name_table
    by_distance: defaultdict[int, defaultdict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for lefts, rights in equal_name_rows(graph, background):
        for left, right in ((left, right) for left in lefts for right in rights):
            if max(own.ranks[left], other.ranks[right]) <= Scope.EXACT and not is_acronym(own.names[left].text):
                by_distance[int(own.owners[left])][2 * own.ranks[left] + other.ranks[right]].add(
                    int(other.owners[right])
                )
    return {row: found[min(found)] for row, found in by_distance.items()}
