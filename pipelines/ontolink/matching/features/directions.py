"""Which way each feature of a pair points. The first pass is held to these, so that it carries over to other graphs."""

from typing import Literal

from ontolink.matching.features.pair_features import PARTIALLY_LABELLED
from ontolink.service.problem import IS_INSTANCE

_AGAINST = (
    *("differences.", "synonyms.only_loose", "synonyms.rank", "names.acronym", "substitutions.changing"),
    *("names.fewer_extra_words", "names.unexplained_words", "margins.certain_rivals", "references.unshared"),
    # Having something to compare counts against a pair, and its cosine then makes up for that.
    *("names.present", "definitions.present", "values.present"),
)
# Curators rely on these, and the training tasks hold too few cases to learn them, so their weights have a floor.
_FIRM: dict[str, Literal[-2, 2]] = {
    "differences.numbers": -2,
    "differences.negation": -2,
    "differences.qualifiers": -2,
    "references.direct": 2,
}
_EITHER_WAY = (IS_INSTANCE, "meaning.present", PARTIALLY_LABELLED)


def direction(feature: str) -> Literal[-2, -1, 0, 1, 2]:
    """Return 1 if more of a feature speaks for a pair, -1 if against, 0 if that depends, and twice that if firm."""
    if feature in _FIRM:
        return _FIRM[feature]
    if feature in _EITHER_WAY:
        return 0
    return -1 if feature.startswith(_AGAINST) or feature.endswith("_clash") else 1
