"""Finds the entities of two graphs that carry the same name."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, count

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, best_per_pair, ints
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
    found = [
        (left, right, len(lefts) == len(rights) == 1 and _settles(source, left, target, right))
        for lefts, rights in equal_name_rows(source, target)
        for left in lefts
        for right in rights
    ]
    settling: Floats = np.array([settles for _, _, settles in found], np.float32)
    sources, targets, settling = best_per_pair(
        source.name_table.owners[ints(left for left, _, _ in found)],
        target.name_table.owners[ints(right for _, right, _ in found)],
        settling,
    )
    # An entity whose names point to two different partners is settled by neither.
    has_one_partner = (np.bincount(sources, settling)[sources] == 1) & (np.bincount(targets, settling)[targets] == 1)
    return sources, targets, (settling > 0) & has_one_partner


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
