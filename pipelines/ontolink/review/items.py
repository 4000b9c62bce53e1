"""Chooses and orders the pairs that are worth a curator's time."""

from collections import defaultdict
from dataclasses import dataclass

from ontolink.data.alignment import EQUIVALENT, NO_PARTNER, Alignment, Correspondence
from ontolink.matching import stages
from ontolink.matching.run import MatchRun
from ontolink.matching.stages.known_pairs import ACCEPTED, fitted_to

_RUNNERS_UP = 3
_NEAR_MISS_SHARE = 0.4


@dataclass(frozen=True)
class ReviewItem:
    """A pair with ontolink's confidence and evidence."""

    pair: Correspondence
    given_confidence: float | None
    """What the alignment stated; None for a near miss, which it does not hold."""
    runners_up: list[Correspondence]

    @property
    def doubt(self) -> float:
        """The chance that the pair is on the wrong side of the result."""
        return self.pair.confidence if self.given_confidence is None else 1 - self.pair.confidence


def review_items(run: MatchRun, alignment: Alignment, threshold: float) -> list[ReviewItem]:
    """Rescore an alignment from any tool, add the near misses, and put the most doubtful pairs first."""
    graphs = run.graphs[0], run.graphs[1]
    given = fitted_to(*graphs, alignment)
    scored = stages.CertainMerger()(*graphs, run.scored(given, keep_given=True))
    scores = {(cell.source, cell.target): cell for cell in scored}
    rivals = defaultdict(list)
    everything = scored.union(run.scored(keep_rivals=True))
    for cell in sorted(everything, key=lambda cell: (-cell.confidence, cell.target)):
        rivals[cell.source].append(cell)

    def item(pair: Correspondence, given_confidence: float | None) -> ReviewItem:
        return ReviewItem(
            pair, given_confidence, [c for c in rivals[pair.source] if c.target != pair.target][:_RUNNERS_UP]
        )

    items = []
    for cell in given:
        if cell.source not in NO_PARTNER and cell.target not in NO_PARTNER:
            # A pair that a user accepted, or gave another relation, is not the model's to judge.
            is_judged = cell.relation == EQUIVALENT and ACCEPTED not in cell.evidence
            unscored = Correspondence(cell.source, cell.target, 0.0)
            items.append(item(scores.get((cell.source, cell.target), unscored) if is_judged else cell, cell.confidence))
    matched = given.select(given.relations == EQUIVALENT)
    sources, targets, listed = (
        set(matched.sources),
        set(matched.targets),
        set(zip(given.sources, given.targets, strict=True)),
    )
    near = Alignment(
        cell
        for pair, cell in scores.items()
        if cell.confidence >= _NEAR_MISS_SHARE * threshold
        and pair[0] not in sources
        and pair[1] not in targets
        and pair not in listed
    )
    items += [item(cell, None) for cell in stages.MaxWeightExtractor()(*graphs, near)]
    return sorted(items, key=lambda entry: (-entry.doubt, entry.pair.source, entry.pair.target))
