"""How a name model's weights file holds its word pieces and its two large tables."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontolink.base.arrays import Floats, Ints

Arrays = dict[str, NDArray[Any]]
_PIECES = "pieces"
_LARGEST_BYTE = 127


class PieceTable(NamedTuple):
    """One vector per word piece, as bytes with a scale for each row. That is a quarter of the size, and as good."""

    steps: NDArray[np.int8]
    scales: Floats

    @classmethod
    def rounded(cls, vectors: Floats) -> "PieceTable":
        """Round trained vectors."""
        scales = np.abs(vectors).max(axis=1) / np.float32(_LARGEST_BYTE)
        return cls(np.rint(vectors / np.maximum(scales, 1e-12)[:, None]).astype(np.int8), scales)

    @classmethod
    def stored_in(cls, arrays: Mapping[str, NDArray[Any]], name: str) -> "PieceTable":
        """Take a table out of a weights file's arrays."""
        return cls(*(arrays[f"{name}.{field}"] for field in cls._fields))

    def as_arrays(self, name: str) -> Arrays:
        """Return the arrays that `stored_in` reads."""
        return {f"{name}.steps": self.steps, f"{name}.scales": self.scales}

    def rows(self, pieces: Ints | slice = slice(None)) -> Floats:
        """Return the vectors of an array of piece numbers."""
        return np.asarray(self.steps[pieces] * self.scales[pieces][..., None])


def pieces_as_arrays(pieces: Sequence[str]) -> Arrays:
    """Store the word pieces beside the weights, so that the folder's one hash covers both."""
    return {_PIECES: np.frombuffer(" ".join(pieces).encode(), np.uint8)}


def stored_pieces(arrays: Mapping[str, NDArray[Any]]) -> list[str]:
    """Undo `pieces_as_arrays`."""
    return arrays[_PIECES].tobytes().decode().split(" ")
