"""Finds the entities of two graphs that carry the same name."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, count

import numpy as np

from ontolink.base.arrays import Bools, Ints, best_per_pair, ints, margins
from ontolink.base.text import is_acronym
from ontolink.data.graph import Graph, Kind, Scope

# A name with more pairs of bearers than this tells none of them apart.
MAX_PAIRS_PER_NAME = 400

_EXCLUSIVE_KINDS = {Kind.OBJECT_PROPERTY, Kind.DATA_PROPERTY, Kind.ANNOTATION_PROPERTY}


def equal_name_rows(source: Graph, target: Graph) -> Iterator[tuple[list[int], list[int]]]:
    """Yield, for each name that compatible entities of both graphs carry, its rows in the two name tables."""
    shared = set(source.name_table.keys).intersection(target.name_table.keys)
    in_source, in_target = _rows_by_name(source, shared), _rows_by_name(target, shared)
    for key, source_rows in in_source.items():
        if (target_rows := in_target.get(key)) and len(source_rows) * len(target_rows) <= MAX_PAIRS_PER_NAME:
            yield source_rows, target_rows


def _rows_by_name(graph: Graph, wanted: set[str]) -> dict[tuple[int, str], list[int]]:
    table = graph.name_table
    rows, families = defaultdict(list), graph.families[table.owners].tolist()
    for row in compress(count(), map(wanted.__contains__, table.keys)):
        rows[families[row], table.keys[row]].append(row)
    return rows


def equal_names(source: Graph, target: Graph) -> tuple[Ints, Ints, Bools]:
    """Return the pairs of entities that share a name, and whether that settles each."""
    found = []
    for lefts, rights in equal_name_rows(source, target):
        foremost = _foremost(source, lefts), _foremost(target, rights)
        found += [
            (left, right, _strength(source, left, target, right) if (left, right) == foremost else 0)
            for left in lefts
            for right in rights
        ]
    sources, targets, strengths = best_per_pair(
        source.name_table.owners[ints(left for left, _, _ in found)],
        target.name_table.owners[ints(right for _, right, _ in found)],
        np.array([strength for _, _, strength in found], np.float32),
    )
    # An entity whose names point equally to two different partners is settled by neither.
    return sources, targets, np.minimum(margins(sources, strengths), margins(targets, strengths)) > 0


def _foremost(graph: Graph, rows: list[int]) -> int | None:
    """Return the only bearer of a name, or else the only one whose label it is."""
    if len(rows) > 1:
        rows = [row for row in rows if graph.name_table.names[row].scope is Scope.LABEL]
    return rows[0] if len(rows) == 1 else None


def _strength(source: Graph, left: int, target: Graph, right: int) -> int:
    """Return 2 for two labels, 1 for a label and an exact synonym, and 0 where the equality settles nothing."""
    scopes = source.name_table.names[left].scope, target.name_table.names[right].scope
    return _settles(source, left, target, right) * (2 - max(scopes))


def _settles(source: Graph, left: int, target: Graph, right: int) -> bool:
    one, other = source.name_table.names[left], target.name_table.names[right]
    kinds = {
        source.entities[source.name_table.owners[left]].kind,
        target.entities[target.name_table.owners[right]].kind,
    }
    return (
        min(one.scope, other.scope) is Scope.LABEL
        and max(one.scope, other.scope) <= Scope.EXACT
        and not (is_acronym(one.text) or is_acronym(other.text))
        and (one.language == other.language or not one.language or not other.language)
        and len(kinds & _EXCLUSIVE_KINDS) < 2
    )
