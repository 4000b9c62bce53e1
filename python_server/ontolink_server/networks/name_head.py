"""The name model's head: cross-attention that compares two names piece by piece."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ontolink.service.name_protocol import NAME_RELATIONS
from ontolink_server.runtime.name_pieces import NOTHING

_KEY_WIDTH = 32
_COMPARED_WIDTH = 96
_HIDDEN_UNITS = 192
_MASKED = -1e4
# Sums grow with a name's length. This keeps them near the size of the maxima.
_SUM_SCALE = 0.3
_FROM_THE_OTHER_SIDE = [NAME_RELATIONS.index(name) for name in ("same", "narrower", "broader", "different")]


class NameHead(nn.Module):
    """The linker paper's cross-attention (eq. 13 to 17), on word-piece vectors in place of a transformer's states."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.shared_marker = nn.Parameter(torch.randn(width) / 2)
        self.neighbourhood = nn.Linear(3 * width, width)
        self.key = nn.Linear(width, _KEY_WIDTH, bias=False)
        self.equality_bonus = nn.Parameter(torch.tensor(4.0))
        self.compare = nn.Linear(3 * width, _COMPARED_WIDTH)
        self.decide = nn.Sequential(
            nn.Linear(4 * _COMPARED_WIDTH, _HIDDEN_UNITS), nn.ReLU(), nn.Linear(_HIDDEN_UNITS, len(NAME_RELATIONS))
        )

    def forward(self, left_pieces: Tensor, left: Tensor, right_pieces: Tensor, right: Tensor) -> dict[str, Tensor]:
        """Return the logits of `NAME_RELATIONS`. Swapping the names swaps broader and narrower, and nothing else."""
        left_mask, right_mask = (
            (pieces != NOTHING).to(left.dtype)[..., None] for pieces in (left_pieces, right_pieces)
        )
        equal = (left_pieces[:, :, None] == right_pieces[:, None, :]).to(left.dtype) * left_mask
        left = self._in_context(left, left_mask, equal.amax(2))
        right = self._in_context(right, right_mask, equal.amax(1))
        affinity = self.key(left) @ self.key(right).transpose(1, 2) / _KEY_WIDTH**0.5 + self.equality_bonus * equal
        one = self._compared(left, left_mask, affinity, right, right_mask)
        other = self._compared(right, right_mask, affinity.transpose(1, 2), left, left_mask)
        forwards, backwards = self.decide(torch.cat([one, other], -1)), self.decide(torch.cat([other, one], -1))
        return {"logits": forwards + backwards[:, _FROM_THE_OTHER_SIDE]}

    def _in_context(self, vectors: Tensor, mask: Tensor, is_shared: Tensor) -> Tensor:
        """Mix each piece with the two beside it, which is how the head sees word order."""
        marked = (vectors + is_shared[..., None] * self.shared_marker) * mask
        spaced = pad(marked, (0, 0, 1, 1))
        mixed: Tensor = self.neighbourhood(torch.cat([spaced[:, :-2], marked, spaced[:, 2:]], -1)).relu()
        return marked + mixed

    def _compared(self, own: Tensor, mask: Tensor, affinity: Tensor, other: Tensor, other_mask: Tensor) -> Tensor:
        """Compare each piece with what it attends to in the other name. An extra column lets it attend to nothing."""
        weights = pad(affinity + _MASKED * (1 - other_mask.transpose(1, 2)), (0, 1)).softmax(-1)[..., :-1]
        attended = weights @ other
        compared = self.compare(torch.cat([own, own - attended, own * attended], -1)).relu() * mask
        return torch.cat([_SUM_SCALE * compared.sum(1), compared.amax(1)], -1)

    def example(self) -> dict[str, Tensor]:
        """Return inputs of the right types, for the export to trace."""
        width = len(self.shared_marker)
        left, right = torch.ones(3, 5, dtype=torch.long), torch.ones(3, 7, dtype=torch.long)
        return {
            "left_pieces": left,
            "left": torch.randn(3, 5, width),
            "right_pieces": right,
            "right": torch.randn(3, 7, width),
        }
