"""The stage that keeps an alignment consistent with what the two graphs declare."""

from copy import copy

import numpy as np

from ontolink.base.arrays import Bools, Ints
from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.axioms import Arrow, AtLeast
from ontolink.data.conflicts import Conflict
from ontolink.data.graph import Family, Graph, Kind
from ontolink.matching.conflicts.merged_hierarchy import Join
from ontolink.matching.conflicts.rules import Node, Rules, class_node
from ontolink.matching.conflicts.sifting import Refusal, Sifter
from ontolink.matching.conflicts.wording import ConflictWording
from ontolink.matching.stages.base import Stage, comes_first
from ontolink.matching.stages.known_pairs import ACCEPTED

_MAX_CONFIDENCE_BLOCKED = 3.0
"""A pair of classes that keeps out others of more than this total confidence is more likely wrong than they all are."""
_MAX_CULPRITS = 5


class ConflictFilter(Stage):
    """Drops the pairs that, together with stronger ones, contradict the two graphs' axioms.

    Even a certain pair can be dropped. The result's `conflicts` lists each, with the reason.
    """

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        conflicts = find_conflicts(source, target, alignment)
        result = copy(alignment)
        if conflicts:
            is_removed = alignment.among({(conflict.source, conflict.target) for conflict in conflicts})
            result = alignment.select(~is_removed | (alignment.relations != EQUIVALENT))
        result.conflicts = (*alignment.conflicts, *conflicts)
        return result


def find_conflicts(source: Graph, target: Graph, alignment: Alignment) -> list[Conflict]:
    """Return the equivalences that must go for the rest to agree with the graphs' axioms, each with the reason.

    Pairs conflict if they leave a class or a property without any possible member, or put an instance under disjoint
    classes. Classes are taken first, then properties, then instances, each from the most confident down, and a pair
    goes if it conflicts with those kept before it. A pair of classes that would keep out several confident ones gives
    way to them instead. Pairs that a user accepted come before all, and always stay.
    """
    rules = Rules(source, target)
    if not rules.can_conflict:
        return []
    ordered = alignment.select(alignment.relations == EQUIVALENT).sorted()
    families = source.families[source.rows(ordered.sources)]
    is_accepted = ordered.evidence.get(ACCEPTED, np.zeros(len(ordered))) == 1
    is_instance = families == Family.INSTANCE
    # Ties are broken alike whichever graph is the source.
    by_iri = ordered.entity_numbers()[:: -1 if comes_first(source, target) else 1]
    rows = np.lexsort((*by_iri, -ordered.confidences, families))

    def joins(chosen: Ints) -> list[Join]:
        columns = chosen.tolist(), ordered.sources[chosen], ordered.targets[chosen], families[chosen].tolist()
        return [
            Join(row, class_node(0, left), class_node(1, right), family == Family.PROPERTY)
            for row, left, right, family in zip(*columns, strict=True)
        ]

    checked = _checked_nodes(rules, source, target)

    def sifted(rows: Ints) -> list[Refusal]:
        sifter = Sifter(rules, joins(rows[is_accepted[rows]]))
        rows = rows[~is_accepted[rows]]
        refusals = sifter.sift_in_full(joins(rows[~is_instance[rows]]), checked)
        return refusals + sifter.sift_by_hierarchy(joins(rows[is_instance[rows] & rules.has_disjoint_classes]))

    refusals = sifted(rows)
    may_give_way = (families == Family.CLASS) & ~is_accepted
    for _ in range(_MAX_CULPRITS):
        if (culprit := _culprit(ordered, refusals, may_give_way)) is None:
            break
        may_give_way[culprit] = False
        rows = rows[np.lexsort((rows == culprit, families[rows]))]
        refusals = sifted(rows)
    wording = ConflictWording(source, target)
    return [
        Conflict(
            ordered.sources[refusal.join.row],
            ordered.targets[refusal.join.row],
            float(ordered.confidences[refusal.join.row]),
            tuple((ordered.sources[other.row], ordered.targets[other.row]) for other in refusal.others),
            wording.sentence(refusal.clash, refusal.others, refusal.is_by_restrictions),
        )
        for refusal in refusals
    ]


def _culprit(pairs: Alignment, refusals: list[Refusal], may_give_way: Bools) -> int | None:
    """Find the row that keeps out the most pairs of classes, if that is too many."""
    refusals = [refusal for refusal in refusals if may_give_way[refusal.join.row]]
    if len(refusals) <= _MAX_CONFIDENCE_BLOCKED:
        return None
    kept = pairs.select(~np.isin(np.arange(len(pairs)), [refusal.join.row for refusal in refusals]))
    sources, targets = set(kept.sources), set(kept.targets)
    blocked = np.zeros(len(pairs))
    for refusal in refusals:
        row = refusal.join.row
        # Nothing is lost with a pair whose entity has another partner.
        if pairs.sources[row] not in sources and pairs.targets[row] not in targets:
            blocked[[other.row for other in refusal.others]] += pairs.confidences[row]
    suspects = np.flatnonzero(may_give_way & (blocked > _MAX_CONFIDENCE_BLOCKED))
    return int(suspects[np.argmax((blocked - pairs.confidences)[suspects])]) if len(suspects) else None


def _checked_nodes(rules: Rules, *graphs: Graph) -> list[Node]:
    """List the classes and properties whose restrictions are checked."""
    if not rules.is_checked_in_full:
        return []
    nodes: list[Node] = [
        class_node(side, entity.iri) if entity.kind is Kind.CLASS else AtLeast(Arrow(class_node(side, entity.iri)))
        for side, graph in enumerate(graphs)
        for entity in graph
        if entity.kind in (Kind.CLASS, Kind.OBJECT_PROPERTY)
    ]
    return nodes + [Arrow(iri) for iri in sorted(rules.transitive)]
