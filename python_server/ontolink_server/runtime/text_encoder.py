"""Encodes texts, each distinct one once."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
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
SHA256_FILE = "encoder.sha256"
CACHE_BYTES = 384 << 20


class EncodedText(NamedTuple):
    """What the encoder makes of one text."""

    states: NDArray[np.float16]
    """One row per token: the first layer plus the last. Half precision lets twice as many be kept."""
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
        sha256: str,
        cache_bytes: int = CACHE_BYTES,
        batch_tokens: int = CPU_BATCH_TOKENS,
    ) -> None:
        """`sha256` identifies the public model that the network was made from."""
        self.tokenizer = tokenizer
        self.sha256 = sha256
        self._network = network
        self._batch_tokens = batch_tokens
        self._cache: LRUCache[str, EncodedText] = LRUCache(cache_bytes, getsizeof=lambda encoded: encoded.size)
        self._lock = threading.Lock()

    @classmethod
    def from_export(cls, folder: Path) -> "TextEncoder":
        """Load an exported encoder."""
        return cls(load_tokenizer(folder), onnx_network(folder / ENCODER_FILE), (folder / SHA256_FILE).read_text())

    def encode(self, texts: Sequence[str]) -> list[EncodedText]:
        """Encode texts, in order."""
        # What lies beyond the limit is never read, and must not take up the cache either.
        texts = [text[:MAX_CHARACTERS] for text in texts]
        with self._lock:
            found = {text: self._cache[text] for text in texts if text in self._cache}
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        encodings = self.tokenizer.encode_batch_fast(missing)
        for batch in batches_by_length([len(encoding) for encoding in encodings], self._batch_tokens):
            results = self._network(**ids_and_mask([encodings[position] for position in batch]))
            for position, states, vector in zip(batch, results["states"], results["vectors"], strict=True):
                unpadded = states[: len(encodings[position])]
                # Copies, since a view would keep its whole batch in memory.
                found[missing[position]] = EncodedText(unpadded.astype(np.float16), vector.copy())
        with self._lock:
            self._cache.update((text, found[text]) for text in missing if found[text].size <= self._cache.maxsize)
        return [found[text] for text in texts]

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one sentence embedding per text."""
        return np.stack([text.vector for text in self.encode(texts)]) if texts else np.zeros((0, 0), np.float32)
