"""Two hierarchies that are joined pair by pair, for finding conflicts at any size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ontolink.data.axioms import NOTHING, Arrow, AtLeast
from ontolink.matching.conflicts.rules import Node, Rules, arrow_edges

MAX_STEPS = 100
"""How far edges are followed. Real hierarchies are not half as deep, and in a chain, more would be quadratic."""


class Join(NamedTuple):
    """A pair of the alignment, as the two nodes that it equates."""

    row: int
    one: str
    other: str
    is_property: bool

    def nodes(self) -> tuple[Node, Node]:
        """Return the two classes or instances or, for properties, the classes of the things that have them."""
        return (AtLeast(Arrow(self.one)), AtLeast(Arrow(self.other))) if self.is_property else (self.one, self.other)

    def edges(self) -> list[tuple[Node, Node]]:
        """Return the edges that the pair adds."""
        if self.is_property:
            one, other = Arrow(self.one), Arrow(self.other)
            return arrow_edges(one, other) + arrow_edges(other, one)
        return [(self.one, self.other), (self.other, self.one)]


class Clash(NamedTuple):
    """Two things that cannot both hold, and the node that leads to both."""

    node: Node
    one: Node
    other: Node


class MergedHierarchy:
    """Both hierarchies, joined by the pairs so far.

    Each node that a rule asks about has one bit, and a node's facts are a number: the bits of the nodes that it
    implies and, shifted above them, the bits that those exclude. It is unsatisfiable where the two meet.
    """

    def __init__(self, rules: Rules, also_tracked: Iterable[Node] = ()) -> None:
        self._rules = rules
        groups = [*rules.disjoint_groups, rules.value_spaces]
        self.tracked = list(dict.fromkeys([NOTHING, *(node for group in groups for node in group), *also_tracked]))
        self.bit_of = {node: 1 << position for position, node in enumerate(self.tracked)}
        self._excluded_by: defaultdict[Node, int] = defaultdict(int, {NOTHING: self.bit_of[NOTHING]})
        for group in groups:
            members = self.mask(group)
            for node in group:
                self._excluded_by[node] |= members ^ self.bit_of[node]
        self._lenient = self.mask(rules.value_spaces)
        self._below: defaultdict[Node, list[Node]] = defaultdict(list)
        for node, above in rules.above.items():
            for broader in above:
                self._below[broader].append(node)
        self._joined_above: defaultdict[Node, list[tuple[Node, Join]]] = defaultdict(list)
        self.facts: dict[Node, int] = {}
        self.joins: list[Join] = []
        self._earlier_facts: list[dict[Node, int]] = []
        own_facts = [(node, bit | self._excluded_by[node] << len(self.tracked)) for node, bit in self.bit_of.items()]
        self._spread(own_facts, {}, force=True)

    def mask(self, nodes: Iterable[Node]) -> int:
        """Return the bits of some tracked nodes."""
        return sum({self.bit_of[node] for node in nodes})

    def nodes(self, bits: int) -> Iterator[Node]:
        """Yield the tracked nodes that some bits stand for."""
        while bits:
            lowest = bits & -bits
            yield self.tracked[lowest.bit_length() - 1]
            bits ^= lowest

    def contradicted(self, facts: int) -> int:
        """Return the bits that some facts both imply and exclude."""
        return facts & facts >> len(self.tracked)

    def is_unsatisfiable(self, node: Node) -> bool:
        """Tell whether a node lies under two that are disjoint."""
        return bool(self.contradicted(self.facts.get(node, 0)) & ~self._lenient)

    def opposites(self, facts: int, contradicted: int) -> tuple[Node, Node]:
        """Name two nodes among contradictory facts that exclude each other."""
        one = next(self.nodes(contradicted))
        return one, next(self.nodes(facts & self._excluded_by[one]))

    def add(self, join: Join, force: bool = False) -> Clash | None:
        """Equate a pair's nodes. Return the clash if that makes a node unsatisfiable; the pair must then be undone."""
        edges = join.edges()
        for narrower, broader in edges:
            self._below[broader].append(narrower)
            self._joined_above[narrower].append((broader, join))
        self.joins.append(join)
        earlier: dict[Node, int] = {}
        self._earlier_facts.append(earlier)
        return self._spread([(narrower, self.facts.get(broader, 0)) for narrower, broader in edges], earlier, force)

    def undo_to(self, count: int) -> None:
        """Take back all but the first `count` pairs."""
        while len(self.joins) > count:
            self.facts.update(self._earlier_facts.pop())
            for narrower, broader in self.joins.pop().edges():
                self._below[broader].pop()
                self._joined_above[narrower].pop()

    def joins_behind(self, clash: Clash) -> set[Join]:
        """Return the pairs on the shortest ways up from a clash's node to the two that exclude each other."""
        ways: dict[Node, tuple[Join, ...]] = {clash.node: ()}
        pending = [clash.node]
        for node in pending:
            if clash.one in ways and clash.other in ways:
                break
            steps: list[tuple[Node, tuple[Join, ...]]] = [(above, ()) for above in self._rules.above.get(node, ())]
            for above, joins in steps + [(above, (join,)) for above, join in self._joined_above.get(node, ())]:
                if above not in ways:
                    ways[above] = ways[node] + joins
                    pending.append(above)
        return {*ways[clash.one], *ways[clash.other]}

    def _spread(self, additions: list[tuple[Node, int]], earlier: dict[Node, int], force: bool) -> Clash | None:
        for _ in range(MAX_STEPS):
            lower: list[tuple[Node, int]] = []
            for node, more in additions:
                known = self.facts.get(node, 0)
                if (grown := known | more) == known:
                    continue
                contradicted = 0 if force else self.contradicted(grown) & ~self._lenient
                if contradicted and not self.is_unsatisfiable(node) and self._rules.must_be_satisfiable(node):
                    return Clash(node, *self.opposites(grown, contradicted))
                earlier.setdefault(node, known)
                self.facts[node] = grown
                lower += [(child, grown) for child in self._below.get(node, ())]
            if not (additions := lower):
                break
        return None
