"""Takes pairs from the strongest down, and sets aside each that contradicts the axioms and the pairs before it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ontolink.matching.conflicts.merged_hierarchy import Clash, Join, MergedHierarchy
from ontolink.matching.conflicts.restrictions import RestrictionChecker, tracked_nodes
from ontolink.matching.conflicts.rules import Node, Rules

_MORE_WATCHED_PER_PASS = 8
"""One bad pair tends to break many classes, and watching a few of them is enough to catch it."""


class Refusal(NamedTuple):
    """A pair that was set aside, the contradiction that it led to, and the other pairs that had a part in it."""

    join: Join
    clash: Clash
    others: list[Join]
    is_by_restrictions: bool = False


class Sifter:
    """Holds the pairs that have been kept so far."""

    def __init__(self, rules: Rules, accepted: Sequence[Join]) -> None:
        """Start from the pairs that stay whatever follows from them."""
        self._hierarchy = MergedHierarchy(rules, tracked_nodes(rules) if rules.is_checked_in_full else ())
        self._checker = RestrictionChecker(rules, self._hierarchy) if rules.is_checked_in_full else None
        self._accepted = list(accepted)
        self._restart(self._accepted)

    def sift_by_hierarchy(self, joins: Sequence[Join]) -> list[Refusal]:
        """Add pairs, apart from those that put something under two disjoint classes."""
        hierarchy, refusals = self._hierarchy, []
        for join in joins:
            # What its own graph makes unsatisfiable is no fault of a pair, which stays but must not spread the fault.
            if any(map(hierarchy.is_unsatisfiable, join.nodes())):
                continue
            if clash := hierarchy.add(join):
                refusals.append(Refusal(join, clash, sorted(hierarchy.joins_behind(clash) - {join})))
                hierarchy.undo_to(len(hierarchy.joins) - 1)
        return refusals

    def sift_in_full(self, joins: Sequence[Join], checked: Sequence[Node]) -> list[Refusal]:
        """Add the first pairs, and also refuse those with which restrictions make a `checked` node unsatisfiable.

        Checking every node after every pair would be slow. So all are checked once at the end, and only if some are
        broken are the pairs taken again, with an eye on those.
        """
        watched: list[Node] = []
        while True:
            refusals = self._sift_watching(joins, watched)
            kept = self._hierarchy.joins.copy()
            if not (broken := [clash.node for clash in self._clashes(checked)]):
                break
            self._restart(self._accepted)
            broken_anyway = {clash.node for clash in self._clashes(broken)}
            if len(broken_anyway) == len(broken):
                break
            checked = [node for node in checked if node not in broken_anyway]
            if len(sound := [join for join in joins if broken_anyway.isdisjoint(join.nodes())]) < len(joins):
                joins = sound
            else:
                watched += [node for node in broken if node not in broken_anyway][:_MORE_WATCHED_PER_PASS]
        refusals = [self._with_fewest_others(each) if each.is_by_restrictions else each for each in refusals]
        self._restart(kept)
        return refusals

    def _sift_watching(self, joins: Sequence[Join], watched: Sequence[Node]) -> list[Refusal]:
        """Add all the pairs at once. If that breaks a watched node, take them back and try each half in turn."""
        count = len(self._hierarchy.joins)
        refusals = self.sift_by_hierarchy(joins)
        if len(self._hierarchy.joins) == count or not (clash := next(self._clashes(watched), None)):
            return refusals
        self._hierarchy.undo_to(count)
        if len(joins) == 1:
            return [Refusal(joins[0], clash, self._hierarchy.joins.copy(), is_by_restrictions=True)]
        half = len(joins) // 2
        return self._sift_watching(joins[:half], watched) + self._sift_watching(joins[half:], watched)

    def _clashes(self, nodes: Sequence[Node]) -> Iterator[Clash]:
        if self._checker:
            self._checker.forget()
            yield from filter(None, map(self._checker.clash, nodes))

    def _restart(self, joins: Sequence[Join]) -> None:
        """Make these the hierarchy's pairs, keeping those at the start that it has already."""
        present = self._hierarchy.joins
        differing = (count for count, (old, new) in enumerate(zip(present, joins, strict=False)) if old != new)
        self._hierarchy.undo_to(same := next(differing, min(len(present), len(joins))))
        for join in joins[same:]:
            self._hierarchy.add(join, force=True)

    def _with_fewest_others(self, refusal: Refusal) -> Refusal:
        """Of the pairs before a refused one, find those that its clash needs, by one binary search for each."""
        needed, rest = [refusal.join], refusal.others

        def clash_with(count: int) -> Clash | None:
            self._restart([*needed, *rest[:count]])
            return next(self._clashes([refusal.clash.node]), None)

        while count := bisect_left(range(len(rest)), True, key=lambda count: bool(clash_with(count))):
            needed.append(rest[count - 1])
            rest = rest[: count - 1]
        return refusal._replace(clash=clash_with(0) or refusal.clash, others=sorted(needed[1:]))
