"""Which way each feature of a pair points. The first pass is held to these, so that it carries over to other graphs."""

from ontolink.matching.features.pair_features import IS_PROPERTY, PARTIALLY_LABELLED
from ontolink.service.problem import IS_INSTANCE
from ontolink.service.protocol import Direction

_AGAINST = (
    *("differences.", "synonyms.only_loose", "synonyms.rank", "names.acronym", "substitutions.changing"),
    *("names.fewer_extra_words", "margins.certain_rivals", "references.unshared"),
    *("head.hierarchical", "head.contrast", "codes.unshared", "ends.sorts_differ"),
    # Having something to compare counts against a pair, and its cosine then makes up for that.
    *("values.present",),
)
# Curators rely on these, and the training tasks hold too few cases to learn them, so their weights have a floor.
_FIRM: dict[str, Direction] = {
    "differences.numbers": -2,
    "differences.negation": -2,
    "differences.only_acronyms": -3,
    "columns.conflict": -3,
    "differences.signed_number": -2,
    "differences.signs": -3,
    "differences.qualifiers": -2,
    "references.direct": 2,
    "ends.domains_differ": -3,
    "ends.ranges_differ": -3,
    "head.opposed": -2,
    "differences.inverse": -3,
}
_EITHER_WAY = (IS_INSTANCE, IS_PROPERTY, "meaning.present", PARTIALLY_LABELLED)


def direction(feature: str) -> Direction:
    """Return 1 if more of a feature speaks for a pair, -1 if against, and 0 if that depends. More is firmer."""
    if feature in _FIRM:
        return _FIRM[feature]
    if feature in _EITHER_WAY:
        return 0
    return -1 if feature.startswith(_AGAINST) or feature.endswith("_clash") else 1
