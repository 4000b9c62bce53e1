"""A rough similarity of pairs that needs no model, and the anchors that follow from it."""

import numpy as np

from ontolink.base.arrays import Floats, Ints, margins
from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.contents import content_evidence, content_likeness
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.features.shared_terms import shared_terms

Anchors = tuple[Ints, Ints]

MEANING = "MeaningMatcher"
"""The evidence under which an alignment carries a sentence encoder's cosines."""
ROUGH_SCORE = "NeighbourMatcher"
"""The evidence under which it carries the `rough_scores` of the last round."""

MAX_LEAD = 0.3
"""A lead over a rival counts up to this much."""

_SUPPORT_WEIGHT = 0.9
_MIN_ANCHOR_SCORE = 0.55
_MIN_ANCHOR_MARGIN = 0.05


def likeness(names: Floats, contents: Floats, meaning: Floats) -> Floats:
    """Combine the three sorts of similarity: the best leads, and the next adds a little."""
    # Unrelated texts have a cosine of about 0.3 in a sentence encoder.
    ordered = np.sort([names, contents, np.nan_to_num((meaning - 0.35) / 0.7).clip(0)], axis=0)
    return np.asarray(0.9 * ordered[2] + 0.2 * ordered[1], np.float32)


def pair_likeness(source: Graph, sources: Ints, target: Graph, targets: Ints, meaning: Floats) -> Floats:
    """Work out the `likeness` of pairs from the graphs."""
    names = NamePairs(source, sources, target, targets)
    return likeness(
        names.best(names.likeness), content_likeness(content_evidence(source, sources, target, targets)), meaning
    )


def rough_scores(alike: Floats, support: Floats) -> Floats:
    """Add the neighbours' support to pairs' own likeness."""
    return alike + np.float32(_SUPPORT_WEIGHT) * support


def evidence_column(alignment: Alignment, name: str) -> Floats:
    """Return a stage's scores; NaN where it gave none."""
    return alignment.evidence.get(name, np.full(len(alignment), np.nan)).astype(np.float32)


def certain_anchors(source: Graph, target: Graph, certain: Alignment) -> Anchors:
    """Return the rows of the certain pairs, and of the terms that both graphs borrow."""
    certain = certain.select(certain.relations == EQUIVALENT)
    borrowed = shared_terms(source, target).borrowed
    return source.rows([*certain.sources, *borrowed]), target.rows([*certain.targets, *borrowed])


def with_likely_anchors(certain: Anchors, sources: Ints, targets: Ints, scores: Floats) -> Anchors:
    """Add the pairs that score well, and clearly better than every rival on either side."""
    lead = np.minimum(margins(sources, scores), margins(targets, scores))
    is_free = ~np.isin(sources, certain[0]) & ~np.isin(targets, certain[1])
    likely = (scores >= _MIN_ANCHOR_SCORE) & (lead >= _MIN_ANCHOR_MARGIN) & is_free
    return np.append(certain[0], sources[likely]), np.append(certain[1], targets[likely])
