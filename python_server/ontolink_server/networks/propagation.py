"""Max-product belief propagation (eq. 22), in logarithms."""

import torch
from torch import Tensor

ROUNDS = 10
DAMPING = 0.5


def sum_by_node(values: Tensor, nodes: Tensor, initial: Tensor) -> Tensor:
    """Add each row of `values` to the row of `initial` that `nodes` names."""
    # index_add would export to an ONNX operator whose threads race on repeated indices.
    return initial.scatter_add(0, nodes[:, None].expand_as(values), values)


def max_marginals(
    unary: Tensor, tails: Tensor, heads: Tensor, pairwise: Tensor, rounds: int = ROUNDS, damping: float = DAMPING
) -> Tensor:
    """Estimate, for each node and state, the best total score with that state, less that with state 0.

    `unary` is nodes by states; `pairwise` is edges by the tail's states by the head's. It is exact on trees.
    """
    forward = backward = torch.zeros_like(pairwise[:, 0])
    beliefs = unary
    for _ in range(rounds):
        to_heads = ((beliefs[tails] - backward)[:, :, None] + pairwise).amax(1)
        to_tails = ((beliefs[heads] - forward)[:, None, :] + pairwise).amax(2)
        forward = damping * forward + (1 - damping) * (to_heads - to_heads[:, :1])
        backward = damping * backward + (1 - damping) * (to_tails - to_tails[:, :1])
        beliefs = sum_by_node(backward, tails, sum_by_node(forward, heads, unary))
    return beliefs - beliefs[:, :1]
