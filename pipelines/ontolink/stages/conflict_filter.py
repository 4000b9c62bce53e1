"""The stage that keeps an alignment consistent with what the two graphs declare."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from ontolink.alignment import EQUIVALENT, Alignment
from ontolink.formats.vocabulary import XSD
from ontolink.graph import Family, Graph
from ontolink.shared_terms import shared_iris
from ontolink.stages.base import Stage
from ontolink.stages.known_pairs import ACCEPTED

Node = tuple[int, str]
"""An IRI on side 0 or 1."""

_DATATYPE_FAMILIES = {
    XSD + name: family
    for family, names in {
        "truth": "boolean",
        "time": "date dateTime dateTimeStamp time",
        "number": "byte decimal double float int integer long negativeInteger nonNegativeInteger nonPositiveInteger "
        "positiveInteger short unsignedByte unsignedInt unsignedLong unsignedShort",
    }.items()
    for name in names.split()
}


class ConflictFilter(Stage):
    """Drops the weakest pair of each conflict, be it a certain one. Pairs that a user accepted always stay.

    Pairs conflict if, through both hierarchies, they put something under two classes that are declared disjoint. A
    pair of properties is dropped if their domains, or their ranges, are disjoint, lie on different branches of the
    joined hierarchy, or are datatypes of different sorts. Unless most properties have a partner, which shows that
    the graphs share a schema, a like name may be chance, and the declared domains and ranges must be the same.
    """

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        ordered = alignment.sorted()
        is_accepted = ordered.evidence.get(ACCEPTED, np.zeros(len(ordered))) == 1
        rows = np.lexsort((-ordered.confidences, ~is_accepted))
        rows = rows[ordered.relations[rows] == EQUIVALENT]
        families = source.families[source.rows(ordered.sources[rows])]
        kept = np.ones(len(ordered), bool)
        merged = _MergedHierarchy(source, target)
        has_disjoint = source.disjoint_groups or target.disjoint_groups
        for family in (Family.CLASS, Family.INSTANCE) if has_disjoint else (Family.CLASS,):
            for row in rows[families == family].tolist():
                kept[row] = merged.equate((0, ordered.sources[row]), (1, ordered.targets[row]), force=is_accepted[row])
        properties = rows[families == Family.PROPERTY]
        shares_schema = any(
            2 * len(set(iris[properties])) >= (graph.families == Family.PROPERTY).sum()
            for graph, iris in ((source, ordered.sources), (target, ordered.targets))
        )
        for row in properties.tolist():
            left, right = source[ordered.sources[row]], target[ordered.targets[row]]
            ends = [(left.domains, right.domains), (left.ranges, right.ranges)]
            kept[row] = is_accepted[row] or all(
                not _clash(merged, *end) and (shares_schema or merged.are_same(*end)) for end in ends if all(end)
            )
        return ordered.select(kept)


def _clash(merged: "_MergedHierarchy", ones: Sequence[str], others: Sequence[str]) -> bool:
    def clash(one: str, other: str) -> bool:
        families = {_DATATYPE_FAMILIES.get(one), _DATATYPE_FAMILIES.get(other)} - {None}
        return (
            len(families) > 1 or merged.are_disjoint((0, one), (1, other)) or merged.are_unrelated((0, one), (1, other))
        )

    return all(clash(one, other) for one in ones for other in others)


class _MergedHierarchy:
    """Both hierarchies, joined by the pairs so far.

    Each place in a disjoint group is one bit. A node holds the bits of the classes that it is under, and the bits
    that those exclude; it is unsatisfiable where the two meet.
    """

    def __init__(self, source: Graph, target: Graph) -> None:
        self._below: defaultdict[Node, list[Node]] = defaultdict(list)
        self._bits: dict[Node, tuple[int, int]] = {}
        self._graphs = source, target
        self._equals: defaultdict[Node, list[Node]] = defaultdict(list)
        self._ancestors = cache(self._find_ancestors)
        for side, graph in enumerate((source, target) if source.disjoint_groups or target.disjoint_groups else ()):
            for entity in graph:
                for above in (
                    (*entity.parents, *entity.types) if entity.kind.family is Family.INSTANCE else entity.parents
                ):
                    self._below[side, above].append((side, entity.iri))
        declared: defaultdict[Node, list[int]] = defaultdict(lambda: [0, 0])
        first_bit = 0
        for side, graph in enumerate((source, target)):
            for group in graph.disjoint_groups:
                all_bits = ((1 << len(group)) - 1) << first_bit
                for bit, iri in enumerate(group, first_bit):
                    declared[side, iri][0] |= 1 << bit
                    declared[side, iri][1] |= all_bits ^ 1 << bit
                first_bit += len(group)
        self._spread(((node, under, excluded) for node, (under, excluded) in declared.items()), force=True)
        for iri in shared_iris(source, target):
            self.equate((0, iri), (1, iri), force=True)

    def _bits_of(self, node: Node) -> tuple[int, int]:
        return self._bits.get(node, (0, 0))

    def are_disjoint(self, one: Node, other: Node) -> bool:
        return bool(self._bits_of(one)[0] & self._bits_of(other)[1])

    def are_unrelated(self, one: Node, other: Node) -> bool:
        """Tell whether each class is under a matched one, and yet neither is under the other. Ask after all joins."""
        above = self._ancestors(one), self._ancestors(other)
        are_placed = all(any(node in self._equals for node in nodes) for nodes in above)
        return are_placed and other not in above[0] and one not in above[1]

    def are_same(self, *unions: Sequence[str]) -> bool:
        """Tell whether each of two unions lies within the other. Datatypes are left out. Ask after all joins."""
        left, right = ({(side, iri) for iri in iris if iri in self._graphs[side]} for side, iris in enumerate(unions))
        return all(self._ancestors(node) & others for nodes, others in ((left, right), (right, left)) for node in nodes)

    def _find_ancestors(self, node: Node) -> set[Node]:
        found, pending = set(), [node]
        while pending:
            if (current := pending.pop()) not in found and current[1] in self._graphs[current[0]]:
                found.add(current)
                pending += [(current[0], parent) for parent in self._graphs[current[0]][current[1]].parents]
                pending += self._equals.get(current, ())
        return found

    def equate(self, one: Node, other: Node, force: bool) -> bool:
        """Join two nodes, unless that makes a node unsatisfiable that was not."""
        self._below[one].append(other)
        self._below[other].append(one)
        if self._spread([(one, *self._bits_of(other)), (other, *self._bits_of(one))], force):
            self._equals[one].append(other)
            self._equals[other].append(one)
            return True
        self._below[one].pop()
        self._below[other].pop()
        return False

    def _spread(self, additions: Iterable[tuple[Node, int, int]], force: bool) -> bool:
        changed: dict[Node, tuple[int, int]] = {}
        pending = deque(additions)
        while pending:
            node, more_under, more_excluded = pending.popleft()
            under, excluded = changed.get(node) or self._bits_of(node)
            grown = under | more_under, excluded | more_excluded
            if grown != (under, excluded):
                if grown[0] & grown[1] and not under & excluded and not force:
                    return False
                changed[node] = grown
                pending.extend((lower, *grown) for lower in self._below.get(node, ()))
        self._bits.update(changed)
        return True
