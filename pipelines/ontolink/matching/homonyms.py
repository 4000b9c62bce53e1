"""Tells apart the entities of one graph that have the same label, by the words of their parents."""

from collections import defaultdict
from dataclasses import replace

from ontolink.base.text import FUNCTION_WORDS, normalise
from ontolink.data.graph import Entity, Family, Graph, Name, Scope

_MAX_ADDED_WORDS = 4


def with_qualified_homonyms(graph: Graph) -> Graph:
    """Return a graph in which "teratoma" under "ovarian tumour" is "ovarian teratoma", if there is another.

    A tree repeats a label under several parents where the parent is part of what it means. The bare label is then
    only a broader name. If no label is repeated so, the graph is returned as it is.
    """
    bearers = defaultdict(list)
    for entity in graph:
        if len(entity.parents) == 1 and entity.names and entity.kind.family is Family.CLASS:
            bearers[entity.label.casefold()].append(entity)
    renamed = {}
    for entities in (entities for entities in bearers.values() if len(entities) > 1):
        contexts = [_parents_words(graph, entity) for entity in entities]
        common = set(contexts[0]).intersection(*contexts[1:]) | FUNCTION_WORDS | {*normalise(entities[0].label).split()}
        for entity, context in zip(entities, contexts, strict=True):
            if 0 < len(added := [word for word in context if word not in common]) <= _MAX_ADDED_WORDS:
                qualified = Name(" ".join([*added, entity.label]), Scope.LABEL, entity.names[0].language)
                renamed[entity.iri] = replace(
                    entity, names=(qualified, entity.names[0]._replace(scope=Scope.BROAD), *entity.names[1:])
                )
    return graph.with_entities(renamed.get(entity.iri, entity) for entity in graph) if renamed else graph


def _parents_words(graph: Graph, entity: Entity) -> list[str]:
    return normalise(graph[entity.parents[0]].label).split() if entity.parents[0] in graph else []
