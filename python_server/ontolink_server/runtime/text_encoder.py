"""Encodes texts, each distinct one once."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ontolink_server.runtime.sessions import Network, onnx_network
from ontolink_server.runtime.tokens import (
    CPU_BATCH_TOKENS,
    MAX_CHARACTERS,
    batches_by_length,
    ids_and_mask,
    load_tokenizer,
)

ENCODER_FILE = "encoder.onnx"
CACHE_BYTES = 384 << 20


class EncodedText(NamedTuple):
    """What the encoder makes of one text."""

    states: NDArray[np.float16]
    """One row per token: the first layer plus the last."""
    vector: NDArray[np.float32]
    """The sentence embedding, of length 1."""

    @property
    def size(self) -> int:
        """The memory it takes, in bytes."""
        return self.states.nbytes + self.vector.nbytes


class TextEncoder:
    """A tokenizer and a network, with a bounded memory of the texts that were last used."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        network: Network,
        cache_bytes: int = CACHE_BYTES,
        batch_tokens: int = CPU_BATCH_TOKENS,
    ) -> None:
        self.tokenizer = tokenizer
        self._network = network
        self._batch_tokens = batch_tokens
        self._cache: OrderedDict[str, EncodedText] = OrderedDict()
        self._spare_bytes = cache_bytes
        self._lock = threading.Lock()

    @classmethod
    def from_export(cls, folder: Path) -> "TextEncoder":
        """Load an exported encoder."""
        return cls(load_tokenizer(folder), onnx_network(folder / ENCODER_FILE))

    def encode(self, texts: Sequence[str]) -> list[EncodedText]:
        """Encode texts, in order."""
        with self._lock:
            found = {text: self._cache[text] for text in texts if text in self._cache}
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        encodings = self.tokenizer.encode_batch_fast([text[:MAX_CHARACTERS] for text in missing])
        for batch in batches_by_length([len(encoding) for encoding in encodings], self._batch_tokens):
            states, vectors = self._network(*ids_and_mask([encodings[position] for position in batch]))
            for row, position in enumerate(batch):
                unpadded = states[row, : len(encodings[position])]
                found[missing[position]] = EncodedText(unpadded.astype(np.float16), vectors[row].copy())
        self._remember(found)
        return [found[text] for text in texts]

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one sentence embedding per text."""
        return np.stack([text.vector for text in self.encode(texts)]) if texts else np.zeros((0, 0), np.float32)

    def _remember(self, encoded: dict[str, EncodedText]) -> None:
        with self._lock:
            for text, result in encoded.items():
                if text not in self._cache:
                    self._cache[text] = result
                    self._spare_bytes -= result.size + len(text)
                self._cache.move_to_end(text)
            while self._spare_bytes < 0:
                text, result = self._cache.popitem(last=False)
                self._spare_bytes += result.size + len(text)
