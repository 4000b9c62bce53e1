"""Fine-tunes a sequence classifier on labelled text pairs."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ontolink.base.errors import InputError
from ontolink.service.protocol import TrainClassifierRequest, TrainingEvent
from ontolink_server.model_folder import ClassifierConfig, Provenance, TrainingData, write_model
from ontolink_server.networks.adapters import own_weights
from ontolink_server.networks.classifier_network import ClassifierNetwork
from ontolink_server.runtime.classifier_inference import encode_pairs, pair_inputs
from ontolink_server.training.loop import Phase, TrainingRun

_STEPS_PER_CHECKPOINT = 50
_BATCHES_SORTED_TOGETHER = 8


def train_classifier(request: TrainClassifierRequest, device: str = "cpu") -> Iterator[TrainingEvent]:
    """Train an adapter and a head, and write the model folder."""
    settings, folder = request.settings, Path(request.output)
    if not request.examples:
        raise InputError("there are no examples to train on")
    torch.manual_seed(settings.seed)
    network = ClassifierNetwork(settings.encoder, settings.adapter_rank).to(device)
    run = TrainingRun(network, request, folder, settings.seed)
    encodings = encode_pairs(network.tokenizer, [(left, right) for left, right, _ in request.examples])
    labels = torch.tensor([float(label) for _, _, label in request.examples])
    # Doubled, so that an even `positive_weight` leaves the loss as it is.
    weights = 2 * torch.where(labels == 1, settings.positive_weight, 1 - settings.positive_weight)
    batches = _batches([len(encoding) for encoding in encodings], settings.batch_pairs, settings.epochs, settings.seed)

    def loss(_random: np.random.Generator, step: int) -> Tensor:
        batch = batches[step]
        inputs = pair_inputs([encodings[row] for row in batch])
        logits = network(**{name: torch.as_tensor(array, device=device) for name, array in inputs.items()})["log_odds"]
        return binary_cross_entropy_with_logits(logits, labels[batch].to(device), weights[batch].to(device))

    total = min(len(batches), settings.max_steps)
    stretches = math.ceil(total / _STEPS_PER_CHECKPOINT)
    yield from run.fit(Phase("classifier", {network: settings.rate}, loss, total // stretches, stretches))
    data = TrainingData.of("pairs of names", "training", request.examples, [label for _, _, label in request.examples])
    provenance = Provenance(command=request.command, data=[data])
    config = ClassifierConfig(settings=settings, encoder_sha256=network.sha256, provenance=provenance)
    write_model(folder, config, save(own_weights(network)))
    yield TrainingEvent("done", message=f"wrote {folder}")


def _batches(lengths: list[int], size: int, epochs: int, seed: int) -> list[list[int]]:
    """Shuffle for each epoch, putting pairs of about one length together so that little is padding."""
    random, batches = np.random.default_rng(seed), []
    for _ in range(epochs):
        order = random.permutation(len(lengths)).tolist()
        for start in range(0, len(order), size * _BATCHES_SORTED_TOGETHER):
            run = sorted(order[start : start + size * _BATCHES_SORTED_TOGETHER], key=lengths.__getitem__)
            batches += [run[first : first + size] for first in random.permutation(range(0, len(run), size))]
    return batches
