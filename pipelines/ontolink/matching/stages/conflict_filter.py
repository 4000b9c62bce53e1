"""The stage that keeps an alignment consistent with what the two graphs declare."""

from collections.abc import Sequence

import numpy as np

from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Family, Graph
from ontolink.data.vocabulary import XSD
from ontolink.matching.stages.base import Stage
from ontolink.matching.stages.known_pairs import ACCEPTED
from ontolink.matching.stages.merged_hierarchy import MergedHierarchy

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
        merged = MergedHierarchy(source, target)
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


def _clash(merged: MergedHierarchy, ones: Sequence[str], others: Sequence[str]) -> bool:
    def clash(one: str, other: str) -> bool:
        families = {_DATATYPE_FAMILIES.get(one), _DATATYPE_FAMILIES.get(other)} - {None}
        return (
            len(families) > 1 or merged.are_disjoint((0, one), (1, other)) or merged.are_unrelated((0, one), (1, other))
        )

    return all(clash(one, other) for one in ones for other in others)
