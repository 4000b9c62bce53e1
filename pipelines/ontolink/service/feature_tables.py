"""The layout of the features in a `Problem`."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ontolink.service.problem import Candidates

_ROWS_AT_ONCE = 256


def pack_features(columns: Collection[ArrayLike], size: int, rows: NDArray[np.int64] | slice = slice(None)) -> bytes:
    """Lay out columns as `Candidates.features`. Rows that are not listed hold zeros."""
    table = np.zeros((len(columns), size), "<f4")
    for position, column in enumerate(columns):
        table[position, rows] = column
    # Turning the table round piece by piece stays within the processor's cache.
    return b"".join(table[:, start : start + _ROWS_AT_ONCE].T.tobytes() for start in range(0, size, _ROWS_AT_ONCE))


def feature_table(candidates: Candidates) -> NDArray[np.float32]:
    """Return a read-only view of the features, with one row per candidate."""
    return np.frombuffer(candidates.features, "<f4").reshape(len(candidates.mentions), len(candidates.feature_names))
