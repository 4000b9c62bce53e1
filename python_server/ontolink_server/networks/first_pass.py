"""The linker's first pass: it scores each candidate against "none" from its named features alone."""

import torch
from torch import Tensor, nn

from ontolink.service.problem import IS_INSTANCE
from ontolink_server.runtime.shapes import EVIDENCE_WIDTH

# Each curve is made of this many straight stretches.
_RAMPS = 4
# This gives every feature a small weight in its direction, which is also the prior.
_INITIAL_SIZE = -3.0
# A feature that varies less than this in training is taken to run from its lowest value to one above it.
_LEAST_RANGE = 0.05
# The least weight of each stretch of a curve, for each step by which its direction is firmer than 1.
_FIRM_WEIGHT = 0.5
# A handful of weights must move much further than a network's do, at the same learning rate.
_STEP_SCALE = 50.0


class Evidence(nn.Module):
    """Gives a score, and a summary of the features for the second pass."""

    centre: Tensor

    def __init__(self, features: int, inputs: int) -> None:
        super().__init__()
        self._features = features
        self.register_buffer("centre", torch.zeros(inputs))

    def fit_scales_to(self, features: Tensor) -> None:
        """Adapt to the range of each feature in these examples, before training."""
        raise NotImplementedError

    def keep_close_to_present_weights(self) -> None:
        """Prepare for fine-tuning."""

    def penalty(self) -> Tensor | float:
        """Return how far the weights have strayed from their prior."""
        return 0.0


class FreeEvidence(Evidence):
    """A small network, for linking, where examples are plenty."""

    spread: Tensor

    def __init__(self, features: int) -> None:
        super().__init__(features, features)
        self.register_buffer("spread", torch.ones(features))
        self.hidden = nn.Sequential(
            nn.Linear(features, 128), nn.SiLU(), nn.Dropout(0.15), nn.Linear(128, EVIDENCE_WIDTH), nn.SiLU()
        )
        self.from_hidden = nn.Linear(EVIDENCE_WIDTH, 1)
        self.direct = nn.Linear(features, 1, bias=False)

    def fit_scales_to(self, features: Tensor) -> None:
        self.centre.copy_(features.mean(0))
        # Rare features are not blown up.
        self.spread.copy_(features.std(0, correction=0).clamp(min=0.2))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        # The clamp keeps a graph far larger or denser than any in training from swinging the score.
        inputs = ((features - self.centre) / self.spread).clamp(-5, 5)
        hidden = self.hidden(inputs)
        return (self.from_hidden(hidden) + self.direct(inputs))[:, 0], hidden


class MonotoneEvidence(Evidence):
    """A sum of one curve per feature. Each curve only rises or only falls, and instances have curves of their own.

    Matching has few tasks to learn from, and noisy references. A free network learns each task's quirks and fails on
    the next; this one cannot, and its prior gives sensible weight even to evidence that no training task had.
    """

    directions: Tensor
    knots: Tensor
    regime: Tensor
    summary: Tensor
    prior: Tensor

    def __init__(self, features: list[str], directions: list[int]) -> None:
        super().__init__(len(features), len(features) * _RAMPS)
        signs = torch.tensor(directions, dtype=torch.float32)
        self.register_buffer("directions", signs.repeat_interleave(_RAMPS))
        self.register_buffer("knots", torch.linspace(0, 1, _RAMPS + 1).repeat(len(features), 1))
        self.register_buffer("regime", torch.tensor([float(name == IS_INSTANCE) for name in features]))
        # The second pass is not monotone, so it sees only the features that have no direction.
        undirected = torch.eye(len(features))[:, signs == 0][:, :EVIDENCE_WIDTH]
        self.register_buffer("summary", nn.functional.pad(undirected, (0, EVIDENCE_WIDTH - undirected.shape[1])))
        self.sizes = nn.Parameter(_INITIAL_SIZE * self.directions.sign().abs().repeat(2, 1) / _STEP_SCALE)
        self.biases = nn.Parameter(torch.full((2,), -2 / _STEP_SCALE))
        self.register_buffer("prior", self.weights().detach())

    def fit_scales_to(self, features: Tensor) -> None:
        """Put the knots where these examples are dense. Beyond the outer ones, a curve is flat."""
        dense = features.quantile(torch.linspace(0.002, 0.998, _RAMPS + 1, device=features.device), dim=0).T
        low, high = dense[:, :1], dense[:, -1:]
        even = low + torch.where(high - low < _LEAST_RANGE, 1, high - low) * self.knots
        self.knots.copy_(0.5 * dense + 0.5 * even)
        self.centre.copy_(self._ramps(features).mean(0))

    def _ramps(self, features: Tensor) -> Tensor:
        return ((features[:, :, None] - self.knots[:, :-1]) / self.knots.diff()).clamp(0, 1).flatten(1)

    def weights(self) -> Tensor:
        """Return how much each stretch of each curve adds, for other entities and for instances."""
        least = _FIRM_WEIGHT * (self.directions.abs() - 1).clamp(min=0)
        signed = self.directions.sign() * (least + nn.functional.softplus(_STEP_SCALE * self.sizes))
        return torch.where(self.directions == 0, _STEP_SCALE * self.sizes / 5, signed)

    def keep_close_to_present_weights(self) -> None:
        self.prior.copy_(self.weights().detach())

    def penalty(self) -> Tensor | float:
        return (self.weights() - self.prior).square().sum()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        others, instances = ((self._ramps(features) - self.centre) @ self.weights().T + _STEP_SCALE * self.biases).T
        return torch.where(features @ self.regime > 0, instances, others), features @ self.summary
