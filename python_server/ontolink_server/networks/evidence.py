"""The linker's first pass: it scores each candidate against "none" from its named features alone."""

import torch
from torch import Tensor, nn

from ontolink_server.runtime.shortlist import EVIDENCE_WIDTH

_PRIOR_WEIGHT = 0.1
_PRIOR_STRENGTH = 0.02
# A handful of weights must move much further than a network's do, at the same learning rate.
_STEP_SCALE = 20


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
    """A first pass that is linear, with the sign of each weight fixed and its size drawn towards a prior.

    Matching has few tasks to learn from, and noisy references. A free network learns each task's quirks, and fails on
    the next; this one cannot, and gives sensible weight even to evidence that no training task had.
    """

    directions: Tensor
    prior: Tensor

    def __init__(self, directions: list[int]) -> None:
        super().__init__(len(directions))
        self.register_buffer("directions", torch.tensor(directions, dtype=torch.float32))
        self.register_buffer("prior", _PRIOR_WEIGHT * self.directions)
        self.sizes = nn.Parameter(-3 * self.directions.abs() / _STEP_SCALE)
        self.bias = nn.Parameter(torch.tensor(-4 / _STEP_SCALE))

    def weights(self) -> Tensor:
        """Return each standardised feature's weight."""
        signed = self.directions * nn.functional.softplus(_STEP_SCALE * self.sizes)
        return torch.where(self.directions == 0, self.sizes, signed)

    def keep_close_to_present_weights(self) -> None:
        self.prior.copy_(self.weights().detach())

    def penalty(self) -> Tensor | float:
        return _PRIOR_STRENGTH * (self.weights() - self.prior).square().sum()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        inputs = self.standardised(features)
        # The second pass is not monotone, so it is told nothing but the score.
        return inputs @ self.weights() + _STEP_SCALE * self.bias, inputs.new_zeros(inputs.shape[0], EVIDENCE_WIDTH)
