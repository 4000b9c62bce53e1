"""The stage that gives a source without an equivalent its closest broader target."""

import numpy as np

from ontolink.base.arrays import ranks_within
from ontolink.data.alignment import BROADER, EQUIVALENT, INCOMPATIBLE, Alignment
from ontolink.data.graph import Family, Graph
from ontolink.data.records import is_denial, relation_of_predicate
from ontolink.matching.broader.candidates import broader_candidates
from ontolink.matching.broader.choice import probabilities, shipped_weights
from ontolink.matching.features.shared_terms import shared_iris
from ontolink.matching.stages.base import Stage
from ontolink.matching.stages.recall import matchable
from ontolink.service.client import Models
from ontolink.service.name_model import NameModel


class BroaderMatcher(Stage):
    """Adds a `<` pair for each class, concept or property of the source that has no equivalent.

    The confidence is the probability that a curator would choose this target; below `threshold`, no pair is added.
    `known` pairs are respected: a source that has a broader target, or is said to have none, is left alone.
    """

    def __init__(
        self, server: Models, name_model: str | None = None, known: Alignment | None = None, threshold: float = 0.1
    ) -> None:
        self.model = NameModel(server, name_model)
        self.known = known or Alignment()
        self.threshold = threshold

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        ruled_out = _ruled_out(self.known)
        placed = {
            left for left, _ in alignment.pairs(EQUIVALENT) | alignment.pairs(BROADER) | self.known.pairs(BROADER)
        }
        is_asking = matchable(source, target)[0] & (source.families != Family.INSTANCE)
        is_asking[source.rows(placed | {left for left, right in ruled_out if left and not right})] = False
        if not is_asking.any() or not len(target):
            return alignment
        # A term that both graphs borrow is its own partner, and places the terms under it.
        shared = np.array(shared_iris(source, target), object)
        exact = alignment.union(Alignment.from_columns(shared, shared, np.ones(len(shared))))
        candidates = broader_candidates(source, target, exact, np.flatnonzero(is_asking), self.model)
        confidences = probabilities(candidates, shipped_weights())
        found = Alignment.from_columns(source.iris[candidates.sources], target.iris[candidates.targets], confidences)
        confidences = np.where(found.among(ruled_out), -1, confidences)
        best = found.select((ranks_within(candidates.sources, confidences) == 0) & (confidences >= self.threshold))
        return alignment.extended(best.with_relations([BROADER] * len(best)).rescored(self.name, best.confidences))


def _ruled_out(known: Alignment) -> set[tuple[str, str]]:
    """Return the pairs that have another relation, or are denied to be broader. "Not the same" leaves that open."""
    return {
        (cell.source, cell.target)
        for cell in known
        if (cell.target and cell.relation != INCOMPATIBLE)
        or any(is_denial(row) and relation_of_predicate(row.get("predicate_id", "")) == BROADER for row in cell.records)
    }
