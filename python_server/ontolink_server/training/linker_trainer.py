"""Trains the linker in three phases: SimCSE, the first pass, then the text scores and the global model together."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from safetensors.torch import save
from torch import Tensor, nn

from ontolink.base.arrays import Ints
from ontolink.base.errors import InputError, ModelError
from ontolink.service.protocol import TrainingEvent, TrainLinkerRequest
from ontolink.service.settings import SCHEDULE
from ontolink_server.model_folder import SHIPPED, LinkerConfig, Provenance, TrainingData, read_config, write_model
from ontolink_server.networks.adapters import load_own_weights, own_weights
from ontolink_server.networks.in_torch import torch_linker
from ontolink_server.networks.linker_network import LinkerNetwork
from ontolink_server.public_models import check_weights
from ontolink_server.runtime.blocks import TextBatch, cut_into_blocks
from ontolink_server.runtime.sessions import Arrays
from ontolink_server.runtime.shortlist import Shortlist
from ontolink_server.runtime.text_encoder import TextEncoder
from ontolink_server.training.example_sets import ExampleSet, shares
from ontolink_server.training.loop import Phase, TrainingRun
from ontolink_server.training.losses import log_losses, margin_losses
from ontolink_server.training.simcse import simcse_phase

# Every epoch reads the same texts, so training keeps far more of them than serving does.
_STATE_CACHE_BYTES = 6 << 30
# The first pass is cheap, so it gets larger batches than the settings give the second.
_EVIDENCE_BATCH_MENTIONS = 256
# The monotone first pass needs none: it is drawn towards its prior instead.
_EVIDENCE_WEIGHT_DECAY = 0.1
# Samples that are large enough to tell the features' ranges, the states' principal axes and the dev loss.
_SCALING_MENTIONS = 20_000
_PRINCIPAL_AXES_TEXTS = 500
_DEV_BLOCKS_PER_SET = 16
_BLOCKS_PER_STEP = 2
# In linking, the second pass also learns from mentions that are too clear to be worth its time afterwards.
_MIN_DOUBT_IN_TRAINING = 0.03
# At the full rate, the interaction's projection learns the training entities by heart.
_INTERACTION_SLOWDOWN = 0.15
_DIVERSITY_WEIGHT = 1e-7
# The margin loss alone ranks well but leaves the scores without a scale, so cross-entropy leads.
_MARGIN_WEIGHT = 0.1
# Calibration divides the scores by the one of these that gives the lowest dev loss.
_TEMPERATURES = np.geomspace(0.2, 3, 40).tolist()


class _OpenMentions(NamedTuple):
    """The mentions of one set that the first pass leaves in doubt."""

    examples: ExampleSet
    shortlist: Shortlist
    blocks: list[Ints]


def _chosen_features(request: TrainLinkerRequest) -> list[str]:
    """Apply the settings that name features, or groups of them by the part before the dot."""
    sent, settings = request.training[0].problem.candidates.feature_names, request.settings
    groups = {name.partition(".")[0] for name in sent}
    if unknown := sorted({*settings.evidence, *settings.without_evidence} - groups - set(sent)):
        raise InputError(
            f"there is no evidence called {', '.join(unknown)}; the groups are {', '.join(sorted(groups))}"
        )

    def is_named(feature: str, names: Sequence[str]) -> bool:
        return feature in names or feature.partition(".")[0] in names

    return [
        name
        for name in sent
        if is_named(name, settings.evidence or sent) and not is_named(name, settings.without_evidence)
    ]


def _starting_folder(request: TrainLinkerRequest) -> Path | None:
    return None if request.start is None else SHIPPED / request.start  # An absolute path replaces SHIPPED.


def _provenance(request: TrainLinkerRequest) -> Provenance:
    data = [TrainingData.of(examples.name, "training", examples, examples.labels) for examples in request.training]
    data += [TrainingData.of(examples.name, "dev", examples, examples.labels) for examples in request.dev]
    return Provenance(command=request.command, data=data)


def _new_config(request: TrainLinkerRequest, start: Path | None) -> LinkerConfig:
    provenance = _provenance(request)
    if start is None:
        features = _chosen_features(request)
        directions: list[int] = [request.directions.get(name, 0) for name in features] if request.directions else []
        return LinkerConfig(
            job=request.job,
            features=features,
            feature_version=request.training[0].problem.candidates.feature_version,
            directions=directions,
            settings=request.settings,
            provenance=provenance,
            tells_broader=any(examples.broader for examples in request.training),
            scaled_relations=True,
        )
    config = read_config(start, LinkerConfig)
    if config.job != request.job:
        raise ModelError(f"{start}: this model was trained for {config.job}, not for {request.job}")
    schedule = {name: getattr(request.settings, name) for name in SCHEDULE}
    provenance.started_from = config.weights_sha256
    return replace(config, settings=replace(config.settings, **schedule), temperature=1.0, provenance=provenance)


class LinkerTrainer:
    """One training run, from a request to a model folder."""

    def __init__(
        self,
        request: TrainLinkerRequest,
        device: str = "cpu",
        shared_encoder: Callable[[str], TextEncoder] | None = None,
    ) -> None:
        """`shared_encoder` supplies a public encoder that may already have seen the texts."""
        start = _starting_folder(request)
        self._is_fine_tuning = start is not None
        self._config = _new_config(request, start)
        self._settings = settings = self._config.settings
        self._folder = Path(request.output)
        self._training, self._dev = (
            [found for examples in listed if len((found := ExampleSet(examples, self._config)).mentions)]
            for listed in (request.training, request.dev)
        )
        if not self._training:
            raise InputError("no training mention has a labelled candidate")
        torch.manual_seed(settings.seed)
        self.network = LinkerNetwork(self._config).to(device).eval()
        if start:
            load_own_weights(self.network, start)
            self.network.evidence.keep_close_to_present_weights()
        self._run = TrainingRun(self.network, request, self._folder, settings.seed)
        shared = None
        if self.network.encoder:
            self._config.encoder_sha256 = self.network.encoder.sha256
            if shared_encoder and not self._config.has_own_encoder:
                shared = shared_encoder(settings.encoder)
                check_weights(settings.encoder, shared.sha256, self._config.encoder_sha256)
        # While the encoder trains, its outputs go stale.
        self.linker = torch_linker(self.network, 0 if settings.train_encoder else _STATE_CACHE_BYTES, shared)

    def train(self) -> Iterator[TrainingEvent]:
        """Run what remains of the three phases, and write the model."""
        if self.network.encoder and self._settings.simcse_texts and not self._is_fine_tuning:
            yield from self._run.fit(simcse_phase(self.network.encoder, self._texts(), self._settings))
        yield from self._run.fit(self._evidence_phase())
        training, dev = self._open_mentions(self._training), self._open_mentions(self._dev, _DEV_BLOCKS_PER_SET)
        if training:
            yield from self._run.fit(self._collective_phase(training, dev))
        if dev:
            results = self._dev_results(dev)
            self._config.temperature = round(min(_TEMPERATURES, key=lambda value: self._mean_loss(results, value)), 3)
        write_model(self._folder, self._config, save(own_weights(self.network)))
        yield TrainingEvent("done", message=f"wrote {self._folder}")

    def _texts(self) -> list[str]:
        problems = [examples.problem for examples in self._training]
        contexts = {problem.texts[position] for problem in problems for position in problem.contexts.tolist()}
        cut = self._settings.description_characters
        return sorted(
            contexts
            | {problem.texts[position][:cut] for problem in problems for position in problem.descriptions.tolist()}
        )

    def _tensor(self, array: object) -> Tensor:
        return torch.as_tensor(array, device=self.network.evidence.centre.device)

    def _tensors(self, arrays: Arrays) -> dict[str, Tensor]:
        return {name: self._tensor(array) for name, array in arrays.items()}

    def _evidence_phase(self) -> Phase:
        evidence, broader, settings = self.network.evidence, self.network.broader, self._settings

        def present_features(batch: list[tuple[ExampleSet, Ints]]) -> Tensor:
            return self._tensor(
                np.concatenate([examples.problem.features[table[table >= 0]] for examples, table in batch])
            )

        def mean_loss(batch: list[tuple[ExampleSet, Ints]]) -> Tensor:
            labels = self._tensor(np.concatenate([examples.labels[table] for examples, table in batch]))
            logits, summaries = evidence(present_features(batch))
            scores = torch.zeros_like(labels, dtype=logits.dtype).masked_scatter(labels >= 0, logits)
            total = log_losses(scores, labels, self._config.exclusive).sum()
            if broader:
                relations = np.concatenate([examples.broader_labels[table[table >= 0]] for examples, table in batch])
                total = total + log_losses(broader(summaries), self._tensor(relations)[:, None], exclusive=False).sum()
            return total / len(labels)

        def draw(random: np.random.Generator, size: int) -> Iterator[tuple[ExampleSet, Ints]]:
            for examples, count in zip(self._training, random.multinomial(size, shares(self._training)), strict=True):
                if count:
                    yield examples, examples.table[random.integers(len(examples.table), size=count)]

        def loss(random: np.random.Generator, _step: int) -> Tensor:
            return (
                mean_loss(list(draw(random, _EVIDENCE_BATCH_MENTIONS))) + settings.prior_strength * evidence.penalty()
            )

        @torch.no_grad()
        def dev_loss() -> float | None:
            means = [mean_loss([(examples, examples.table)]).item() for examples in self._dev]
            return float(np.dot(means, shares(self._dev))) if means else None

        if not self._is_fine_tuning:
            sample = present_features(list(draw(np.random.default_rng(settings.seed), _SCALING_MENTIONS)))
            evidence.fit_scales_to(sample)
            self._config.feature_means = [round(mean, 5) for mean in sample.mean(0).tolist()]
        rates: dict[nn.Module, float] = {module: settings.head_rate for module in (evidence, broader) if module}
        return Phase(
            "evidence",
            rates,
            loss,
            settings.steps * settings.first_pass_factor,
            settings.epochs,
            settings.patience,
            dev_loss,
            weight_decay=0.0 if self._config.directions else _EVIDENCE_WEIGHT_DECAY,
        )

    def _open_mentions(self, sets: list[ExampleSet], most_blocks: int | None = None) -> list[_OpenMentions]:
        found, config = [], self._config
        if config.exclusive:
            least = min(config.settings.min_doubt, _MIN_DOUBT_IN_TRAINING)
            config = replace(config, settings=replace(config.settings, min_doubt=least))
        for examples in sets:
            shortlist = Shortlist(examples.problem, config, self.linker.evidence)
            # Mentions without a label still vote, but are not worth encoding.
            shortlist.is_open &= (examples.labels[shortlist.slots] >= 0).any(axis=1)
            if blocks := cut_into_blocks(shortlist, self._settings.batch_mentions):
                stride = math.ceil(len(blocks) / (most_blocks or len(blocks)))
                found.append(_OpenMentions(examples, shortlist, blocks[::stride]))
        return found

    def _collective_phase(self, training: list[_OpenMentions], dev: list[_OpenMentions]) -> Phase:
        network, settings = self.network, self._settings
        is_new = not self._is_fine_tuning and not self._run.has_begun("collective")
        if is_new and self.linker.encoder and network.interaction:
            texts = self._texts()
            sample = self.linker.encoder.encode(texts[:: 1 + len(texts) // _PRINCIPAL_AXES_TEXTS])
            network.interaction.start_from_principal_axes(
                self._tensor(np.concatenate([text.states for text in sample])).float()
            )

        def loss(random: np.random.Generator, _step: int) -> Tensor:
            total = -_DIVERSITY_WEIGHT * network.collective.diversity()
            for drawn in random.choice(
                len(training), _BLOCKS_PER_STEP, p=shares([entry.examples for entry in training])
            ):
                entry = training[drawn]
                scores, labels = self._forward(entry, entry.blocks[random.integers(len(entry.blocks))])
                losses = margin_losses(scores, labels)
                if settings.cross_entropy:
                    losses = _MARGIN_WEIGHT * losses + log_losses(scores, labels, self._config.exclusive)
                total = total + losses.sum() / (settings.batch_mentions * _BLOCKS_PER_STEP)
            return total

        def dev_loss() -> float | None:
            return self._mean_loss(self._dev_results(dev), 1.0) if dev else None

        rates: dict[nn.Module, float] = {}
        if network.interaction:
            rates[network.interaction] = settings.head_rate * _INTERACTION_SLOWDOWN
        rates[network.collective] = settings.head_rate
        if network.encoder and settings.train_encoder:
            rates[network.encoder] = settings.encoder_rate
        return Phase("collective", rates, loss, settings.steps, settings.epochs, settings.patience, dev_loss)

    def _forward(self, entry: _OpenMentions, mentions: Ints) -> tuple[Tensor, Tensor]:
        block, interaction = self.linker.block(entry.shortlist, mentions), self.network.interaction
        if read := [interaction(**self._text_inputs(batch)) for batch in block.text_batches if interaction]:
            texts = {name: torch.cat([part[name] for part in read]) for name in read[0]}
        else:
            texts = self._tensors(self.linker.nothing_read())
        scores = self.network.collective(**texts, **self._tensors(block.inputs))["final_scores"]
        return scores[: len(mentions)], self._tensor(entry.examples.labels[block.candidates])

    def _text_inputs(self, batch: TextBatch) -> dict[str, Tensor]:
        """Take the states from the cache, unless the encoder trains and so needs their gradients."""
        encoder = self.network.encoder
        if not (encoder and self._settings.train_encoder):
            return self._tensors(self.linker.text_inputs(batch))
        inputs = self._tensors(batch.layout)
        for role, texts in (("context", batch.contexts), ("description", batch.descriptions)):
            inputs |= {f"{role}_{name}": tensor for name, tensor in encoder.read(texts).items()}
        return inputs | {"name_vectors": encoder.read(batch.names)["vectors"]}

    @torch.no_grad()
    def _dev_results(self, dev: list[_OpenMentions]) -> list[tuple[float, Tensor, Tensor]]:
        results = []
        for entry, share in zip(dev, shares([entry.examples for entry in dev]), strict=True):
            scores, labels = zip(*(self._forward(entry, mentions) for mentions in entry.blocks), strict=True)
            results.append((share, torch.cat(scores), torch.cat(labels)))
        return results

    def _mean_loss(self, results: list[tuple[float, Tensor, Tensor]], temperature: float) -> float:
        exclusive = self._config.exclusive
        return sum(
            share * log_losses(scores / temperature, labels, exclusive).mean().item()
            for share, scores, labels in results
        )
