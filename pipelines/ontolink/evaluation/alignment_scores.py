"""Scores an alignment against a reference, by the OAEI's rules."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, NO_PARTNER, UNKNOWN, Alignment
from ontolink.data.graph import Graph
from ontolink.data.vocabulary import OBO_IN_OWL
from ontolink.formats.alignments.alignment_files import AlignmentSource, read_alignment
from ontolink.formats.graphs.read import GraphSource, read_graph

Pair = tuple[str, str]


@dataclass(frozen=True)
class Counts:
    """Right, wrong and missed answers. Adding counts gives a micro average."""

    correct: int = 0
    wrong: int = 0
    missed: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.correct + other.correct, self.wrong + other.wrong, self.missed + other.missed)

    @property
    def precision(self) -> float:
        """The share of the answers that are right."""
        return self.correct / max(self.correct + self.wrong, 1)

    @property
    def recall(self) -> float:
        """The share of the reference that was found."""
        return self.correct / max(self.correct + self.missed, 1)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.correct / max(2 * self.correct + self.wrong + self.missed, 1)


@dataclass(frozen=True)
class Evaluation:
    """Counts over all pairs, and for each kind of entity if the graphs were given."""

    overall: Counts
    by_kind: dict[str, Counts]
    best_threshold: tuple[float, float]
    """The lowest confidence that would have given the best F1, and that F1."""


def evaluate(
    result: AlignmentSource,
    reference: AlignmentSource,
    *,
    partial: bool = False,
    source: "GraphSource | None" = None,
    target: "GraphSource | None" = None,
) -> Evaluation:
    """Score the equivalences of `result`. Pairs that the reference marks `?` count neither way.

    With `partial`, a pair outside the reference is wrong only if one of its entities is matched there, or if the
    reference rejects it. Either graph is enough for the counts by kind.
    """
    found, expected = read_alignment(result), read_alignment(reference)
    answers, truth = _scored(found.pairs()), _scored(expected.pairs())
    wrong = answers - truth - expected.pairs(UNKNOWN)
    if partial:
        rejected = expected.pairs(INCOMPATIBLE)
        sources = {left for left, _ in truth} | {left for left, right in rejected if right in NO_PARTNER}
        targets = {right for _, right in truth} | {right for left, right in rejected if left in NO_PARTNER}
        wrong = {pair for pair in wrong if pair[0] in sources or pair[1] in targets or pair in rejected}
    outcomes = (answers & truth, wrong, truth - answers)
    graphs = [None if graph is None else read_graph(graph) for graph in (source, target)]
    kinds = [[_kind(pair, graphs) for pair in pairs] for pairs in outcomes] if any(graphs) else []
    return Evaluation(
        Counts(*map(len, outcomes)),
        {kind: Counts(*(listed.count(kind) for listed in kinds)) for kind in sorted(set().union(*kinds))},
        _best_threshold(found, answers & truth, wrong, len(truth)),
    )


def _best_threshold(found: Alignment, correct: set[Pair], wrong: set[Pair], expected: int) -> tuple[float, float]:
    judged = found.select((found.relations == EQUIVALENT) & found.among(correct | wrong))
    thresholds, bands = np.unique(-judged.confidences, return_inverse=True)
    scores = 2 * np.bincount(bands, judged.among(correct)).cumsum() / (np.bincount(bands).cumsum() + expected)
    return (-float(thresholds[scores.argmax()]), float(scores.max())) if len(scores) else (0.0, 0.0)


def _scored(pairs: Iterable[Pair]) -> set[Pair]:
    return {pair for pair in pairs if not any(iri.startswith(OBO_IN_OWL) for iri in pair)}


def _kind(pair: Pair, graphs: list[Graph | None]) -> str:
    kinds = (graph[iri].kind for iri, graph in zip(pair, graphs, strict=True) if graph and iri in graph)
    return next((kind.family.name.lower() for kind in kinds), "unknown")
