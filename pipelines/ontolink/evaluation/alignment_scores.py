"""Scores an alignment against a reference, by the OAEI's rules."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, NO_PARTNER, UNKNOWN, Alignment
from ontolink.data.graph import Entity
from ontolink.data.records import PREDICATES
from ontolink.data.vocabulary import OBO_IN_OWL
from ontolink.formats.alignments.alignment_files import AlignmentSource, read_alignment
from ontolink.formats.alignments.curies import Prefixes
from ontolink.formats.alignments.identifiers import same_terms, with_entities_of
from ontolink.formats.graphs.read import GraphSource, read_graph

logger = logging.getLogger(__name__)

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
    """Counts over all equivalences, and for each kind of entity if the graphs were given."""

    overall: Counts
    by_kind: dict[str, Counts]
    best_threshold: tuple[float, float]
    """The lowest confidence that would have given the best F1, and that F1."""
    by_relation: dict[str, Counts]
    """The counts of the equivalences, and of each other relation that the result or the reference asserts."""


def evaluate(
    result: AlignmentSource,
    reference: AlignmentSource,
    *,
    partial: bool = False,
    source: "GraphSource | None" = None,
    target: "GraphSource | None" = None,
) -> Evaluation:
    """Score the equivalences of `result`, and each other relation. `?` pairs count neither way.

    With `partial`, a pair outside the reference is wrong only if one of its entities is matched there, or if the
    reference rejects it. Either graph is enough for the counts by kind.
    """
    expected = read_alignment(reference)
    found = _with_ids_of(read_alignment(result), expected)
    outcomes = _outcomes(found, expected, EQUIVALENT, partial)
    kinds = []
    if source is not None or target is not None:
        graphs = [None if graph is None else read_graph(graph) for graph in (source, target)]
        described = with_entities_of(expected.extended(found), *graphs)
        sides = described.source_entities if graphs[0] else {}, described.target_entities if graphs[1] else {}
        kinds = [[_kind(pair, sides) for pair in pairs] for pairs in outcomes]
    stated = {EQUIVALENT, *found.relations, *expected.relations}
    relations = [relation for relation in PREDICATES if relation in stated]
    return Evaluation(
        Counts(*map(len, outcomes)),
        {kind: Counts(*(listed.count(kind) for listed in kinds)) for kind in sorted(set().union(*kinds))},
        _best_threshold(found, outcomes[0], outcomes[1], len(outcomes[0]) + len(outcomes[2])),
        {relation: Counts(*map(len, _outcomes(found, expected, relation, partial))) for relation in relations},
    )


def _with_ids_of(found: Alignment, expected: Alignment) -> Alignment:
    """Spell each entity as the reference does, and warn if the two are about different entities."""
    prefixes = Prefixes(expected.mapping_set.prefixes, found.mapping_set.prefixes, found.mapping_set.graph_prefixes)
    sources = same_terms(found.sources, set(expected.sources), prefixes, "source")
    targets = same_terms(found.targets, set(expected.targets), prefixes, "target")
    if len(found) and len(expected) and not (sources and targets):
        is_reversed = same_terms(found.sources, set(expected.targets), prefixes, "source")
        logger.warning(
            "The result and the reference share no %s: one has the pair %s and %s, the other %s and %s.%s",
            "target" if sources else "source" if targets else "entity",
            *(found.sources[0], found.targets[0], expected.sources[0], expected.targets[0]),
            " They run in opposite directions." if is_reversed else "",
        )
    if all(one == other for renamed in (sources, targets) for one, other in renamed.items()):
        return found
    return found.with_correspondences(
        replace(cell, source=sources.get(cell.source, cell.source), target=targets.get(cell.target, cell.target))
        for cell in found
    )


def _outcomes(found: Alignment, expected: Alignment, relation: str, partial: bool) -> tuple[set[Pair], ...]:
    """Return the correct, the wrong and the missed pairs of one relation."""
    answers, truth = _scored(found.pairs(relation)), _scored(expected.pairs(relation))
    wrong = answers - truth - expected.pairs(UNKNOWN)
    if partial and relation == EQUIVALENT:
        rejected = expected.pairs(INCOMPATIBLE)
        sources = {left for left, _ in truth} | {left for left, right in rejected if right in NO_PARTNER}
        targets = {right for _, right in truth} | {right for left, right in rejected if left in NO_PARTNER}
        wrong = {pair for pair in wrong if pair[0] in sources or pair[1] in targets or pair in rejected}
    elif partial:
        # Many sources share a broader target, so only the source shows that the reference has judged a pair.
        sources = {left for left, _ in truth | expected.pairs()}
        stated = set(zip(expected.sources, expected.targets, strict=True)) - expected.pairs(INCOMPATIBLE)
        wrong = {pair for pair in wrong if pair[0] in sources or pair in stated}
    return answers & truth, wrong, truth - answers


def _best_threshold(found: Alignment, correct: set[Pair], wrong: set[Pair], expected: int) -> tuple[float, float]:
    judged = found.select((found.relations == EQUIVALENT) & found.among(correct | wrong))
    thresholds, bands = np.unique(-judged.confidences, return_inverse=True)
    scores = 2 * np.bincount(bands, judged.among(correct)).cumsum() / (np.bincount(bands).cumsum() + expected)
    return (-float(thresholds[scores.argmax()]), float(scores.max())) if len(scores) else (0.0, 0.0)


def _scored(pairs: Iterable[Pair]) -> set[Pair]:
    return {pair for pair in pairs if not any(iri.startswith(OBO_IN_OWL) for iri in pair)}


def _kind(pair: Pair, sides: Sequence[Mapping[str, Entity]]) -> str:
    kinds = (entities[iri].kind for iri, entities in zip(pair, sides, strict=True) if iri in entities)
    return next((kind.family.name.lower() for kind in kinds), "unknown")
