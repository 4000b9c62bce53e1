"""Sparse matrices. They are apart from `arrays`, so that the server need not import SciPy."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ontolink.base.arrays import Floats, Ints, ints, pair_keys
from ontolink.base.machine import in_threads

Matrix: TypeAlias = "csr_array[Any]"

_CELLS_AT_ONCE = 1_000_000


def sparse(values: ArrayLike, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """Build a float32 matrix; values for the same cell add up."""
    data = np.broadcast_to(np.asarray(values, np.float32), rows.shape)
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def empty_rows(height: int) -> Matrix:
    """Stand in for the vectors of things that have nothing to compare."""
    return sparse(0, ints([]), ints([]), (height, 1))


def counted(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """Count how often each cell is listed. One sort of packed keys is much quicker than SciPy's, row by row."""
    keys = np.sort(pair_keys(rows, columns))
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts, keys = np.diff(firsts, append=len(keys)).astype(np.float32), keys[firsts]
    starts = np.append(0, np.cumsum(np.bincount(keys >> 32, minlength=shape[0])))
    return csr_array((counts, keys.astype(np.int32), starts.astype(np.int32)), shape=shape)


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


def first_cells(matrix: Matrix, most: int) -> Matrix:
    """Keep the leftmost `most` values of each row."""
    if np.diff(matrix.indptr).max(initial=0) <= most:
        return matrix
    matrix = matrix.sorted_indices()
    return with_values(matrix, matrix.data * (np.arange(matrix.nnz) - matrix.indptr[cell_rows(matrix)] < most))


def row_dots(left: Matrix, left_rows: Ints, right: Matrix, right_rows: Ints) -> Floats:
    """Return the dot product of each listed pair of rows."""
    dots = np.zeros(len(left_rows), np.float32)
    if not left.nnz or not right.nnz:
        return dots
    left_sizes = left.indptr[left_rows + 1] - left.indptr[left_rows]
    right_sizes = right.indptr[right_rows + 1] - right.indptr[right_rows]
    filled = np.flatnonzero((left_sizes > 0) & (right_sizes > 0))

    def multiply(part: Ints) -> None:
        dots[part] = row_sums(left[left_rows[part]] * right[right_rows[part]])

    part_numbers = np.cumsum((left_sizes + right_sizes)[filled]) // _CELLS_AT_ONCE
    if len(filled):
        in_threads(multiply, np.split(filled, np.flatnonzero(np.diff(part_numbers)) + 1))
    return dots
