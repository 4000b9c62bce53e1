"""Scores an alignment once, and chooses and orders the pairs that are worth a curator's time."""

from dataclasses import dataclass

import numpy as np

from ontolink.base.arrays import Ints, top_both_ways
from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.conflicts import Conflict
from ontolink.matching import stages
from ontolink.matching.judging.worth import worth_asking
from ontolink.matching.run import MatchRun
from ontolink.matching.stages.conflict_filter import find_conflicts

# Three runners-up, and the pair itself.
_CANDIDATES_PER_ENTITY = 4
_NEAR_MISS_SHARE = 0.4
"""A pair of two unmatched entities is suggested from this share of the threshold up."""


@dataclass(frozen=True)
class ReviewItems:
    """What ontolink thinks of an alignment."""

    candidates: Alignment
    """The pairs to review and each entity's best other partners, with ontolink's confidence and evidence."""
    listed: Ints
    """The rows of `candidates` that are in the alignment or are suggested, those most worth an answer first."""
    result: Alignment
    """What `match` makes of the same scores."""
    conflicts: list[Conflict]
    """Those that `match` avoids, and those within the alignment."""


def review_items(run: MatchRun, given: Alignment | None, threshold: float | None = None) -> ReviewItems:
    """Score the `given` pairs among all other candidates. Without any, the result of the match is reviewed."""
    threshold = run.preset.threshold if threshold is None else threshold
    scored = run.scored(given, keep_given=True)
    result = run.select(scored, threshold)
    given = result if given is None else given
    is_given, matched = scored.among(given.pairs()), given.select(given.relations == EQUIVALENT)

    near = scored.select(scored.confidences >= _NEAR_MISS_SHARE * threshold)
    taken_sources, taken_targets = {*matched.sources, *result.sources}, {*matched.targets, *result.targets}
    near = near.select(near.is_between(set(near.sources) - taken_sources, set(near.targets) - taken_targets))
    suggested = result.pairs() | stages.MaxWeightExtractor()(*run.graphs, near).pairs()
    suggested |= {(conflict.source, conflict.target) for conflict in result.conflicts}
    is_listed = is_given | scored.among(suggested)

    sources, targets = run.graphs[0].rows(scored.sources), run.graphs[1].rows(scored.targets)
    kept = np.flatnonzero(is_listed | top_both_ways(sources, targets, scored.confidences, _CANDIDATES_PER_ENTITY))
    kept = kept[np.lexsort((targets[kept], sources[kept]))]
    candidates, listed = scored.select(kept), np.flatnonzero(is_listed[kept])
    worth = worth_asking(candidates.confidences[listed], is_given[kept][listed], threshold)

    conflicts = list(result.conflicts)
    if not given.pairs() <= result.pairs():
        conflicts += find_conflicts(*run.graphs, scored.select(is_given))
    return ReviewItems(candidates, listed[np.argsort(-worth, kind="stable")], result, conflicts)
