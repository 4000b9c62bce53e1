"""Unsupervised SimCSE (eq. 10): two dropout views of one text attract, and those of other texts repel."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from ontolink.service.settings import LinkerSettings
from ontolink_server.networks.encoder_network import Encoder
from ontolink_server.networks.pooling import masked_mean
from ontolink_server.training.loop import Phase

_TEMPERATURE = 0.05
_BATCH_TEXTS = 32


def simcse_loss(first_views: Tensor, second_views: Tensor) -> Tensor:
    """Return the loss of picking each text's second view among those of the whole batch."""
    similarities = normalize(first_views, dim=-1) @ normalize(second_views, dim=-1).T
    return cross_entropy(similarities / _TEMPERATURE, torch.arange(len(first_views), device=first_views.device))


def simcse_phase(encoder: Encoder, texts: Sequence[str], settings: LinkerSettings) -> Phase:
    """Adapt the encoder on a sample of distinct texts."""
    random = np.random.default_rng(settings.seed)
    sample = [texts[position] for position in random.permutation(len(texts))[: settings.simcse_texts]]
    # Texts of one length waste no work on padding, and cannot be told apart by length.
    sample.sort(key=len)
    batches = [sample[start : start + _BATCH_TEXTS] for start in range(0, len(sample), _BATCH_TEXTS)]
    order = random.permutation(len(batches))

    def loss(_random: np.random.Generator, step: int) -> Tensor:
        views = encoder.read(batches[order[step]] * 2)
        return simcse_loss(*masked_mean(views["states"], views["mask"]).chunk(2))

    return Phase("SimCSE", {encoder: settings.encoder_rate}, loss, len(batches))
