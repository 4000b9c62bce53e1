"""Array types, and the grouped operations that let stages work on whole columns."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = "csr_array[Any]"

Item = TypeVar("Item", bound=Hashable)

_ROWS_AT_ONCE = 100_000


def ints(values: Iterable[int]) -> Ints:
    """Collect integers into an array."""
    return np.fromiter(values, np.int64)


def number_distinct(items: Iterable[Item]) -> tuple[list[Item], Ints]:
    """Return the distinct items in order of appearance, and each item's place among them."""
    places: dict[Item, int] = {}
    numbers = ints(places.setdefault(item, len(places)) for item in items)
    return list(places), numbers


def sparse(values: ArrayLike, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """Build a float32 matrix; values for the same cell add up."""
    data = np.broadcast_to(np.asarray(values, np.float32), rows.shape)
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def incidence(members: Sequence[Sequence[int]], width: int) -> Matrix:
    """Build a matrix whose row i has a 1 in each of the columns `members[i]`."""
    rows = np.repeat(np.arange(len(members)), ints(map(len, members)))
    return binary(sparse(1, rows, ints(chain.from_iterable(members)), (len(members), width)))


def with_values(matrix: Matrix, values: ArrayLike) -> Matrix:
    """Copy a matrix's pattern with other values, leaving out the zeros."""
    result = csr_array((np.array(values, np.float32), matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)
    result.eliminate_zeros()
    return result


def binary(matrix: Matrix) -> Matrix:
    """Replace every non-zero value by 1."""
    return with_values(matrix, matrix.data != 0)


def cell_rows(matrix: Matrix) -> Ints:
    """Return the row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def cells(matrix: Matrix) -> tuple[Ints, Ints, Floats]:
    """Return the row, column and value of everything stored."""
    return cell_rows(matrix), matrix.indices.astype(np.int64), matrix.data


def row_sums(matrix: Matrix) -> Floats:
    """Sum each row."""
    return np.asarray(matrix.sum(axis=1), np.float32)


def scale_rows(matrix: Matrix, factors: ArrayLike) -> Matrix:
    """Multiply each row by its factor."""
    return with_values(matrix, matrix.data * np.asarray(factors)[cell_rows(matrix)])


def unit_rows(matrix: Matrix) -> Matrix:
    """Scale each row to length 1, so that dot products are cosines."""
    rows = cell_rows(matrix)
    return with_values(matrix, matrix.data / np.sqrt(np.bincount(rows, matrix.data**2))[rows])


def row_dots(left: Matrix, left_rows: Ints, right: Matrix, right_rows: Ints) -> Floats:
    """Return the dot product of each listed pair of rows."""
    dots = np.zeros(len(left_rows), np.float32)
    filled = np.flatnonzero((np.diff(left.indptr)[left_rows] > 0) & (np.diff(right.indptr)[right_rows] > 0))
    for start in range(0, len(filled), _ROWS_AT_ONCE):
        part = filled[start : start + _ROWS_AT_ONCE]
        dots[part] = row_sums(left[left_rows[part]] * right[right_rows[part]])
    return dots


def ranks_within(groups: Ints, scores: Floats | Ints) -> Ints:
    """Rank each score within its group, from 0 for the highest. Ties keep their order."""
    order = np.lexsort((-scores, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def group_max(groups: Ints, values: Floats, size: int) -> Floats:
    """Return the largest of each group's non-negative values; 0 for an empty group."""
    best = np.zeros(size, values.dtype)
    np.maximum.at(best, groups, values)
    return best


def margins(groups: Ints, scores: Floats) -> Floats:
    """Return each non-negative score's lead over the best other score of its group."""
    size = int(groups.max(initial=0)) + 1
    best = group_max(groups, scores, size)[groups]
    is_best = scores == best
    second = group_max(groups, np.where(is_best, 0, scores), size)[groups]
    is_sole_best = is_best & (np.bincount(groups, is_best)[groups] == 1)
    return np.asarray(scores - np.where(is_sole_best, second, best))


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """List the numbers of every range, each beside the position of its range."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, starts[owners] + np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def pair_keys(left: Ints, right: Ints) -> Ints:
    """Pack pairs of row numbers into integers that sort like the pairs."""
    return np.asarray(left << 32 | right)


def best_per_pair(left: Ints, right: Ints, scores: Floats) -> tuple[Ints, Ints, Floats]:
    """Keep each distinct pair once, in sorted order, with its highest score."""
    keys, groups = np.unique(pair_keys(left, right), return_inverse=True)
    return keys >> 32, keys & 0xFFFFFFFF, group_max(groups, scores, len(keys))


def top_both_ways(left: Ints, right: Ints, scores: Floats, k: int) -> Bools:
    """Mark the pairs that are among the best k of their left or of their right member."""
    return (ranks_within(left, scores) < k) | (ranks_within(right, scores) < k)


def sigmoid(logits: Floats) -> Floats:
    """Turn log-odds into probabilities."""
    return np.asarray(1 / (1 + np.exp(-logits.astype(np.float64).clip(-60, 60))))
