"""The linker at inference: a cheap pass over all mentions, then the encoder and the global model where in doubt."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import Floats, Ints
from ontolink.service.problem import Problem
from ontolink.service.protocol import Verdicts
from ontolink_server.model_folder import LinkerConfig
from ontolink_server.runtime.blocks import Block, TextBatch, cut_into_blocks
from ontolink_server.runtime.problem_arrays import ProblemArrays
from ontolink_server.runtime.sessions import Arrays, Network, onnx_network
from ontolink_server.runtime.shapes import ABSENT, TEXT_SCORES
from ontolink_server.runtime.shortlist import Shortlist, Singles, probabilities
from ontolink_server.runtime.text_encoder import EncodedText, TextEncoder

# Belief propagation holds a table of slots by slots for every edge of a block.
_MENTIONS_PER_BLOCK = 1000


class SecondPass(NamedTuple):
    """The networks for mentions in doubt. A linker that reads no text has neither `encoder` nor `interaction`."""

    encoder: TextEncoder | None
    collective: Network
    interaction: Network | None = None


class Linker:
    """The same steps serve linking and matching, in ONNX Runtime and in torch."""

    def __init__(self, config: LinkerConfig, evidence: Network, load_second_pass: Callable[[], SecondPass]) -> None:
        self.config = config
        self.evidence = evidence
        self._load_second_pass = load_second_pass
        self._second_pass: SecondPass | None = None
        self._loading = threading.Lock()

    @classmethod
    def from_export(
        cls, config: LinkerConfig, load_encoder: Callable[[], TextEncoder | None], folder: Path
    ) -> "Linker":
        """Load exported heads."""

        def load_second_pass() -> SecondPass:
            heads = ("collective", "interaction") if (encoder := load_encoder()) else ("collective",)
            return SecondPass(encoder, **{head: onnx_network(folder / f"{head}.onnx") for head in heads})

        return cls(config, onnx_network(folder / "evidence.onnx"), load_second_pass)

    def second_pass(self) -> SecondPass:
        """Load it on first use. Terms never reach it, so a column is linked without a transformer."""
        with self._loading:
            self._second_pass = self._second_pass or self._load_second_pass()
            return self._second_pass

    @property
    def encoder(self) -> TextEncoder | None:
        """The second pass's encoder."""
        return self.second_pass().encoder

    def block(self, shortlist: Shortlist, mentions: Ints) -> Block:
        """Lay out some open mentions for this linker's networks."""
        return Block(shortlist, mentions, self.encoder.tokenizer if self.encoder else None)

    def score(self, problem: Problem, explain: bool = False) -> Verdicts:
        """Give every candidate a probability."""
        arrays = ProblemArrays(problem, self.config)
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
            block = self.block(shortlist, mentions)
            scores = self.run_block(block)
            is_present = block.candidates >= 0
            logits[block.candidates[is_present]] = scores["final"][is_present] / self.config.temperature
            for name in names:
                parts[name][block.candidates[is_present]] = scores[name][is_present]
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
            name: [None if np.isnan(score) else round(score, 4) for score in column.tolist()]
            for name, column in parts.items()
        }
        encoded = int(shortlist.is_encoded.sum())
        return Verdicts(confidences.round(5).tolist(), listed, encoded, propagated, shortlist.broader.round(2).tolist())

    def run_block(self, block: Block) -> Arrays:
        """Return the `final`, `local` and `global` score, and each text score, of the block's open slots."""
        _, collective, interaction = self.second_pass()
        read = [interaction(**self.text_inputs(batch)) for batch in block.text_batches if interaction]
        texts = (
            {name: np.concatenate([part[name] for part in read]) for name in read[0]} if read else self.nothing_read()
        )
        results = collective(**texts, **block.inputs)
        scores = {name: results[f"{name}_scores"] for name in ("final", "local", "global")}
        unread = np.full(len(TEXT_SCORES), np.nan, np.float32)
        by_slot = np.vstack([unread, texts["pair_scores"]])[block.slot_pairs]
        scores |= {name: by_slot[..., column] for column, name in enumerate(TEXT_SCORES)}
        return {name: table[: len(block.candidates)] for name, table in scores.items()}

    def nothing_read(self) -> Arrays:
        """Stand in for the interaction's results in a block of which nothing is encoded."""
        width = self.config.width
        widths = {"pair_scores": len(TEXT_SCORES), "pair_entities": width, "mention_vectors": width}
        return {name: np.zeros((1, size), np.float32) for name, size in widths.items()}

    def text_inputs(self, batch: TextBatch) -> Arrays:
        """Return the interaction network's arguments."""
        assert self.encoder, "only a linker with an encoder has text batches"
        # One call, so that all the texts are batched by length together.
        encoded = self.encoder.encode([*batch.contexts, *batch.descriptions, *batch.names])
        contexts, names = encoded[: len(batch.contexts)], encoded[-len(batch.names) :]
        descriptions = encoded[len(contexts) : -len(names)]
        inputs = dict(batch.layout)
        inputs["context_states"], inputs["context_mask"] = _padded(contexts)
        inputs["description_states"], inputs["description_mask"] = _padded(descriptions)
        for role, texts in (("context", contexts), ("description", descriptions), ("name", names)):
            inputs[f"{role}_vectors"] = np.stack([text.vector for text in texts])
        return inputs


def _padded(texts: Sequence[EncodedText]) -> tuple[Singles, Singles]:
    lengths = np.array([len(text.states) for text in texts])
    mask = np.arange(lengths.max()) < lengths[:, None]
    states = np.zeros((*mask.shape, texts[0].states.shape[1]), np.float32)
    for row, text in zip(states, texts, strict=True):
        row[: len(text.states)] = text.states
    return states, mask.astype(np.float32)
