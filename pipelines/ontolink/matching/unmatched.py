"""Accounts for the source entities that a match left without a partner."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ontolink.base.arrays import ranks_within
from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, Alignment, Correspondence
from ontolink.data.graph import Graph
from ontolink.formats.alignments.curies import Prefixes

CANDIDATES_SHOWN = 3
# A candidate under this share of the threshold is no near miss.
_CLOSE_SHARE = 0.1


class Candidate(NamedTuple):
    """A target that a source nearly got."""

    target: str
    label: str
    confidence: float


class Unmatched(NamedTuple):
    """A source without a partner.

    The reason is "none close", "below the threshold", "partner taken", "conflict", "not exact" or
    "curated as no match", or else names the custom stage that dropped the best candidate.
    """

    source: str
    label: str
    reason: str
    detail: str
    candidates: list[Candidate]


class Explanations:
    """`dropped` holds, by the name of each selecting stage, the pairs that it removed."""

    def __init__(
        self,
        source: Graph,
        target: Graph,
        result: Alignment,
        known: Alignment,
        dropped: Mapping[str, Alignment],
        threshold: float,
    ) -> None:
        self._source, self._target, self._threshold = source, target, threshold
        self._short = Prefixes(result.mapping_set.prefixes, result.mapping_set.graph_prefixes).short
        self._owners = {right: left for left, right in sorted(result.pairs(), reverse=True)}
        self._conflicts = {(one.source, one.target): one.reason for one in result.conflicts}
        self._refused = {left for left, right in known.pairs(INCOMPATIBLE) if not right}
        self._dropped_by = {pair: stage for stage, pairs in dropped.items() for pair in pairs.pairs()}

    def explain(self, sources: list[str], candidates: Alignment) -> Iterator[Unmatched]:
        """Give each source its best candidates and the reason why it has none of them."""
        candidates = candidates.select(candidates.relations == EQUIVALENT).sorted()
        is_shown = ranks_within(candidates.entity_numbers()[0], candidates.confidences) < CANDIDATES_SHOWN
        best = defaultdict(list)
        for cell in candidates.select(is_shown | candidates.among(set(self._dropped_by))):
            best[cell.source].append(cell)
        for iri in sources:
            # A pair that passed the threshold and was then removed is the likeliest answer to "why not?".
            cells = sorted(best[iri], key=lambda cell: ((iri, cell.target) not in self._dropped_by, -cell.confidence))
            shown = [
                Candidate(self._short(cell.target), self._target[cell.target].label, round(cell.confidence, 3))
                for cell in cells[:CANDIDATES_SHOWN]
            ]
            reason = (
                self._reason(cells[0] if cells else None) if iri not in self._refused else ("curated as no match", "")
            )
            yield Unmatched(self._short(iri), self._source[iri].label, *reason, shown)

    def _reason(self, best: Correspondence | None) -> tuple[str, str]:
        if best is None:
            return "none close", ""
        stage = self._dropped_by.get((best.source, best.target))
        if conflict := self._conflicts.get((best.source, best.target)):
            return "conflict", conflict
        if stage == "InexactFilter":
            return "not exact", "the name model holds one label to be broader than the other"
        if (owner := self._owners.get(best.target)) and best.confidence >= self._threshold:
            return "partner taken", f"by {self._short(owner)} ({self._source[owner].label})"
        if stage:
            return f"dropped by {stage}", ""
        if best.confidence < _CLOSE_SHARE * self._threshold:
            return "none close", ""
        return "below the threshold", f"of {self._threshold:g}"


def unmatched_table(unmatched: list[Unmatched]) -> Iterator[list[object]]:
    """Yield a header, and one row per source."""
    numbers = range(1, CANDIDATES_SHOWN + 1)
    headings = [f"candidate_{number}{part}" for number in numbers for part in ("", "_label", "_confidence")]
    yield ["source", "source_label", "reason", "detail", *headings]
    for entry in unmatched:
        cells = [cell for candidate in entry.candidates for cell in candidate]
        yield [entry.source, entry.label, entry.reason, entry.detail, *cells, *[""] * (len(headings) - len(cells))]
