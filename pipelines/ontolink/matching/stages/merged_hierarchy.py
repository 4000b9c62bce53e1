"""Two hierarchies that are joined pair by pair, for finding conflicts without a reasoner."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial

from ontolink.data.graph import Family, Graph
from ontolink.matching.features.shared_terms import shared_iris

Node = tuple[int, str]
"""An IRI on side 0 or 1."""

MAX_STEPS = 100
"""How far edges are followed. Real hierarchies are not half as deep, and in a chain, more would be quadratic."""


class MergedHierarchy:
    """Both hierarchies, joined by the pairs so far.

    Each class that is declared disjoint has one bit. A node holds the bits of the classes that it is under, and the
    bits that those exclude; it is unsatisfiable where the two meet.
    """

    def __init__(self, source: Graph, target: Graph) -> None:
        self._below: defaultdict[Node, list[Node]] = defaultdict(list)
        self._bits: dict[Node, tuple[int, int]] = {}
        self._graphs = source, target
        self._equals: defaultdict[Node, list[Node]] = defaultdict(list)
        # A cached method would make a cycle, which would keep both graphs until the next full collection.
        self._ancestors = lru_cache(maxsize=1024)(partial(_find_ancestors, self._graphs, self._equals))
        for side, graph in enumerate((source, target) if source.disjoint_groups or target.disjoint_groups else ()):
            for entity in graph:
                for above in (*entity.parents, *(entity.types if entity.kind.family is Family.INSTANCE else ())):
                    self._below[side, above].append((side, entity.iri))
        bit_of: dict[Node, int] = {}
        excluded: defaultdict[Node, int] = defaultdict(int)
        for side, graph in enumerate((source, target)):
            for group in graph.disjoint_groups:
                all_bits = sum(bit_of.setdefault((side, iri), 1 << len(bit_of)) for iri in group)
                for iri in group:
                    excluded[side, iri] |= all_bits ^ bit_of[side, iri]
        self._spread(((node, bit, excluded[node]) for node, bit in bit_of.items()), force=True)
        for iri in shared_iris(source, target):
            self.equate((0, iri), (1, iri), force=True)

    def _bits_of(self, node: Node) -> tuple[int, int]:
        return self._bits.get(node, (0, 0))

    def are_disjoint(self, one: Node, other: Node) -> bool:
        """Tell whether two nodes are under classes that are declared disjoint."""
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
        for _ in range(MAX_STEPS):
            lower: list[tuple[Node, int, int]] = []
            for node, more_under, more_excluded in additions:
                under, excluded = changed.get(node) or self._bits_of(node)
                grown = under | more_under, excluded | more_excluded
                if grown != (under, excluded):
                    if not force and grown[0] & grown[1] and not under & excluded:
                        return False
                    changed[node] = grown
                    lower += [(child, *grown) for child in self._below.get(node, ())]
            if not (additions := lower):
                break
        self._bits.update(changed)
        return True


def _find_ancestors(graphs: tuple[Graph, Graph], equals: Mapping[Node, list[Node]], node: Node) -> set[Node]:
    found: set[Node] = set()
    level = {node}
    for _ in range(MAX_STEPS):
        if not (level := {(side, iri) for side, iri in level - found if iri in graphs[side]}):
            break
        found |= level
        parents = {(side, parent) for side, iri in level for parent in graphs[side][iri].parents}
        level = parents.union(*(equals.get(member, ()) for member in level))
    return found
