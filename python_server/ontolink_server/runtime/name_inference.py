"""The name model at inference. It needs no transformer, so it is cheap enough for every name of any input."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ontolink.base.arrays import Floats, Ints
from ontolink.base.machine import in_threads
from ontolink.search.dense import on_grid
from ontolink.service.name_protocol import NAME_RELATIONS
from ontolink_server.model_folder import WEIGHTS_FILE
from ontolink_server.runtime.name_pieces import PieceCutter
from ontolink_server.runtime.name_weights import PieceTable, stored_pieces
from ontolink_server.runtime.sessions import Network

NAME_HEAD_FILE = "name_head.onnx"
# Batches this small stay in the processor's cache.
_NAMES_AT_ONCE = 256
_PAIRS_AT_ONCE = 128
# The head's sums differ in their last bits with a batch's padding. Rounding keeps that from reaching the result.
_DECIMALS = 3
# In log-odds, where the answer is not left to the head.
_BLIND_LEAD = 3.0
_EQUAL_LEAD = 9.0


class NameReader:
    """A name model's tables, and its head. All names must be normalised."""

    def __init__(self, folder: Path, head: Network, sha256: str) -> None:
        self.sha256 = sha256
        arrays = load_file(folder / WEIGHTS_FILE)
        self._cutter = PieceCutter(stored_pieces(arrays))
        self._vectors, self._head_vectors = (PieceTable.stored_in(arrays, name) for name in ("vectors", "head_vectors"))
        self._head = head

    def vectors(self, names: Sequence[str]) -> Floats:
        """Return each name's vector: the sum of its pieces' vectors, scaled to length 1."""
        vectors = np.zeros((len(names), self._vectors.steps.shape[1]), np.float16)
        if names:
            pieces = self._cutter.cut(names)
            for rows in np.array_split(np.argsort(pieces.counts), 1 + len(names) // _NAMES_AT_ONCE):
                vectors[rows] = on_grid(self._vectors.rows(pieces.padded(rows).T).sum(axis=0))
        return vectors

    def relations(self, names: Sequence[str], lefts: Ints, rights: Ints) -> Floats:
        """Return the probabilities of `NAME_RELATIONS` for pairs of the names."""
        logits = np.zeros((len(lefts), len(NAME_RELATIONS)))
        if not len(lefts):
            return logits
        pieces, rows = self._cutter.cut(names), self._head_vectors.rows

        def compare(batch: Ints) -> None:
            left, right = pieces.padded(lefts[batch]), pieces.padded(rights[batch])
            logits[batch] = self._head(left_pieces=left, left=rows(left), right_pieces=right, right=rows(right))[
                "logits"
            ]

        in_threads(compare, list(pieces.pair_batches(lefts, rights, _PAIRS_AT_ONCE)))
        # The head cannot see a word in an unknown script, and would take two names that differ only there for one.
        texts, is_read = np.array(names, object), pieces.are_known()
        is_equal = texts[lefts] == texts[rights]
        is_blind = ~(is_read[lefts] & is_read[rights]) & ~is_equal
        logits[is_blind, NAME_RELATIONS.index("different")] = logits[is_blind].max(axis=1) + _BLIND_LEAD
        # It was trained only on names that differ.
        logits[is_equal] = _EQUAL_LEAD * (np.array(NAME_RELATIONS) == "same")
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)).round(_DECIMALS))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
