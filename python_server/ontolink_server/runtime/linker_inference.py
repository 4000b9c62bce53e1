"""The linker at inference: a cheap pass over all mentions, then the encoder and the global model where in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontolink.base.arrays import Floats
from ontolink.service.problem import Problem
from ontolink.service.protocol import Verdicts
from ontolink_server.model_folder import LinkerConfig
from ontolink_server.runtime.blocks import TEXT_SCORES, Block, TextBatch, cut_into_blocks
from ontolink_server.runtime.problem_arrays import ProblemArrays
from ontolink_server.runtime.sessions import Network, onnx_network
from ontolink_server.runtime.shortlist import ABSENT, Shortlist, Singles, probabilities
from ontolink_server.runtime.text_encoder import EncodedText, TextEncoder

HEADS = ("evidence", "interaction", "collective")

_MENTIONS_PER_BLOCK = 1000


@dataclass
class Linker:
    """The same steps serve linking and matching, in ONNX Runtime and in torch."""

    config: LinkerConfig
    encoder: TextEncoder
    evidence: Network
    interaction: Network
    collective: Network

    @classmethod
    def from_export(cls, config: LinkerConfig, encoder: TextEncoder, folder: Path) -> "Linker":
        """Load exported heads."""
        return cls(config, encoder, *(onnx_network(folder / f"{head}.onnx") for head in HEADS))

    def score(self, problem: Problem, explain: bool = False) -> Verdicts:
        """Give every candidate a probability."""
        arrays = ProblemArrays(problem, self.config.features)
        if not len(arrays.mentions):
            return Verdicts([], {}, 0, 0)
        shortlist = Shortlist(arrays, self.config, self.evidence)
        logits = shortlist.logits.copy()
        if self.config.exclusive:
            logits[shortlist.is_open[arrays.mentions]] = ABSENT
        names = ("local", "global", *TEXT_SCORES) if explain else ()
        parts: dict[str, Floats] = {name: np.full(len(logits), np.nan) for name in names}
        propagated = 0
        for mentions in cut_into_blocks(shortlist, _MENTIONS_PER_BLOCK):
            block = Block(shortlist, mentions, self.encoder.tokenizer)
            final, *others = self.run_block(block)
            is_present = block.candidates >= 0
            logits[block.candidates[is_present]] = final[is_present] / self.config.temperature
            for name, scores in zip(names, others, strict=False):
                parts[name][block.candidates[is_present]] = scores[is_present]
            propagated += block.related_mentions
        confidences = probabilities(logits, arrays.mentions, self.config.exclusive)
        confidences[arrays.decided[arrays.mentions]] = 1
        if explain:
            parts = {
                "prior": arrays.priors,
                "evidence": np.where(shortlist.logits > ABSENT, shortlist.logits, np.nan),
                **parts,
            }
        listed = {
            name: [None if np.isnan(score) else round(score, 4) for score in scores.tolist()]
            for name, scores in parts.items()
        }
        return Verdicts(confidences.round(5).tolist(), listed, int(shortlist.is_encoded.sum()), propagated)

    def run_block(self, block: Block) -> list[Singles]:
        """Return the final, local and global score, then each text score, of the block's open slots."""
        outputs = [self.interaction(*self.text_inputs(batch)) for batch in block.text_batches]
        texts = [np.concatenate(parts) for parts in zip(*outputs, strict=True)] or self.nothing_read()
        by_slot = np.vstack([np.full(len(TEXT_SCORES), np.nan, np.float32), texts[0]])[block.slot_pairs]
        results = [*self.collective(*texts, *block.inputs), *by_slot.transpose(2, 0, 1)]
        return [result[: len(block.candidates)] for result in results]

    def nothing_read(self) -> list[Singles]:
        """Stand in for the interaction's outputs where the budget let nothing be encoded."""
        width = self.config.settings.width
        return [np.zeros((1, size), np.float32) for size in (len(TEXT_SCORES), width, width)]

    def text_inputs(self, batch: TextBatch) -> list[NDArray[Any]]:
        """Return the interaction network's arguments."""
        encoded = self.encoder.encode([*batch.contexts, *batch.descriptions, *batch.names])
        contexts, descriptions = encoded[: len(batch.contexts)], encoded[len(batch.contexts) : -len(batch.names)]
        vectors = np.stack([text.vector for text in encoded])
        return [*_padded(contexts), *_padded(descriptions), vectors, *batch.layout]


def _padded(texts: Sequence[EncodedText]) -> tuple[Singles, Singles]:
    lengths = np.array([len(text.states) for text in texts])
    mask = np.arange(lengths.max()) < lengths[:, None]
    states = np.zeros((*mask.shape, texts[0].states.shape[1]), np.float32)
    for row, text in zip(states, texts, strict=True):
        row[: len(text.states)] = text.states
    return states, mask.astype(np.float32)
