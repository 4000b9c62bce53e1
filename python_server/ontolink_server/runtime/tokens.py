"""Turns texts into padded batches of token numbers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from ontolink_server.runtime.sessions import Arrays

# Names, short descriptions and the words around a mention fit; time grows faster than length.
MAX_TOKENS = 64
TOKENIZER_FILE = "tokenizer.json"
# A CPU is fastest on batches that fit its cache, and a GPU on large ones.
CPU_BATCH_TOKENS = 512
GPU_BATCH_TOKENS = 16384
# Starting another batch costs about as much as this share of a full one.
_BATCH_OVERHEAD = 1 / 40

# No text that fits the models is longer, and the tokenizer would read a whole huge text before cutting it.
MAX_CHARACTERS = 2000


def load_tokenizer(folder: Path) -> Tokenizer:
    """Read the tokenizer that was saved with an export."""
    return Tokenizer.from_file(str(folder / TOKENIZER_FILE))


def prepared(tokenizer: Tokenizer) -> Tokenizer:
    """Make a tokenizer cut long texts and pad none."""
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def pad(rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """Stack rows of numbers, filling up with zeros."""
    padded = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for row, numbers in zip(padded, rows, strict=True):
        row[: len(numbers)] = numbers
    return padded


def ids_and_mask(encodings: Sequence[Encoding]) -> Arrays:
    """Return a batch's token numbers, and a mask that is 0 on padding."""
    return {
        "ids": pad([encoding.ids for encoding in encodings]),
        "mask": pad([encoding.attention_mask for encoding in encodings]),
    }


def batches_by_length(lengths: Sequence[int], batch_tokens: int) -> Iterator[list[int]]:
    """Group positions of about one length. A batch ends where more padding would cost more than another call."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = len(batch) * (lengths[position] - lengths[batch[-1]]) if batch else 0
        if batch and ((len(batch) + 1) * lengths[position] > batch_tokens or padding > batch_tokens * _BATCH_OVERHEAD):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch
