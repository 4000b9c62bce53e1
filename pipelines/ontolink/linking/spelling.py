"""Corrects misspelt words to those of a knowledge base's names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ontolink.data.word_frequencies import english_words

_MIN_LETTERS = 4
_MIN_LETTERS_FOR_TWO_EDITS = 6
_MIN_REAL_COMMONNESS = 2.0
"""Below this, a word that the frequency list has is as likely to be a popular misspelling."""


class Speller:
    """Knows how often each word stands in some normalised names."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self._nearest = lru_cache(maxsize=1 << 14)(self._find_nearest)
        # Slips seldom touch the first letter, and trying only words that share it is many times quicker.
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        for word in filter(str.isalpha, self._counts):
            self._by_initial[word[0]].append(word)

    def corrections(self, words: Iterable[str]) -> dict[str, str]:
        """Return the nearest known word for each word that neither the names nor everyday English have."""
        found = {}
        for word in words:
            is_suspect = word not in self._counts and len(word) >= _MIN_LETTERS and word.isalpha()
            if is_suspect and word not in english_words(_MIN_REAL_COMMONNESS) and (nearest := self._nearest(word)):
                found[word] = nearest
        return found

    def _find_nearest(self, word: str) -> str | None:
        if (swapped := word[1] + word[0] + word[2:]) in self._counts:
            return swapped
        most_edits = 1 + (len(word) >= _MIN_LETTERS_FOR_TWO_EDITS)
        options = self._by_initial.get(word[0], [])
        ranked = [
            (edits, -self._counts[other], other)
            for other, edits, _ in process.extract(
                word, options, scorer=OSA.distance, score_cutoff=most_edits, limit=None
            )
            if edits == 1 or _letters_apart(word, other) <= 1
        ]
        return min(ranked)[2] if ranked else None


def _letters_apart(one: str, other: str) -> int:
    """Two edits may move letters about, as in "athsma". Two new letters make another word: hypo- and hyper-."""
    return (Counter(one) - Counter(other)).total() + (Counter(other) - Counter(one)).total()
