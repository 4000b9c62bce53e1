"""Finds the classes that restrictions and unions make unsatisfiable, which the hierarchy alone does not show.

It imagines one member of a class, and adds what must be true of it: the values that it must have, what its
restrictions say of those values, what theirs say of it in return, and what holds in every case of a union. Whatever
it finds is a real contradiction. It can miss one that lies deeper than it looks.
"""

from typing import NamedTuple

from ontolink.data.axioms import THING, AnyOf, Arrow, AtLeast, AtMost, Only
from ontolink.matching.conflicts.merged_hierarchy import Clash, MergedHierarchy
from ontolink.matching.conflicts.rules import Node, Rules

_MAX_DEPTH = 2
"""The values of a member are looked at, and theirs."""


def tracked_nodes(rules: Rules) -> list[Node]:
    """List the nodes that a `RestrictionChecker` must be able to see among a node's facts."""
    nodes: list[Node] = [THING, *(condition for conditions, _ in rules.conjunctions for condition in conditions)]
    for expression in rules.expressions:
        if isinstance(expression, AnyOf):
            nodes += [expression, *expression.parts]
        elif isinstance(expression, AtLeast | AtMost | Only):
            nodes += [expression, expression.arrow, expression.arrow.inverse]
            nodes += [expression.filler] if isinstance(expression, AtMost) else []
    return nodes


class _ContradictionError(Exception):
    """Ends the look at one imagined thing. Its arguments are the two nodes that cannot both hold."""


class _Restriction(NamedTuple):
    """A restriction with the bits and facts of its parts, which are looked up once."""

    node: AtLeast | AtMost | Only
    number: int
    arrow: int
    """The bit that a value has if the restriction is about it."""
    way_back: int
    """The bit that a value has if its own restriction is about the thing whose value it is."""
    filler: int
    """The facts of the filler; for `AtLeast` all those of the value, and for `AtMost` only the filler's bit."""


class RestrictionChecker:
    """Checks classes against a hierarchy. It remembers what it finds, so it serves only until the hierarchy changes."""

    def __init__(self, rules: Rules, hierarchy: MergedHierarchy) -> None:
        self._rules, self._hierarchy = rules, hierarchy
        self._at_least, self._at_most, self._only, self._unions = (
            hierarchy.mask(node for node in rules.expressions if isinstance(node, kind))
            for kind in (AtLeast, AtMost, Only, AnyOf)
        )
        self._conjunctions = [(hierarchy.mask(conditions), follows) for conditions, follows in rules.conjunctions]
        self._conditions = _union([conditions for conditions, _ in self._conjunctions])
        self.forget()

    def forget(self) -> None:
        """Start afresh, after the hierarchy has changed."""
        self._outcomes: dict[tuple[int, int, bool], int | tuple[Node, Node]] = {}
        self._restrictions: dict[int, list[_Restriction]] = {}
        self._conclusions: dict[int, int] = {}
        self._everything = self._hierarchy.facts.get(THING, 0)

    def clash(self, node: Node) -> Clash | None:
        """Return why nothing can be a node, if so. For a transitive property's arrow, return what counts its values."""
        if isinstance(node, Arrow):
            # OWL 2 forbids counting the values of a transitive property, and reasoners refuse an ontology that does.
            counting = self._listed(self._at_most | self._at_least)
            is_counted = (each for each in counting if self._facts(node) & (each.arrow | each.way_back))
            limits = (each.node for each in is_counted if isinstance(each.node, AtMost) or each.number > 1)
            return next((Clash(node, node, limit) for limit in limits), None)
        outcome = self._outcome(self._facts(node) | self._everything, _MAX_DEPTH, can_split=True)
        return None if isinstance(outcome, int) else Clash(node, *outcome)

    def _facts(self, node: Node) -> int:
        return self._hierarchy.facts.get(node, 0)

    def _outcome(self, facts: int, depth: int, can_split: bool) -> int | tuple[Node, Node]:
        """Return all that follows from some facts about one thing, or two nodes that contradict each other.

        Within one case of a union no other is split into cases, since their number would multiply.
        """
        key = facts, depth, can_split
        if key not in self._outcomes:
            try:
                self._outcomes[key] = self._complete(facts, depth, can_split)
            except _ContradictionError as error:
                self._outcomes[key] = error.args[0], error.args[1]
        return self._outcomes[key]

    def _complete(self, facts: int, depth: int, can_split: bool) -> int:
        known = -1
        while facts != known:
            known = facts
            if contradicted := self._hierarchy.contradicted(facts):
                raise _ContradictionError(*self._hierarchy.opposites(facts, contradicted))
            facts |= self._following_from(facts & self._conditions)
            # The dearer steps wait until the cheaper ones add nothing.
            if facts == known and depth:
                facts = self._with_values(facts, depth, can_split)
            if facts == known and can_split:
                facts = self._with_cases(facts, depth)
        return facts

    def _following_from(self, conditions: int) -> int:
        if conditions not in self._conclusions:
            met = (follows for needed, follows in self._conjunctions if conditions & needed == needed)
            self._conclusions[conditions] = _union(list(map(self._facts, met)))
        return self._conclusions[conditions]

    def _with_cases(self, facts: int, depth: int) -> int:
        """Add what holds in every possible case of a union."""
        hierarchy = self._hierarchy
        for union in hierarchy.nodes(facts & self._unions):
            assert isinstance(union, AnyOf)
            if any(facts & hierarchy.bit_of[part] for part in union.parts):
                continue
            outcomes = [self._outcome(facts | self._facts(part), depth, can_split=False) for part in union.parts]
            contradictions = [outcome for outcome in outcomes if not isinstance(outcome, int)]
            if len(contradictions) == len(outcomes):
                raise _ContradictionError(*contradictions[0])
            common = (1 << len(hierarchy.tracked)) - 1
            for outcome in outcomes:
                common &= outcome if isinstance(outcome, int) else common
            for node in hierarchy.nodes(common & ~facts):
                facts |= self._facts(node)
        return facts

    def _with_values(self, facts: int, depth: int, can_split: bool) -> int:
        """Imagine the values that a thing must have, and add what they imply for it."""
        limits, onlys = self._listed(facts & self._at_most), self._listed(facts & self._only)
        values = []
        for needed in self._listed(facts & self._at_least):
            for limit in limits:
                if needed.number > limit.number and _counts_towards(needed.filler, limit):
                    raise _ContradictionError(needed.node, limit.node)
            values.append(needed.filler)
        for limit in limits:
            counted = [value for value in values if _counts_towards(value, limit)]
            if limit.number == 1 and len(counted) > 1:  # They are all one and the same value.
                values = [value for value in values if value not in counted] + [_union(counted)]
        for value in dict.fromkeys(values):
            while True:
                value |= _union([only.filler for only in onlys if value & only.arrow])
                outcome = self._outcome(value, depth - 1, can_split)
                if not isinstance(outcome, int):
                    raise _ContradictionError(*outcome)
                implied, arrows = self._implied_by(outcome, facts)
                facts |= implied
                if not arrows & ~value:
                    break
                value |= arrows
        return facts

    def _implied_by(self, value: int, facts: int) -> tuple[int, int]:
        """Return what a value's facts imply for the thing that has it, and further arrows that lead to the value."""
        implied = arrows = 0
        for only in self._listed(value & self._only):
            implied |= only.filler if value & only.way_back else 0
        for limit in self._listed(value & self._at_most):
            if limit.number == 1 and value & limit.way_back and facts & limit.filler:
                # The value has room for one such neighbour, so any that it needs is the thing itself.
                for needed in self._listed(value & self._at_least):
                    if _counts_towards(needed.filler, limit):
                        implied |= self._facts(needed.node.filler) | self._facts(AtLeast(needed.node.arrow.inverse))
                        arrows |= self._reached_along(needed.node.arrow.inverse)
        return implied, arrows

    def _reached_along(self, arrow: Arrow) -> int:
        return self._facts(arrow) | self._facts(AtLeast(arrow.inverse)) | self._everything

    def _listed(self, bits: int) -> list[_Restriction]:
        if bits not in self._restrictions:
            self._restrictions[bits] = list(map(self._looked_up, self._hierarchy.nodes(bits)))
        return self._restrictions[bits]

    def _looked_up(self, node: Node) -> _Restriction:
        bit_of = self._hierarchy.bit_of
        assert isinstance(node, AtLeast | AtMost | Only)
        filler = self._facts(node.filler)
        if isinstance(node, AtLeast):
            filler |= self._reached_along(node.arrow)
        elif isinstance(node, AtMost):
            filler = bit_of[node.filler]
        elif node.arrow.iri in self._rules.transitive:
            filler |= self._facts(node)
        count = 0 if isinstance(node, Only) else node.count
        return _Restriction(node, count, bit_of[node.arrow], bit_of[node.arrow.inverse], filler)


def _counts_towards(value: int, limit: _Restriction) -> bool:
    return bool(value & limit.arrow and value & limit.filler)


def _union(facts: list[int]) -> int:
    together = 0
    for more in facts:
        together |= more
    return together
