"""The name model's vectors for a numbered list of texts, each asked for only once."""

import threading
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ontolink.base.arrays import Floats, Ints, distinct
from ontolink.service.name_model import NameModel


class VectorTable:
    """One row per text. A row is filled in when it is first needed, since a few mentions need only a few."""

    def __init__(self, model: NameModel, size: int, text: Callable[[int], str], *, normalised: bool = False) -> None:
        self._model, self._text, self._normalised = model, text, normalised
        self._is_filled = np.zeros(size, bool)
        self._filling = threading.Lock()  # A server's requests share one table.

    @cached_property
    def _rows(self) -> Floats:
        return np.zeros((len(self._is_filled), self._model.vectors([]).shape[1]), np.float32)

    @property
    def is_whole(self) -> bool:
        """Whether every row is filled in."""
        return bool(self._is_filled.all())

    def with_rows(self, rows: Ints) -> Floats:
        """Return the table, in which at least these rows are filled in."""
        with self._filling:
            if len(missing := distinct(rows[~self._is_filled[rows]])):
                texts = list(map(self._text, missing.tolist()))
                self._rows[missing] = self._model.vectors(texts, normalised=self._normalised)
                self._is_filled[missing] = True
            return self._rows

    def restore(self, rows: Floats) -> None:
        """Take over a whole table that was kept."""
        with self._filling:
            self._rows, self._is_filled[:] = rows, True
