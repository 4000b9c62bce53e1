"""The stages of Fine-TOM's training pipeline, which turn a reference and candidates into labelled pairs."""

import numpy as np

from ontolink.base.errors import InputError
from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, UNKNOWN, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.stages.base import Stage


class ReferenceSampler(Stage):
    """Given a reference, keeps a seeded share of its equivalences between the two graphs' entities."""

    def __init__(self, fraction: float = 0.2, seed: int = 0) -> None:
        if not 0 < fraction <= 1:
            raise InputError(f"the fraction to sample must be above 0 and at most 1, not {fraction}")
        self.fraction = fraction
        self.seed = seed

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        pairs = alignment.select(alignment.is_between(source, target) & (alignment.relations == EQUIVALENT)).sorted()
        chosen = np.random.default_rng(self.seed).permutation(len(pairs))[: round(self.fraction * len(pairs))]
        return pairs.select(np.sort(chosen))


class NegativeSampler(Stage):
    """Labels candidates for training: `=` for right, `%` for wrong and `?` for unknown.

    A pair in `sample` is right, and the other candidates of its two entities are wrong. The rest are unknown.

    Pairs that the whole `reference` holds or leaves open are never negatives. Those that it rejects, or holds to be
    broader or narrower, always are. If `complete`, so is every other candidate of a kind that the sample has.
    """

    def __init__(self, sample: Alignment, reference: Alignment | None = None, complete: bool = False) -> None:
        self.sample = sample
        self.reference = reference or sample
        self.complete = complete

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        positives = self.sample.pairs()
        rejected = set().union(*map(self.reference.pairs, (INCOMPATIBLE, "<", ">")))
        spared = self.reference.pairs() | self.reference.pairs(UNKNOWN)
        sources, targets = set(self.sample.sources), set(self.sample.targets)

        families = {source[iri].kind.family for iri in sources if self.complete and iri in source}

        def label(pair: tuple[str, str]) -> str:
            if pair in positives:
                return EQUIVALENT
            is_judged = (
                source[pair[0]].kind.family in families or pair[0] in sources or pair[1] in targets or pair in rejected
            )
            return INCOMPATIBLE if is_judged and pair not in spared else UNKNOWN

        return alignment.with_relations(list(map(label, zip(alignment.sources, alignment.targets, strict=True))))
