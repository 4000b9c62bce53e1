"""The features of a candidate that depend on the mention's name alone, and so hold in every document."""

import math
from functools import lru_cache

from rapidfuzz import fuzz

from ontolink.base.text import content_stems, normalise, numbers_in
from ontolink.data.graph import Scope
from ontolink.linking.knowledge_base import BEGINNING_LETTERS, EntityName, KnowledgeBase, beginnings

Features = dict[str, float]


@lru_cache(maxsize=1 << 14)
def key_stems(key: str) -> frozenset[str]:
    """Return the stems of a normalised name."""
    return frozenset(content_stems(key))


def unmatched_weight(stems: frozenset[str], others: frozenset[str], kb: KnowledgeBase) -> float:
    """Weigh the stems that begin unlike all `others`."""
    return min(math.fsum(kb.rarity(stem) for stem in stems if stem[:BEGINNING_LETTERS] not in others), 3)


def name_features(kb: KnowledgeBase, name: str, row: int) -> tuple[Features, EntityName]:
    """Compare a name with an entity's, and return the closest of those too."""
    key, profile = normalise(name), kb.profile(row)
    stems, label = key_stems(key), profile.names[0]

    def likeness(other: EntityName) -> float:
        return fuzz.token_sort_ratio(key, other.key) / 100 + len(stems & other.stems) / (len(stems | other.stems) or 1)

    closest = max(profile.names, key=likeness)
    missing, extra = (
        math.fsum(map(kb.rarity, one - other)) for one, other in ((stems, closest.stems), (closest.stems, stems))
    )
    capitals = "".join(word[0] for word in label.text.split() if word[0].isupper()).casefold()
    return {
        "names.label_equal": key == label.key,
        "names.bare_label_equal": key == profile.bare_label,
        "names.equal": key == closest.key,
        "names.equal_with_case": name == closest.text,
        "names.stems_equal": stems == closest.stems,
        "names.label_stems_equal": stems == label.stems,
        "names.scope": min(closest.scope, Scope.BROAD),
        "names.similarity": fuzz.token_sort_ratio(key, closest.key) / 100,
        "names.label_similarity": fuzz.ratio(key, label.key) / 100,
        "names.shared_words": len(stems & closest.stems) / (len(stems | closest.stems) or 1),
        "names.missing_words": min(missing, 3),
        "names.extra_words": min(extra, 3),
        "names.uncovered_words": unmatched_weight(stems, profile.name_beginnings, kb),
        "names.unexplained_words": unmatched_weight(closest.stems, beginnings(stems), kb),
        "names.undescribed_words": unmatched_weight(stems, beginnings(profile.stems), kb),
        "names.numbers_differ": numbers_in(stems) != numbers_in(closest.stems),
        "names.initials": key.replace(" ", "") == capitals,
        "names.label_ends_alike": label.key.endswith(key),
        "names.label_begins_alike": label.key.startswith(key),
        "names.label_qualified": profile.bare_label != label.key,
        "names.label_words": math.log1p(len(profile.label_words)),
        "names.label_capitalised": label.text[:1].isupper(),
    }, closest
