"""The features that tell whether a spotted name is meant as a term: "can" in "bacteria can grow" is no container."""

import math
from collections import Counter
from collections.abc import Iterator

from ontolink.base.text import normalise
from ontolink.linking.candidates import Query
from ontolink.linking.passages import Passages
from ontolink.linking.spotting import Spot, Spotter
from ontolink.linking.word_forms import CLASS_OF, WORD_CLASSES, commonness, numberless_form

_NEIGHBOUR_FEATURES = (*WORD_CLASSES, "commonness", "participle", "marked_share", "is_spotted")
SPAN_FEATURES = tuple(
    f"span.{name}"
    for name in (
        *("spotted", "commonness", "is_closed_class", "letters", "plural", "capital_inside", "beside_capital"),
        *("added_before", "added_after", "derived", "added_commonness", "added_participle", "added_marked_share"),
        *("repeats", "density", "rare_density", "text_length", "seen", "marked_share"),
        *(f"{side}_{name}" for side in ("before", "after") for name in _NEIGHBOUR_FEATURES),
    )
)

_RARE_COMMONNESS = 3.7
# In a text of a few words, one name more or less says little about the subject.
_UNSEEN_TOKENS = 30
_LONG_TEXT_TOKENS = 150


def _name_commonness(key: str) -> float:
    """A phrase is much rarer than its rarest word."""
    return max(min(map(commonness, key.split()), default=0) - key.count(" "), 0)


def is_everyday(name: str) -> bool:
    """Tell whether a name is also common in ordinary English."""
    return _name_commonness(normalise(name)) >= _RARE_COMMONNESS


def span_rows(spotter: Spotter, passages: Passages, queries: list[Query]) -> Iterator[tuple[float, ...]]:
    """Yield the `SPAN_FEATURES` of each mention that was spotted in one document."""
    keys = [normalise(query.surface) for query in queries]
    spots = [query.mention for query in queries if isinstance(query.mention, Spot)]
    counts = Counter(keys)
    names = Counter(key for key, spot in zip(keys, spots, strict=True) if spot.is_name)
    common = {key: _name_commonness(key) for key in counts}
    tokens = len(passages.forms) + _UNSEEN_TOKENS
    rare = sum(count for key, count in names.items() if common[key] < _RARE_COMMONNESS)
    bounds = [passages.bounds(query.mention) for query in queries]
    spotted = {
        place for (first, last), spot in zip(bounds, spots, strict=True) if spot.is_name for place in range(first, last)
    }

    def open_word(word: str) -> tuple[float, ...]:
        is_open, form = word not in CLASS_OF, numberless_form(word)
        return (
            commonness(word) if word.isalpha() and is_open else 0.0,
            is_open and word.endswith(("ed", "ing", "ly")),
            spotter.marked_words[form] / (spotter.words[form] + 1),
        )

    def neighbour(place: int) -> tuple[float, ...]:
        word = passages.forms[place] if 0 <= place < len(passages.forms) else ""
        return (*(CLASS_OF.get(word) == name for name in WORD_CLASSES), *open_word(word), place in spotted)

    for query, spot, key, (first, last) in zip(queries, spots, keys, bounds, strict=True):
        outermost = passages.forms[first if spot.added_before else last - 1] if spot.is_widened else ""
        yield (
            1.0,
            common[key],
            key in CLASS_OF,
            math.log(len(query.surface)),
            key.endswith("s"),
            passages.is_capital_inside_sentence(first),
            passages.is_capital_inside_sentence(first - 1) or passages.is_capital_inside_sentence(last),
            spot.added_before,
            spot.added_after,
            spot.is_derived,
            *open_word(outermost),
            math.log(counts[key]),
            math.log1p(100 * (names.total() - names[key]) / tokens),
            math.log1p(100 * (rare - names[key] * (common[key] < _RARE_COMMONNESS)) / tokens),
            math.log(min(tokens, _LONG_TEXT_TOKENS)),
            math.log1p(spotter.seen[key]),
            (spotter.marked[key] + 0.5) / (spotter.seen[key] + 1),
            *neighbour(first - 1),
            *neighbour(last),
        )
