"""Pairs of names with their relation, drawn from vocabularies: synonyms, parents, and mined near misses."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, expand_ranges, ints, number_distinct
from ontolink.base.matrices import Matrix, binary, cells, incidence, row_dots
from ontolink.base.text import stems
from ontolink.search import dense
from ontolink.search.both_ways import Neighbours
from ontolink.search.sparse import SparseIndex, TermSpace, trigram_terms
from ontolink.service.name_protocol import NAME_RELATIONS, Vocabulary

SAME, BROADER, NARROWER, DIFFERENT = range(len(NAME_RELATIONS))
_ANCESTOR_STEPS = 5
_NEAREST_BY_MEANING = 8
_NEAREST_BY_SPELLING = 4
# Another word order or a plural teaches little, and some vocabularies have little else.
_TRIVIAL_WEIGHT = 0.1
# Two words that the encoder finds less alike than this are mostly synonyms in a rare sense only.
_RARE_SENSE_COSINE = 0.3


class WeightedPairs(NamedTuple):
    """Pairs of rows of `NameExamples.names`. Each is drawn in proportion to its weight."""

    lefts: Ints
    rights: Ints
    relations: Ints
    running_weights: Floats

    def draw(self, random: np.random.Generator, size: int) -> tuple[Ints, Ints, Ints]:
        """Return the two names and the relation of some pairs; none if there are no pairs."""
        totals = self.running_weights
        rows = np.searchsorted(totals, random.random(size) * totals[-1]) if len(totals) else ints([])
        return self.lefts[rows], self.rights[rows], self.relations[rows]


class NameExamples:
    """All vocabularies' names, each once, and what the vocabularies say of any two."""

    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        concepts = [names for vocabulary in vocabularies for names in vocabulary.names]
        self.names, numbers = number_distinct(chain.from_iterable(concepts))
        self._counts = ints(map(len, concepts))
        self._starts, self._listed = np.cumsum(self._counts) - self._counts, numbers
        sizes = ints(len(vocabulary.names) for vocabulary in vocabularies)
        self._vocabularies = np.repeat(np.arange(len(sizes)), sizes)
        self._held_out = np.array([flag for vocabulary in vocabularies for flag in vocabulary.held_out], bool)
        parents = [
            [first + parent for parent in listed]
            for vocabulary, first in zip(vocabularies, np.cumsum(sizes) - sizes, strict=True)
            for listed in vocabulary.parents
        ]
        self._parents = incidence(parents, len(concepts))
        self._senses: Matrix = incidence(np.split(numbers, self._starts[1:]), len(self.names)).T.tocsr()  # type: ignore[arg-type]
        self._wordings = number_distinct(" ".join(sorted(stems(name.split()))) for name in self.names)[1]
        # A name is held out in every vocabulary if it is in one, since vocabularies copy from each other.
        self.is_usable: Bools = self._senses @ self._held_out.astype(np.float32) == 0
        # Small vocabularies get more than their share, or a large one would decide what a name is like.
        self._shares = np.sqrt(sizes) / np.sqrt(sizes).sum()

    @cached_property
    def _above(self) -> Matrix:
        """Edges from each name to the ancestors of its concepts."""
        reached = level = binary(self._senses @ self._parents)
        for _ in range(_ANCESTOR_STEPS - 1):
            reached = binary((reached + (level := binary(level @ self._parents))).tocsr())
        return reached

    def relations(self, lefts: Ints, rights: Ints) -> Ints:
        """Tell what each right name is to the left one. Names that no vocabulary relates count as different."""
        senses, above = self._senses, self._above
        is_same = row_dots(senses, lefts, senses, rights) > 0
        stated = [is_same, row_dots(above, lefts, senses, rights) > 0, row_dots(senses, lefts, above, rights) > 0]
        return np.select(stated, [SAME, BROADER, NARROWER], DIFFERENT)

    def _weighted(self, lefts: Ints, rights: Ints, vocabularies: Ints, weights: Floats) -> WeightedPairs:
        """Label pairs, leave out the held-out names, and give each vocabulary its share of the weight."""
        kept = self.is_usable[lefts] & self.is_usable[rights] & (lefts != rights) & (weights > 0)
        lefts, rights, vocabularies, weights = lefts[kept], rights[kept], vocabularies[kept], weights[kept]
        weights = weights * self._shares[vocabularies] / np.bincount(vocabularies, weights)[vocabularies]
        return WeightedPairs(lefts, rights, self.relations(lefts, rights), np.cumsum(weights, dtype=np.float64))

    def _sense_weights(self, lefts: Ints, rights: Ints) -> Floats:
        """A word with many senses is seldom meant in any one of them."""
        is_one_word = np.array([" " not in name for name in self.names])
        senses = np.where(is_one_word, np.diff(self._senses.indptr), 1)
        return np.asarray((senses[lefts] * senses[rights]) ** -0.35)

    def synonyms(self, vectors: Floats) -> WeightedPairs:
        """Pair each synonym with its label, and with the synonym before it."""
        concepts, places = expand_ranges(self._starts + 1, self._counts - 1)
        lefts = np.tile(self._listed[places], 2)
        rights = np.append(self._listed[self._starts[concepts]], self._listed[places - 1])
        concepts = np.tile(concepts, 2)
        weights = self._sense_weights(lefts, rights) / np.sqrt(self._counts[concepts] - 1)
        weights *= np.where(self._wordings[lefts] == self._wordings[rights], _TRIVIAL_WEIGHT, 1)
        weights *= (dense.row_cosines(vectors, lefts, vectors, rights) / _RARE_SENSE_COSINE).clip(0.3, 1) ** 2
        return self._weighted(lefts, rights, self._vocabularies[concepts], weights)

    def parents(self, random: np.random.Generator) -> WeightedPairs:
        """Pair the label of each concept with that of each parent, and a random name of one with one of the other."""
        children, parents, _ = cells(self._parents)
        lefts, rights = (
            self._listed[np.append(self._starts[rows], self._starts[rows] + random.integers(self._counts[rows]))]
            for rows in (children, parents)
        )
        return self._weighted(
            lefts, rights, np.tile(self._vocabularies[children], 2), self._sense_weights(lefts, rights)
        )

    @cached_property
    def _members(self) -> list[Ints]:
        """The usable names of each vocabulary."""
        bounds = np.searchsorted(np.repeat(self._vocabularies, self._counts), np.arange(len(self._shares) + 1))
        listed = (np.unique(self._listed[start:end]) for start, end in pairwise(bounds))
        return [rows[self.is_usable[rows]] for rows in listed]

    @cached_property
    def _spelt_alike(self) -> list[Neighbours]:
        spellings = (TermSpace(trigram_terms([self.names[row] for row in rows])).members[0] for rows in self._members)
        return [SparseIndex(rows).nearest(rows, 1 + _NEAREST_BY_SPELLING) for rows in spellings]

    def near_misses(self, vectors: Floats) -> WeightedPairs:
        """Pair each name with those that a search would offer for it, and that are no synonyms.

        Only one vocabulary is searched at a time: across two, such a pair may well be a match that nobody stated.
        """
        found = []
        for number, (rows, by_spelling) in enumerate(zip(self._members, self._spelt_alike, strict=True)):
            for lefts, rights, _ in (by_spelling, dense.nearest(vectors[rows], vectors[rows], 1 + _NEAREST_BY_MEANING)):
                found.append((rows[lefts], rows[rights], np.full(len(lefts), number)))
        lefts, rights, vocabularies = map(np.concatenate, zip(*found, strict=True))
        is_miss = (self.relations(lefts, rights) != SAME) & (self._wordings[lefts] != self._wordings[rights])
        return self._weighted(lefts, rights, vocabularies, is_miss.astype(np.float64))
