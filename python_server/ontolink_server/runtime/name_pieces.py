"""Cuts normalised names into the word pieces that the name model has vectors for."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers.models import WordPiece

from ontolink.base.arrays import Bools, Ints, expand_ranges, ints
from ontolink.base.word_table import WordTable

NOTHING = 0
"""The number of the first piece. It pads short names, and stands for a word in a script that training never saw."""
CONTINUATION = "##"
"""Marks the pieces that do not begin a word."""
MAX_PIECES = 32
"""A longer name is read up to here."""


class Pieces(NamedTuple):
    """The piece numbers of many names, end to end."""

    numbers: Ints
    starts: Ints
    counts: Ints

    def padded(self, names: Ints) -> Ints:
        """Return one row of piece numbers for each listed name."""
        places = np.arange(max(self.counts[names].max(initial=0), 1))
        is_inside = places < self.counts[names, None]
        return np.where(is_inside, self.numbers.take(self.starts[names, None] + places, mode="clip"), NOTHING)

    def are_known(self) -> Bools:
        """Mark the names that have words, and none in an unknown script."""
        unknown = np.append(0, np.cumsum(self.numbers == NOTHING))
        return np.asarray((self.counts > 0) & (unknown[self.starts + self.counts] == unknown[self.starts]))

    def pair_batches(self, lefts: Ints, rights: Ints, size: int) -> Iterator[Ints]:
        """Group the positions of pairs whose names are about as long, so that little of a batch is padding."""
        order = np.lexsort((self.counts[rights], self.counts[lefts] // 2))
        return (order[start : start + size] for start in range(0, len(order), size))


class PieceCutter:
    """Takes the longest known piece at each place of a word."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.pieces = pieces
        cutter = WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token=pieces[NOTHING])
        self._cut_word = lru_cache(maxsize=1 << 18)(lambda word: [token.id for token in cutter.tokenize(word)])

    def cut(self, names: Sequence[str]) -> Pieces:
        """Cut each distinct word once, and lay the pieces out by name."""
        table = WordTable.of(names)
        of_word = list(map(self._cut_word, table.vocabulary))
        sizes = ints(map(len, of_word))
        places = expand_ranges((np.cumsum(sizes) - sizes)[table.words], sizes[table.words])[1]
        counts = np.add.reduceat(sizes[table.words], table.starts)
        numbers = np.append(ints(chain.from_iterable(of_word))[places], NOTHING)
        return Pieces(numbers, np.cumsum(counts) - counts, np.minimum(counts, MAX_PIECES))
