"""Trains the name model in two phases: the vectors, with SimCSE's loss on real synonyms, and then the head."""

import random
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor
from torch.nn.functional import cross_entropy

from ontolink.base.arrays import Floats, Ints, ints, number_distinct
from ontolink.base.errors import InputError
from ontolink.base.text import FUNCTION_WORDS
from ontolink.search.dense import on_grid
from ontolink.service.name_protocol import NAME_SCHEDULE, TrainNamesRequest
from ontolink.service.protocol import TrainingEvent
from ontolink_server.model_folder import SHIPPED, NameConfig, Provenance, TrainingData, read_config, write_model
from ontolink_server.networks.name_network import NameNetwork
from ontolink_server.runtime.name_pieces import CONTINUATION, NOTHING, PieceCutter, Pieces
from ontolink_server.training.loop import Phase, TrainingRun
from ontolink_server.training.name_examples import NameExamples, WeightedPairs
from ontolink_server.training.name_rewrites import Example, NameRewriter
from ontolink_server.training.name_teacher import encoder_vectors, fast_precision, learn_pieces, principal_part

MIN_SYNONYMS = 20
_STEPS_PER_CHECKPOINT = 1000
_BATCH = 512
_CONTRAST_SCALE = 15
_IMITATION_WEIGHT = 5
# A table's row is touched by few batches, so it must move further with each than the head's weights do.
_TABLE_SPEED_UP = 4
# Endings and function words say less than whole words, so their vectors start shorter.
_MINOR_PIECE_LENGTH = 0.3
_HEAD_MIX = {"synonyms": 0.28, "parents": 0.1, "near misses": 0.4, "rewrites": 0.22}
_IN_A_PHRASE_SHARE = 0.15
_SHORT_PAIR_WORDS = 5


class NameTrainer:
    """One training run, from a request to a model folder."""

    def __init__(self, request: TrainNamesRequest, device: str = "cpu") -> None:
        self._request, self._device, self._settings = request, device, request.settings
        self._examples = examples = NameExamples(request.vocabularies)
        if (
            synonyms := sum(len(names) - 1 for listed in request.vocabularies for names in listed.names)
        ) < MIN_SYNONYMS:
            raise InputError(f"the graphs have {synonyms} exact synonyms, and training needs at least {MIN_SYNONYMS}")
        texts = [*examples.names, *request.phrases]
        torch.manual_seed(request.settings.seed)
        self._started_from = ""
        if request.start:
            start = SHIPPED / request.start  # An absolute path replaces SHIPPED.
            schedule = {name: getattr(request.settings, name) for name in NAME_SCHEDULE}
            config = read_config(start, NameConfig)
            self._settings, self._started_from = replace(config.settings, **schedule), config.weights_sha256
            self.network = NameNetwork.load(start).to(device)
        else:
            self.network = NameNetwork(learn_pieces(texts, self._settings.pieces), self._settings).to(device)
        self._cutter = PieceCutter(self.network.pieces)
        self._pieces = self._cutter.cut(texts)
        # An adapted model imitates its former self, which keeps what it knew.
        self._targets = self._embed_all() if request.start else self._start_from_encoder(texts)
        self._run = TrainingRun(self.network, request, Path(request.output), self._settings.seed)

    def train(self) -> Iterator[TrainingEvent]:
        """Run what remains of the two phases, and write the model."""
        targets = on_grid(self._targets[: len(self._examples.names)].numpy())
        synonyms = self._examples.synonyms(targets)
        yield from self._run.fit(self._vector_phase(synonyms, self._examples.near_misses(targets)))
        if not self._request.start and not self._run.has_begun("head"):
            table, width = self.network.vectors.weight.data.cpu(), self._settings.head_width
            self.network.head_vectors.weight.data[1:] = principal_part(table[1:], width) * width**0.5
        vectors = on_grid(self._embed_all()[: len(targets)].numpy())
        yield from self._run.fit(self._head_phase(synonyms, vectors))
        folder = Path(self._request.output)
        data = [
            TrainingData.of(listed.name, "training", listed, [1] * (sum(map(len, listed.names)) - len(listed.names)))
            for listed in self._request.vocabularies
        ]
        provenance = Provenance(command=self._request.command, started_from=self._started_from, data=data)
        write_model(folder, NameConfig(settings=self._settings, provenance=provenance), self.network.as_weights_file())
        yield TrainingEvent("done", message=f"wrote {folder}")

    def _start_from_encoder(self, texts: list[str]) -> Tensor:
        """Give each piece the encoder's vector for it alone, and return the encoder's vectors of the texts."""
        pieces, width = self.network.pieces, self._settings.vector_width
        alone = [piece.removeprefix(CONTINUATION) for piece in pieces]
        distinct, rows = number_distinct([*texts, *alone])
        vectors = principal_part(encoder_vectors(self._settings.encoder, distinct, self._device), width)[rows]
        is_minor = torch.tensor([piece.startswith(CONTINUATION) or piece in FUNCTION_WORDS for piece in pieces])
        lengths = width**0.5 * torch.where(is_minor, _MINOR_PIECE_LENGTH, 1)
        lengths[NOTHING] = 0
        self.network.vectors.weight.data.copy_(vectors[len(texts) :] * lengths[:, None])
        return vectors[: len(texts)]

    def _padded(self, pieces: Pieces, rows: Ints) -> Tensor:
        return torch.as_tensor(pieces.padded(rows), device=self._device)

    @torch.no_grad()
    def _embed_all(self) -> Tensor:
        parts = np.array_split(np.arange(len(self._pieces.counts)), 1 + len(self._pieces.counts) // 10_000)
        return torch.cat([self.network.embed(self._padded(self._pieces, rows)).cpu() for rows in parts])

    def _vector_phase(self, synonyms: WeightedPairs, near_misses: WeightedPairs) -> Phase:
        """A name must pick its synonym among those of the batch and a near miss of each, and imitate the encoder."""
        order, names = np.argsort(near_misses.lefts, kind="stable"), len(self._examples.names)
        counts = np.bincount(near_misses.lefts, minlength=names)
        starts, misses = np.cumsum(counts) - counts, np.append(near_misses.rights[order], 0)

        def loss(chance: np.random.Generator, _step: int) -> Tensor:
            lefts, rights, _ = synonyms.draw(chance, _BATCH)
            hard = misses[starts[lefts] + chance.integers(np.maximum(counts[lefts], 1))]
            rows = np.concatenate([lefts, rights, hard, chance.integers(len(self._targets), size=2 * _BATCH)])
            vectors = self.network.embed(self._padded(self._pieces, rows))
            imitation = 1 - (vectors * self._targets[rows].to(self._device)).sum(-1).mean()
            with fast_precision(self._device):
                cosines = (vectors[:_BATCH] @ vectors[_BATCH : 3 * _BATCH].T).float()
            # A name that was drawn twice is no wrong answer for itself or for its synonym.
            offered = rows[None, _BATCH : 3 * _BATCH]
            is_repeat = (offered == lefts[:, None]) | (offered == rights[:, None])
            np.fill_diagonal(is_repeat, False)
            logits = (_CONTRAST_SCALE * cosines).masked_fill(torch.as_tensor(is_repeat, device=self._device), -1e4)
            return cross_entropy(logits, torch.arange(_BATCH, device=self._device)) + _IMITATION_WEIGHT * imitation

        steps, epochs = _stretches(self._settings.vector_steps)
        rates: dict[torch.nn.Module, float] = {self.network.vectors: _TABLE_SPEED_UP * self._settings.rate}
        return Phase("vectors", rates, loss, steps, epochs, weight_decay=0.0)

    def _head_phase(self, synonyms: WeightedPairs, vectors: Floats) -> Phase:
        network, (steps, epochs) = self.network, _stretches(self._settings.head_steps)
        sources = {
            "synonyms": synonyms,
            "parents": self._examples.parents(np.random.default_rng(self._settings.seed)),
            "near misses": self._examples.near_misses(vectors),
        }

        @lru_cache(maxsize=1)
        def batches_of(epoch: int) -> tuple[Pieces, Ints, list[Ints]]:
            chance = np.random.default_rng([self._settings.seed, epoch])
            lefts, rights, relations = zip(*self._head_examples(sources, steps * _BATCH, chance), strict=True)
            pieces, rows = self._cutter.cut([*lefts, *rights]), np.arange(len(lefts))
            batches = list(pieces.pair_batches(rows, rows + len(rows), _BATCH))
            return pieces, ints(relations), [batches[place] for place in chance.permutation(len(batches))]

        def loss(_chance: np.random.Generator, step: int) -> Tensor:
            pieces, relations, batches = batches_of(step // steps)
            rows = batches[step % steps % len(batches)]
            left, right = self._padded(pieces, rows), self._padded(pieces, rows + len(relations))
            left_vectors, right_vectors = network.head_vectors(torch.cat([left, right], 1)).split(
                [left.shape[1], right.shape[1]], 1
            )
            with fast_precision(self._device):
                logits = network.head(left, left_vectors, right, right_vectors)["logits"]
            return cross_entropy(logits.float(), torch.as_tensor(relations[rows], device=self._device))

        rate = self._settings.rate
        return Phase("head", {network.head: rate, network.head_vectors: _TABLE_SPEED_UP * rate}, loss, steps, epochs)

    def _head_examples(
        self, sources: dict[str, WeightedPairs], size: int, chance: np.random.Generator
    ) -> list[Example]:
        names, request = self._examples.names, self._request
        usable = [names[row] for pairs in sources.values() for row in pairs.draw(chance, size // 8)[0].tolist()]
        rewriter = NameRewriter(usable, request.opposites, request.adjectives, random.Random(chance.random()))
        examples = [rewriter.example() for _ in range(round(_HEAD_MIX["rewrites"] * size))]
        for source, pairs in sources.items():
            drawn = (column.tolist() for column in pairs.draw(chance, round(_HEAD_MIX[source] * size)))
            examples += [(names[left], names[right], relation) for left, right, relation in zip(*drawn, strict=True)]
        for row in np.flatnonzero(chance.random(len(examples)) < _IN_A_PHRASE_SHARE).tolist():
            if examples[row][0].count(" ") < _SHORT_PAIR_WORDS:
                examples[row] = rewriter.in_a_phrase(*examples[row])
        return [examples[row] for row in chance.permutation(len(examples)).tolist()]


def _stretches(steps: int) -> tuple[int, int]:
    """Divide steps into epochs, after each of which a checkpoint is saved."""
    epochs = -(-steps // _STEPS_PER_CHECKPOINT)
    return steps // epochs, epochs
