"""Evidence from model numbers and other codes in labels, however they are punctuated."""

import numpy as np
from rapidfuzz import fuzz, process

from ontolink.base.arrays import Floats, Ints, expand_ranges, group_max, ints
from ontolink.base.text import codes_in, squeezed
from ontolink.data.graph import Graph

_CODES_PER_LABEL = 4
_DESCRIPTION_CHARACTERS = 200
# A code of this length is no accident, and a shorter one counts in proportion.
_TELLING_LENGTH = 8
_HALF_ALIKE = 50


def code_evidence(source: Graph, sources: Ints, target: Graph, targets: Ints) -> dict[str, Floats]:
    """Look for each label's codes in the other entity's label and description."""
    sides = _found(source, sources, target, targets), _found(target, targets, source, sources)
    whole, partly, offered = (np.stack(parts) for parts in zip(*sides, strict=True))
    return {
        "codes.shared": whole.max(axis=0),
        "codes.alike": partly.max(axis=0),
        "codes.unshared": offered.min(axis=0) * (whole.max(axis=0) == 0),
    }


def _found(graph: Graph, rows: Ints, other_graph: Graph, other_rows: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the weight of the best code that the other entity has whole, that it has in part, and of any code."""
    entities, inverse = np.unique(rows, return_inverse=True)
    listed = [sorted(codes_in(graph.entities[row].label), key=len)[-_CODES_PER_LABEL:] for row in entities.tolist()]
    counts = ints(map(len, listed))
    pairs, places = expand_ranges((np.cumsum(counts) - counts)[inverse], counts[inverse])
    codes = np.array([code for of_entity in listed for code in of_entity], object)
    weights = np.minimum(ints(map(len, codes)) / _TELLING_LENGTH, 1).astype(np.float32)[places]
    others, other_inverse = np.unique(other_rows[pairs], return_inverse=True)
    searched = (other_graph.entities[row] for row in others.tolist())
    texts = np.array(
        [squeezed(one.label + "".join(one.definitions[:1])[:_DESCRIPTION_CHARACTERS]) for one in searched], object
    )
    scores = process.cpdist(codes[places], texts[other_inverse], scorer=fuzz.partial_ratio, score_cutoff=_HALF_ALIKE)
    alike = (np.asarray(scores).reshape(-1) / _HALF_ALIKE - 1).clip(0)
    whole, partly, offered = (group_max(pairs, weights * factor, len(rows)) for factor in (alike == 1, alike, 1))
    return whole, partly, offered
