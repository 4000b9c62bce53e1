"""Asks the server's name model about any number of names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ontolink.base.arrays import Floats, number_distinct
from ontolink.service.name_protocol import NAME_RELATIONS, NamePairsRequest, NamesRequest

if TYPE_CHECKING:
    from ontolink.service.client import Models

_BATCH = 20_000


class NameRelations(NamedTuple):
    """For each pair, the probability that the right name is the same as the left, broader, narrower or different."""

    same: Floats
    broader: Floats
    narrower: Floats
    different: Floats


@dataclass(frozen=True)
class NameModel:
    """`model` is a folder from `ontolink train names`; without it, the shipped model answers.

    Pass `normalised=True` for names that have been through `text.normalise`, to spare the server doing it again.
    """

    server: "Models"
    model: str | None = None

    def identity(self) -> str:
        """Return the hash of the weights that answer."""
        return self.server.names_vectors(NamesRequest([], self.model)).weights_sha256

    def vectors(self, names: Sequence[str], *, normalised: bool = False, dtype: DTypeLike = np.float32) -> Floats:
        """Return one row of length 1 per name; zeros for a name without words. Half precision loses nothing."""
        for start in range(0, max(len(names), 1), _BATCH):
            reply = self.server.names_vectors(NamesRequest(list(names[start : start + _BATCH]), self.model, normalised))
            if not start:
                table = np.empty((len(names), reply.width), dtype)
            table[start : start + _BATCH] = np.frombuffer(reply.vectors, "<f2").reshape(-1, reply.width)
        return table

    def relations(self, lefts: Sequence[str], rights: Sequence[str], *, normalised: bool = False) -> NameRelations:
        """Compare each left name with the right name at its position."""
        tables = [np.zeros((0, len(NAME_RELATIONS)), np.float32)]
        for start in range(0, len(lefts), _BATCH):
            names, numbers = number_distinct([*lefts[start : start + _BATCH], *rights[start : start + _BATCH]])
            left, right = numbers.reshape(2, -1).tolist()
            reply = self.server.names_relations(NamePairsRequest(names, left, right, self.model, normalised))
            tables.append(np.frombuffer(reply.probabilities, "<f4").reshape(-1, len(NAME_RELATIONS)))
        return NameRelations(*np.concatenate(tables).T)
