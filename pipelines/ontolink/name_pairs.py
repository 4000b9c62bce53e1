"""Compares every name of one entity with every name of another, for many pairs of entities at once."""

from functools import cached_property

import numpy as np

from ontolink.arrays import Floats, Ints, expand_ranges, group_max, ranks_within, row_dots
from ontolink.graph import Graph
from ontolink.index import TermSpace, trigram_terms

MAX_NAMES_COMPARED = 24


class NamePairs:
    """The rows `left` and `right` of the two name tables, for the entity pair numbered `owners`."""

    def __init__(self, source: Graph, sources: Ints, target: Graph, targets: Ints) -> None:
        self._tables = source.name_table, target.name_table
        self._size = len(sources)
        left_counts = np.minimum(source.name_table.counts[sources], MAX_NAMES_COMPARED)
        right_counts = np.minimum(target.name_table.counts[targets], MAX_NAMES_COMPARED)
        self.owners, steps = expand_ranges(np.zeros(self._size, np.int64), left_counts * right_counts)
        left_steps, right_steps = np.divmod(steps, right_counts[self.owners])
        self.left: Ints = source.name_table.starts[sources][self.owners] + left_steps
        self.right: Ints = target.name_table.starts[targets][self.owners] + right_steps

    @cached_property
    def spelling(self) -> Floats:
        """The trigram cosine of each pair of names."""
        left_vectors, right_vectors = TermSpace(*(trigram_terms(table.keys) for table in self._tables)).members
        return row_dots(left_vectors, self.left, right_vectors, self.right)

    def best(self, scores: Floats) -> Floats:
        """Return each entity pair's highest score; 0 where an entity has no name."""
        return group_max(self.owners, scores, self._size)

    def closest(self, scores: Floats) -> Ints:
        """Return the position of the best-scored pair of names, for each entity pair that has one."""
        return np.flatnonzero(ranks_within(self.owners, scores) == 0)

    def texts(self, positions: Ints) -> list[tuple[str, str]]:
        """Return the names at these positions, as a language model should see them."""
        left, right = self._tables
        return list(zip(left.readable(self.left[positions]), right.readable(self.right[positions]), strict=True))
