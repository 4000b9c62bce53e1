"""The linker's losses, over a table of mentions by candidates.

Scores are against "none", whose score is 0. A label is 1 for right, 0 for wrong, and -1 for unknown or empty.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from ontolink_server.runtime.shapes import ABSENT

_MARGIN = 0.01  # The paper's gamma.


def _with_none(scores: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Add "none" as a candidate, which is right where no other is."""
    none_is_right = ~(labels == 1).any(1, keepdim=True)
    return pad(scores.masked_fill(labels < 0, ABSENT), (1, 0)), torch.cat([none_is_right.to(labels.dtype), labels], 1)


def margin_losses(scores: Tensor, labels: Tensor) -> Tensor:
    """Return eq. 24 and 25 for each mention: its best right candidate should lead every wrong one by the margin."""
    scores, labels = _with_none(scores, labels)
    right = scores.masked_fill(labels != 1, ABSENT).amax(1, keepdim=True)
    return ((_MARGIN - right + scores).relu() * (labels == 0)).sum(1)


def log_losses(scores: Tensor, labels: Tensor, exclusive: bool) -> Tensor:
    """Return the negative log-likelihood of each mention's labels. This is what calibrates the confidences."""
    if not exclusive:
        losses = binary_cross_entropy_with_logits(scores, (labels == 1).to(scores.dtype), reduction="none")
        return (losses * (labels >= 0)).sum(1)
    scores, labels = _with_none(scores, labels)
    return scores.logsumexp(1) - scores.masked_fill(labels != 1, ABSENT).logsumexp(1)
