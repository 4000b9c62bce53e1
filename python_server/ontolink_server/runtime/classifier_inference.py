"""The classifier at inference."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer

from ontolink.base.arrays import number_distinct, sigmoid
from ontolink_server.runtime.sessions import Arrays, Network, onnx_network
from ontolink_server.runtime.tokens import (
    CPU_BATCH_TOKENS,
    MAX_CHARACTERS,
    batches_by_length,
    ids_and_mask,
    load_tokenizer,
    pad,
)

CLASSIFIER_FILE = "classifier.onnx"


def encode_pairs(tokenizer: Tokenizer, pairs: Sequence[tuple[str, str]]) -> list[Encoding]:
    """Tokenise each pair as one sequence, cutting the longer text first."""
    return list(tokenizer.encode_batch_fast([(left[:MAX_CHARACTERS], right[:MAX_CHARACTERS]) for left, right in pairs]))


def pair_inputs(encodings: Sequence[Encoding]) -> Arrays:
    """Return the classifier network's arguments for one batch."""
    return {**ids_and_mask(encodings), "segments": pad([encoding.type_ids for encoding in encodings])}


@dataclass
class Classifier:
    """Text pairs in, probabilities out."""

    tokenizer: Tokenizer
    network: Network
    batch_tokens: int = CPU_BATCH_TOKENS

    @classmethod
    def from_export(cls, folder: Path) -> "Classifier":
        """Load an exported classifier."""
        return cls(load_tokenizer(folder), onnx_network(folder / CLASSIFIER_FILE))

    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return each pair's probability of being a match."""
        distinct, numbers = number_distinct(pairs)
        encodings = encode_pairs(self.tokenizer, distinct)
        logits = np.zeros(len(distinct))
        for batch in batches_by_length([len(encoding) for encoding in encodings], self.batch_tokens):
            logits[batch] = self.network(**pair_inputs([encodings[position] for position in batch]))["log_odds"]
        return list(sigmoid(logits)[numbers].round(5).tolist())
