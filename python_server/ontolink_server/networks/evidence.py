"""The linker's first pass: it scores each candidate against "none" from its named features alone."""

import torch
from torch import Tensor, nn

from ontolink.problem import IS_INSTANCE, RIVALRY_GROUP
from ontolink_server.runtime.shortlist import EVIDENCE_WIDTH

_PRIOR_WEIGHT = 0.1
_FIRM_WEIGHT = 0.5
_PRIOR_STRENGTH = 0.005
# A handful of weights must move much further than a network's do, at the same learning rate.
_STEP_SCALE = 50


class Evidence(nn.Module):
    """Gives a score, and a summary of the features for the second pass."""

    centre: Tensor
    spread: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))

    def standardise_to(self, features: Tensor) -> None:
        """Scale the inputs by these examples. Rare features are not blown up."""
        self.centre.copy_(features.mean(0))
        self.spread.copy_(features.std(0, correction=0).clamp(min=0.2))

    def standardised(self, features: Tensor) -> Tensor:
        """Clamp too, so that a graph far larger or denser than any in training cannot swing the score."""
        return ((features - self.centre) / self.spread).clamp(-5, 5)

    def keep_close_to_present_weights(self) -> None:
        """Prepare for fine-tuning."""

    def penalty(self) -> Tensor | float:
        """Return what training adds to the loss."""
        return 0.0

    def example(self) -> tuple[Tensor, ...]:
        """Return inputs of the right types, for the export to trace."""
        return (torch.randn(3, len(self.centre)),)


class FreeEvidence(Evidence):
    """A small network, for linking, where examples are plenty."""

    def __init__(self, features: int) -> None:
        super().__init__(features)
        self.hidden = nn.Sequential(
            nn.Linear(features, 128), nn.SiLU(), nn.Dropout(0.15), nn.Linear(128, EVIDENCE_WIDTH), nn.SiLU()
        )
        self.from_hidden = nn.Linear(EVIDENCE_WIDTH, 1)
        self.direct = nn.Linear(features, 1, bias=False)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        inputs = self.standardised(features)
        hidden = self.hidden(inputs)
        return (self.from_hidden(hidden) + self.direct(inputs))[:, 0], hidden


class MonotoneEvidence(Evidence):
    """A product of two logistic factors: is the pair ahead of its rivals, and is it good enough in itself?

    Each weight has a fixed sign and is drawn towards a prior, and instances have weights of their own. Matching has
    few tasks to learn from, and noisy references. A free network learns each task's quirks and fails on the next;
    this one cannot, and gives sensible weight even to evidence that no training task had.
    """

    directions: Tensor
    factors: Tensor
    regime: Tensor
    summary: Tensor
    prior: Tensor

    def __init__(self, features: list[str], directions: list[int]) -> None:
        super().__init__(len(features))
        is_rivalry = torch.tensor([name.startswith(RIVALRY_GROUP) for name in features])
        self.register_buffer("directions", torch.tensor(directions, dtype=torch.float32))
        self.register_buffer("factors", torch.stack([is_rivalry, ~is_rivalry]).float())
        self.register_buffer("regime", torch.tensor([float(name == IS_INSTANCE) for name in features]))
        # The second pass is not monotone, so it sees only the features that have no direction.
        undirected = torch.eye(len(features))[:, self.directions == 0][:, :EVIDENCE_WIDTH]
        self.register_buffer("summary", nn.functional.pad(undirected, (0, EVIDENCE_WIDTH - undirected.shape[1])))
        self.register_buffer("prior", torch.zeros(2, len(features)))
        self.sizes = nn.Parameter(-3 * self.directions.sign().abs().repeat(2, 1) / _STEP_SCALE)
        self.biases = nn.Parameter(torch.full((2, 2), -1 / _STEP_SCALE))
        self.prior += torch.where(self.directions.abs() > 1, _FIRM_WEIGHT, _PRIOR_WEIGHT) * self.directions.sign()

    def weights(self) -> Tensor:
        """Return each standardised feature's weight, for other entities and for instances."""
        least = _FIRM_WEIGHT * (self.directions.abs() > 1)
        signed = self.directions.sign() * (least + nn.functional.softplus(_STEP_SCALE * self.sizes))
        return torch.where(self.directions == 0, _STEP_SCALE * self.sizes / 5, signed)

    def keep_close_to_present_weights(self) -> None:
        self.prior.copy_(self.weights().detach())

    def penalty(self) -> Tensor | float:
        return _PRIOR_STRENGTH * (self.weights() - self.prior).square().sum()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        inputs = self.standardised(features)
        others, instances = (
            inputs @ (weights * self.factors).T + _STEP_SCALE * biases
            for weights, biases in zip(self.weights(), self.biases, strict=True)
        )
        ahead, good = torch.where((features @ self.regime > 0)[:, None], instances, others).unbind(1)
        # The log-odds of the product of the two factors' probabilities.
        logits = -torch.stack([-ahead, -good, -ahead - good]).logsumexp(0)
        return logits, features @ self.summary
