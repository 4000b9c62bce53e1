"""Compares every name of one entity with every name of another, for many pairs of entities at once."""

from functools import cached_property

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, expand_ranges, group_max, ranks_within
from ontolink.base.matrices import row_dots
from ontolink.base.text import is_acronym
from ontolink.base.word_table import WordTable
from ontolink.data.graph import Graph, Scope
from ontolink.matching.features.term_vectors import once_per_pair, spelling_vectors, word_space

MAX_NAMES_COMPARED = 24
# Synonyms that are less alike than this say no more than the labels do.
_UNLIKE = 0.3


@once_per_pair
def _name_ranks(source: Graph, target: Graph) -> list[Ints]:
    """Rank an acronym among the synonyms like a broader name, since it stands for many things."""
    sides = []
    for table in (source.name_table, target.name_table):
        synonyms, ranks = np.flatnonzero(table.ranks), table.ranks.copy()
        ranks[[row for row in synonyms.tolist() if is_acronym(table.names[row].text)]] = Scope.BROAD
        sides.append(ranks)
    return sides


class NamePairs:
    """The rows `left` and `right` of the two name tables, for the entity pair numbered `owners`."""

    def __init__(self, source: Graph, sources: Ints, target: Graph, targets: Ints) -> None:
        self.graphs = source, target
        self.size = len(sources)
        left_counts = np.minimum(source.name_table.counts[sources], MAX_NAMES_COMPARED)
        right_counts = np.minimum(target.name_table.counts[targets], MAX_NAMES_COMPARED)
        self.owners, steps = expand_ranges(np.zeros(self.size, np.int64), left_counts * right_counts)
        left_steps, right_steps = np.divmod(steps, right_counts[self.owners])
        self.left: Ints = source.name_table.starts[sources][self.owners] + left_steps
        self.right: Ints = target.name_table.starts[targets][self.owners] + right_steps
        self.is_preferred = steps == 0
        self._lateness = (left_steps + right_steps).astype(np.int8)

    @cached_property
    def spelling(self) -> Floats:
        """The trigram cosine of each pair of names."""
        left, right = spelling_vectors(*self.graphs)
        return row_dots(left, self.left, right, self.right)

    @cached_property
    def wording(self) -> Floats:
        """The cosine of each pair's stems."""
        left, right = word_space(*self.graphs).members
        return row_dots(left, self.left, right, self.right)

    @cached_property
    def ranks(self) -> tuple[Ints, Ints]:
        """How far each of the two names is from being a label."""
        left, right = _name_ranks(*self.graphs)
        return left[self.left], right[self.right]

    @cached_property
    def likeness(self) -> Floats:
        """One similarity for each pair of names, a little lower for synonyms than for labels."""
        return np.asarray((self.spelling + self.wording) / 2 * (1 - 0.03 * np.add(*self.ranks)), np.float32)

    def best(self, scores: Floats | Bools) -> Floats:
        """Return each entity pair's highest score; 0 where an entity has no name."""
        return group_max(self.owners, scores.astype(np.float32), self.size)

    @cached_property
    def closest(self) -> Ints:
        """The position of the likest two names of each pair that has names; the labels, if none are alike."""
        return self.best_positions(np.maximum(self.likeness, np.float32(_UNLIKE) * self.is_preferred))

    def best_positions(self, scores: Floats) -> Ints:
        """Return the position of the highest of some non-negative scores, for each pair that has names.

        Ties go to the names that come first, counted alike from both sides, so that the direction does not matter.
        """
        positions = np.flatnonzero(scores.astype(np.float32) == self.best(scores)[self.owners])
        is_first: Bools = ranks_within(self.owners[positions], -self._lateness[positions].astype(np.int64)) == 0
        return positions[is_first]

    def keys(self, positions: Ints) -> tuple[list[str], list[str]]:
        """Return the normalised names at some positions."""
        left, right = (
            list(map(graph.name_table.keys.__getitem__, rows[positions].tolist()))
            for graph, rows in zip(self.graphs, (self.left, self.right), strict=True)
        )
        return left, right

    def words(self, table: WordTable, positions: Ints) -> tuple[WordTable, WordTable]:
        """Take the names at some positions from a table that is laid out like `name_words`."""
        source_size = len(self.graphs[0].name_table.keys)
        return table.texts(self.left[positions]), table.texts(source_size + self.right[positions])

    def texts(self) -> list[tuple[str, str]]:
        """Return the `closest` names, as a language model should see them."""
        left, right = (graph.name_table for graph in self.graphs)
        return list(zip(left.readable(self.left[self.closest]), right.readable(self.right[self.closest]), strict=True))
