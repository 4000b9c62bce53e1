"""Makes two graphs comparable where what each file states by itself would hide their matches.

The stages compare an entity only with those of its own family. But a table does not say what its rows are, and one
vocabulary's concept is another's instance.
"""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from ontolink.base.arrays import Bools
from ontolink.data.graph import Family, Graph, Kind, Scope
from ontolink.data.languages import main_language
from ontolink.formats.graphs.entity_names import with_local_name

_KIND_OF_FAMILY = {Family.CLASS: Kind.CONCEPT, Family.PROPERTY: Kind.PROPERTY, Family.INSTANCE: Kind.INSTANCE}


def make_comparable(source: Graph, target: Graph, kinds: Collection[Kind] = ()) -> tuple[Graph, Graph]:
    """Return the graphs as the stages should see them. `kinds` are those that the user wants; none means all.

    Describe results by the original graphs, since kinds may differ here.
    """
    source, target = _without_import(source, target), _without_import(target, source)
    source, target = _with_local_names(source, target), _with_local_names(target, source)
    match source.origin.states_kinds, target.origin.states_kinds:
        case False, False:
            return _two_tables(source, target, kinds)
        case False, True:
            return _table_and_graph(source, target, kinds)
        case True, False:
            return _table_and_graph(target, source, kinds)[::-1]
    return _concepts_as_instances(source, target), _concepts_as_instances(target, source)


def _without_import(graph: Graph, other: Graph) -> Graph:
    """Where one graph imports the other, the imported terms belong to the other side alone."""
    imported = graph.origin.imported and graph.origin.imported.get(str(Path(other.name).resolve()))
    return graph.only(entity.iri not in imported for entity in graph) if imported else graph


def _with_local_names(graph: Graph, other: Graph) -> Graph:
    """Add local names where no label is in the other side's language. The reader has done so for English."""
    if not graph.origin.states_kinds or (language := main_language(other)) in ("en", main_language(graph)):
        return graph
    return graph.with_entities(
        entity
        if any(name.language == language for name in entity.names)
        else replace(entity, names=with_local_name(entity.iri, entity.names))
        for entity in graph
    )


def _as_family(graph: Graph, family: Family, marked: Bools | bool = True) -> Graph:
    return graph.with_kind(_KIND_OF_FAMILY[family], marked & (graph.families != family))


def _two_tables(source: Graph, target: Graph, kinds: Collection[Kind]) -> tuple[Graph, Graph]:
    """Two tables of records are matched as instances. Anything else is matched as concepts."""
    families = {kind.family for kind in kinds}
    if len(families) != 1:
        are_records = all((graph.families == Family.INSTANCE).all() for graph in (source, target))
        families = {Family.INSTANCE if are_records else Family.CLASS}
    return _as_family(source, min(families)), _as_family(target, min(families))


def _table_and_graph(table: Graph, graph: Graph, kinds: Collection[Kind]) -> tuple[Graph, Graph]:
    """Bring the rows, and the entities that they may match, into one family."""
    wanted = np.array([not kinds or entity.kind in kinds for entity in graph], bool)
    is_property = graph.families == Family.PROPERTY
    if is_property[wanted].all():
        return _as_family(table, Family.PROPERTY), graph
    if not kinds:
        wanted &= ~is_property
    are_records = (table.families == Family.INSTANCE).all()
    if are_records and 2 * (graph.families[wanted] == Family.INSTANCE).sum() > wanted.sum():
        # Such a graph's few classes are the types of its records, and join them only for an equal name.
        return table, _as_family(graph, Family.INSTANCE, wanted & _named(graph, _keys(table, True)))
    if kinds:  # An unwanted entity must not take a row from a wanted one.
        graph = _as_family(graph, Family.INSTANCE, ~wanted & ~is_property)
    return _as_family(table, Family.CLASS), _as_family(graph, Family.CLASS, wanted)


def _concepts_as_instances(graph: Graph, other: Graph) -> Graph:
    """Turn concepts into instances where that is what the other graph calls the same things."""
    other_instances = other.families == Family.INSTANCE
    if not other_instances.any() or not (concepts := np.array([e.kind is Kind.CONCEPT for e in graph], bool)).any():
        return graph
    own_instances, other_classes = graph.families == Family.INSTANCE, other.families == Family.CLASS
    like_classes = concepts & _named(graph, _keys(other, other_classes))
    # A category often has the name of an instance of its own graph, and must not become that instance's rival.
    like_instances = (
        concepts & ~like_classes & _named(graph, _keys(other, other_instances) - _keys(graph, own_instances))
    )
    if like_classes.any() or like_instances.any():
        are_most = like_instances.sum() > like_classes.sum()
    else:
        are_most = not own_instances.any() and other_instances.sum() > other_classes.sum()
    return graph.with_kind(Kind.INSTANCE, concepts & ~like_classes if are_most else like_instances)


def _keys(graph: Graph, marked: Bools | bool) -> set[str]:
    """Return the marked entities' labels and exact synonyms, normalised."""
    table = graph.name_table
    rows = np.flatnonzero(np.broadcast_to(marked, len(graph))[table.owners] & (table.ranks <= Scope.EXACT))
    return {table.keys[row] for row in rows.tolist()}


def _named(graph: Graph, keys: set[str]) -> Bools:
    table, marked = graph.name_table, np.zeros(len(graph), bool)
    marked[table.owners[np.array([key in keys for key in table.keys], bool) & (table.ranks <= Scope.EXACT)]] = True
    return marked
