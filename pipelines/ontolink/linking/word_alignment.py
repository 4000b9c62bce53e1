"""Compares pairs of names word by word, for whole columns of pairs at once."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from ontolink.base.arrays import Floats, Ints, expand_ranges, ints, number_distinct, pair_keys
from ontolink.base.text import number_of
from ontolink.linking.word_forms import NEGATIONS, content_words, head_word, word_stem
from ontolink.search.dense import row_cosines
from ontolink.service.name_model import NameModel

Columns = dict[str, np.ndarray]
"""Features by name, each with one value per candidate."""

BEGINNING_LETTERS = 4
"""Spellings and derived words agree in so many first letters of their stems: tumour, tumor, tumoral."""

_MAX_WORDS = 12
_MAX_UNMATCHED = 3


class NameWords:
    """Some normalised names, each as a run of numbered words."""

    def __init__(self, keys: Sequence[str], rarity: Mapping[str, float]) -> None:
        listed, head_places = zip(*map(_words_and_head, keys), strict=True)
        self.vocabulary, self.words = number_distinct(chain.from_iterable(listed))
        self.counts = ints(map(len, listed))
        self.starts = np.cumsum(self.counts) - self.counts
        stems = list(map(word_stem, self.vocabulary))
        self.stems = number_distinct(stems)[1]
        self.beginnings = number_distinct(stem[:BEGINNING_LETTERS] for stem in stems)[1]
        self.weights = np.array([rarity.get(stem, 1.0) for stem in stems], np.float32)
        self.head_places = ints(head_places)
        # A random code for each word that matters, summed, tells whether two names have the same such words.
        numbers = list(map(number_of, stems))
        self.numbers = self._summed(_codes(numbers))
        self.letters = self._summed(
            _codes([stem if len(stem) == 1 and not number else "" for stem, number in zip(stems, numbers, strict=True)])
        )
        self.is_negated = self._summed(ints(word in NEGATIONS for word in self.vocabulary)) > 0

    def _summed(self, by_word: Ints) -> Ints:
        return np.add.reduceat(by_word[self.words], self.starts)

    def of(self, names: Ints) -> tuple[Ints, Ints, Ints]:
        """List the words of these names: each word's position among `names`, the word, and where each name begins."""
        owners, places = expand_ranges(self.starts[names], self.counts[names])
        return owners, self.words[places], np.cumsum(self.counts[names]) - self.counts[names]


@lru_cache(maxsize=1 << 17)
def _words_and_head(key: str) -> tuple[list[str], int]:
    words = content_words(key)[:_MAX_WORDS] or [""]
    return words, words.index(head) if len(words) > 1 and (head := head_word(key)) in words else len(words) - 1


def _codes(items: list[str]) -> Ints:
    distinct, numbers = number_distinct(["", *items])
    return np.append(0, np.random.default_rng(0).integers(1, 2**40, len(distinct) - 1))[numbers[1:]]


def unmatched_weight(weights: Floats, starts: Ints) -> Floats:
    """Add up each name's share of `weights`. Beyond a few words, more make no difference."""
    return np.minimum(np.add.reduceat(weights, starts), _MAX_UNMATCHED)


def align_words(table: NameWords, lefts: Ints, rights: Ints, model: NameModel) -> Columns:
    """Find each word's best partner in the other name, and say how much of either name is left without one."""
    left_pairs, left_words, left_starts = table.of(lefts)
    _, right_words, right_starts = table.of(rights)
    from_left, from_right = expand_ranges(right_starts[left_pairs], table.counts[rights][left_pairs])
    one, other = left_words[from_left], right_words[from_right]
    word_pairs, numbers = np.unique(pair_keys(one, other), return_inverse=True)
    vectors = model.vectors(table.vocabulary, normalised=True)
    cosines = row_cosines(vectors, word_pairs >> 32, vectors, word_pairs & 0xFFFFFFFF).clip(0, 1)[numbers]
    same_stem = table.stems[one] == table.stems[other]
    cosines[same_stem] = 1
    same_beginning = table.beginnings[one] == table.beginnings[other]

    columns: Columns = {}
    shared = []
    for side, names, places, words, starts in (
        ("missing", lefts, from_left, left_words, left_starts),
        ("extra", rights, from_right, right_words, right_starts),
    ):
        weights, best = table.weights[words], np.zeros(len(words), np.float32)
        np.maximum.at(best, places, cosines)
        has_stem, has_beginning = (np.bincount(places, same, len(words)) > 0 for same in (same_stem, same_beginning))
        shared.append(np.add.reduceat(has_stem.astype(np.int64), starts))
        columns |= {
            f"{side}_words": unmatched_weight(weights * ~has_stem, starts),
            f"{side}_beginnings": unmatched_weight(weights * ~has_beginning, starts),
            f"{side}_meaning": unmatched_weight(weights * (1 - best), starts),
            f"{side}_share": np.add.reduceat(weights * (1 - best), starts) / np.add.reduceat(weights, starts),
            f"{side}_worst": 1 - np.minimum.reduceat(best, starts),
            f"{side}_head": 1 - best[starts + table.head_places[names]],
            f"{side}_first": 1 - best[starts],
        }
    both = np.minimum(*shared)
    left_heads, right_heads = (table.words[table.starts[names] + table.head_places[names]] for names in (lefts, rights))
    return columns | {
        "shared_words": both / (table.counts[lefts] + table.counts[rights] - both),
        "shared_weight": unmatched_weight(table.weights[right_words] * has_stem, right_starts),
        "heads_alike": np.where(
            table.stems[left_heads] == table.stems[right_heads],
            1,
            row_cosines(vectors, left_heads, vectors, right_heads),
        ),
        "name_words": np.log(table.counts[rights]),
        "numbers_differ": table.numbers[lefts] != table.numbers[rights],
        "numbers_clash": (table.numbers[lefts] != table.numbers[rights])
        & (table.numbers[lefts] > 0)
        & (table.numbers[rights] > 0),
        "letters_differ": table.letters[lefts] != table.letters[rights],
        "negation_differs": table.is_negated[lefts] != table.is_negated[rights],
    }
