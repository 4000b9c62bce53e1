"""Scores an alignment once, and chooses and orders the pairs that are worth a curator's time."""

from dataclasses import dataclass

import numpy as np

from ontolink.base.arrays import Bools, Ints, ranks_within, top_both_ways
from ontolink.data.alignment import Alignment
from ontolink.data.conflicts import Conflict
from ontolink.matching.judging.worth import worth_asking
from ontolink.matching.run import MatchRun
from ontolink.matching.stages.conflict_filter import find_conflicts

# Three runners-up, and the pair itself.
_CANDIDATES_PER_ENTITY = 4
_NEAR_MISS_SHARE = 0.4
"""Two unmatched entities that are each other's best candidate are suggested from this share of the threshold up."""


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
    is_given = scored.among(given.pairs())
    sources, targets = run.graphs[0].rows(scored.sources), run.graphs[1].rows(scored.targets)
    is_listed = is_given | scored.among(result.pairs() | {(pair.source, pair.target) for pair in result.conflicts})

    matched = given.pairs() | result.pairs()
    is_free = ~_is_in(scored.sources, {left for left, _ in matched})
    is_free &= ~_is_in(scored.targets, {right for _, right in matched})
    near = np.flatnonzero(is_free & (scored.confidences >= _NEAR_MISS_SHARE * threshold))
    is_best = [ranks_within(rows[near], scored.confidences[near]) == 0 for rows in (sources, targets)]
    is_listed[near[is_best[0] & is_best[1]]] = True

    kept = np.flatnonzero(is_listed | top_both_ways(sources, targets, scored.confidences, _CANDIDATES_PER_ENTITY))
    kept = kept[np.lexsort((targets[kept], sources[kept]))]
    candidates, listed = scored.select(kept), np.flatnonzero(is_listed[kept])
    worth = worth_asking(candidates.confidences[listed], is_given[kept][listed], threshold)

    conflicts = list(result.conflicts)
    if not given.pairs() <= result.pairs():
        conflicts += find_conflicts(*run.graphs, scored.select(is_given))
    return ReviewItems(candidates, listed[np.argsort(-worth, kind="stable")], result, conflicts)


def _is_in(iris: np.ndarray, members: set[str]) -> Bools:
    return np.fromiter(map(members.__contains__, iris.tolist()), bool, len(iris))
