"""The words of many texts as arrays. What depends on a word alone is then worked out once for each distinct word."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from ontolink.base.arrays import Bools, Ints, among, expand_ranges, ints, number_distinct, pair_keys
from ontolink.base.text import FUNCTION_WORDS, stem


class WordTable:
    """All words end to end, each as its place in `vocabulary`. Text i has the next `counts[i]` of them."""

    def __init__(self, vocabulary: list[str], words: Ints, counts: Ints) -> None:
        self.vocabulary, self.words, self.counts = vocabulary, words, counts

    @classmethod
    def of(cls, keys: Sequence[str]) -> "WordTable":
        """Split normalised texts. An empty text has one word, which is empty."""
        vocabulary, words = number_distinct(chain.from_iterable(map(str.split, keys, repeat(" "))))
        return cls(vocabulary, words, 1 + ints(map(str.count, keys, repeat(" "))))

    @cached_property
    def starts(self) -> Ints:
        """Where each text's words begin."""
        return np.cumsum(self.counts) - self.counts

    @property
    def owners(self) -> Ints:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def marked(self, test: Callable[[str], object]) -> Bools:
        """Apply a test to every word."""
        return np.fromiter(map(test, self.vocabulary), bool, len(self.vocabulary))[self.words]

    def count(self, marked: Bools) -> Ints:
        """Count each text's marked words."""
        running = np.append(0, np.cumsum(marked))
        return np.asarray(running[self.starts + self.counts] - running[self.starts])

    def only(self, kept: Bools) -> "WordTable":
        """Leave out the words that are not marked."""
        return WordTable(self.vocabulary, self.words[kept], self.count(kept))

    def texts(self, rows: Ints) -> "WordTable":
        """Return the listed texts."""
        counts = self.counts[rows]
        return WordTable(self.vocabulary, self.words[expand_ranges(self.starts[rows], counts)[1]], counts)

    def rewritten(self, form: Callable[[str], str]) -> "WordTable":
        """Replace each word by another form of it."""
        vocabulary, numbers = number_distinct(map(form, self.vocabulary))
        return WordTable(vocabulary, numbers[self.words], self.counts)

    def keys(self) -> Ints:
        """Pack each word with the number of its text."""
        return pair_keys(self.owners, self.words)

    def without_repeats(self) -> "WordTable":
        """Keep only the first of a text's equal words."""
        is_first = np.zeros(len(self.words), bool)
        is_first[np.unique(self.keys(), return_index=True)[1]] = True
        return self.only(is_first)

    def joined(self, separator: str = " ") -> list[str]:
        """Write out each text."""
        parts = np.array([*(word + separator for word in self.vocabulary), "\n"], object)
        whole = "".join(parts[np.insert(self.words, self.starts + self.counts, -1)].tolist())
        return whole.replace(separator + "\n", "\n").split("\n")[:-1]


def stem_table(table: WordTable) -> WordTable:
    """Do `text.stems` for every text."""
    is_last = np.diff(table.owners, append=-1) != 0
    kept = ~table.marked(FUNCTION_WORDS.__contains__)
    kept |= np.repeat(table.count(kept) == 0, table.counts) | (is_last & table.marked("a".__eq__))
    return table.only(kept & table.marked(bool)).rewritten(stem)


def shared_words(left: WordTable, right: WordTable) -> tuple[Bools, Bools]:
    """Mark the words that the other table has too, in its text at that position. The two must share a vocabulary."""
    left_keys, right_keys = left.keys(), right.keys()
    return among(left_keys, right_keys), among(right_keys, left_keys)
