"""Evidence from the ends of properties: their domains and ranges."""

from collections.abc import Collection
from functools import cache, partial

import numpy as np

from ontolink.base.arrays import Floats, Ints
from ontolink.data.graph import Family, Graph, Kind
from ontolink.data.vocabulary import XSD
from ontolink.matching.features.likeness import Anchors

_STEPS_UP = 4


def end_evidence(source: Graph, sources: Ints, target: Graph, targets: Ints, anchors: Anchors) -> dict[str, Floats]:
    """Tell whether two properties' ends are matched classes, and whether one takes things and the other literals.

    Ends that only say what is usual, as schema.org's do, can speak for a pair and never against it.
    """
    same, domains_differ, ranges_differ, sorts_differ = np.zeros((4, len(sources)), np.float32)
    is_class = source.families[anchors[0]] == Family.CLASS
    rows = np.flatnonzero(source.families[sources] == Family.PROPERTY).tolist()
    ends = _Ends(source, target, (anchors[0][is_class], anchors[1][is_class]))
    for row in rows:
        left, right = source.entities[sources[row]], target.entities[targets[row]]
        distances = ends.distance(left.domains, right.domains), ends.distance(left.ranges, right.ranges)
        same[row] = distances.count(0)
        if not (left.ends_are_hints or right.ends_are_hints):
            domains_differ[row], ranges_differ[row] = (distance or 0 for distance in distances)
        sorts_differ[row] = {left.kind, right.kind} == {Kind.OBJECT_PROPERTY, Kind.DATA_PROPERTY}
    return {
        "ends.same": same,
        "ends.domains_differ": domains_differ,
        "ends.ranges_differ": ranges_differ,
        "ends.sorts_differ": sorts_differ,
    }


class _Ends:
    """Compares classes of the two graphs, through the classes that are taken as matched."""

    def __init__(self, source: Graph, target: Graph, anchors: Anchors) -> None:
        self._partners = dict(zip(source.iris[anchors[0]], target.iris[anchors[1]], strict=True))
        self._above = [cache(partial(_with_ancestors, graph)) for graph in (source, target)]

    def distance(self, ones: tuple[str, ...], others: tuple[str, ...]) -> float | None:
        """Return 0 for matched classes, 0.5 if one is under the other, else 1; None if a side names no class."""
        ones, others = (tuple(iri for iri in end if not iri.startswith(XSD)) for end in (ones, others))
        if not ones or not others:
            return None
        if self._meet(ones, others):
            return 0
        return 0.5 if self._meet(self._above[0](ones), others) or self._meet(ones, self._above[1](others)) else 1

    def _meet(self, ones: Collection[str], others: Collection[str]) -> bool:
        return any(self._partners.get(one) in others for one in ones)


def _with_ancestors(graph: Graph, iris: tuple[str, ...]) -> set[str]:
    found = level = set(iris)
    for _ in range(_STEPS_UP):
        found = found | (level := {parent for iri in level if iri in graph for parent in graph[iri].parents})
    return found
