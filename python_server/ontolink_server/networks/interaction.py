"""The linker's reading of texts: how well each candidate's description fits its mention's context."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, normalize

from ontolink_server.networks.encoder_network import masked_mean

_MASKED = -1e4
_KEY_WIDTH = 64


class Interaction(nn.Module):
    """Gives the scores named in `runtime.blocks.TEXT_SCORES`, and vectors for the global model."""

    def __init__(self, encoder_width: int, width: int, cross_attention: bool) -> None:
        super().__init__()
        self.cross_attention = cross_attention
        self.project = nn.Linear(encoder_width, width)
        self.mention_marker = nn.Parameter(torch.zeros(width))
        self.query = nn.Linear(width, _KEY_WIDTH, bias=False)
        self.key = nn.Linear(width, _KEY_WIDTH, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.entity_diagonal = nn.Parameter(torch.ones(encoder_width))
        self.dropout = nn.Dropout(0.3)
        # Tokens start out attending to their like, and adding little.
        self.key.weight.data.copy_(self.query.weight.data.mul_(3))
        self.value.weight.data.mul_(0.1)

    def start_from_principal_axes(self, states: Tensor) -> None:
        """Begin with the projection that keeps the most of these token states."""
        mean = states.mean(0)
        variances, axes = torch.linalg.eigh(torch.cov(states.T))
        kept = min(self.project.out_features, len(variances))
        self.project.weight.data[:kept] = axes[:, -kept:].T / variances[-kept:].mean().sqrt()
        self.project.bias.data = -self.project.weight.data @ mean

    def forward(
        self,
        context_states: Tensor,
        context_mask: Tensor,
        description_states: Tensor,
        description_mask: Tensor,
        vectors: Tensor,
        mention_contexts: Tensor,
        spans: Tensor,
        pair_mentions: Tensor,
        pair_descriptions: Tensor,
        pair_vectors: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Score pairs of a mention and a description. Each distinct text is given, and projected, once."""
        contexts = self.dropout(self.project(context_states))[mention_contexts] + spans[..., None] * self.mention_marker
        descriptions = self.dropout(self.project(description_states))
        context_mask = context_mask[mention_contexts]
        mention_vectors = masked_mean(contexts, spans)
        entity_vectors = masked_mean(descriptions, description_mask)[pair_descriptions]

        pooled_context, pooled_description = masked_mean(contexts, context_mask)[pair_mentions], entity_vectors
        if self.cross_attention:
            sides = (contexts, context_mask, pair_mentions), (descriptions, description_mask, pair_descriptions)
            pooled_context = pooled_context + self._attended(*sides[0], *sides[1])  # eq. 14, 16
            pooled_description = pooled_description + self._attended(*sides[1], *sides[0])  # eq. 15, 17

        mention_in_context = normalize(masked_mean(context_states[mention_contexts], spans), dim=-1)
        entities = normalize(masked_mean(description_states, description_mask), dim=-1)
        context, description, mention_name, entity_name = vectors[pair_vectors].unbind(1)
        scores = [
            cosine_similarity(pooled_context, pooled_description, dim=-1),  # eq. 18
            (entities[pair_descriptions] * self.entity_diagonal * mention_in_context[pair_mentions]).sum(-1),  # eq. 2
            cosine_similarity(mention_vectors[pair_mentions], pooled_description, dim=-1),
            (context * description).sum(-1),
            (mention_name * entity_name).sum(-1),
        ]
        return torch.stack(scores, -1), normalize(entity_vectors, dim=-1), normalize(mention_vectors, dim=-1)

    def _attended(
        self, asking: Tensor, asking_mask: Tensor, askers: Tensor, other: Tensor, other_mask: Tensor, others: Tensor
    ) -> Tensor:
        """Average eq. 13 over the asking tokens. It is linear in the values, so the weights are averaged first."""
        logits = self.query(asking)[askers] @ self.key(other)[others].transpose(1, 2) / _KEY_WIDTH**0.5
        weights = (logits + _MASKED * (1 - other_mask[others])[:, None, :]).softmax(-1)
        attended: Tensor = self.value((masked_mean(weights, asking_mask[askers])[:, None, :] @ other[others])[:, 0])
        return attended

    def example(self) -> tuple[Tensor, ...]:
        """Return inputs of the right types, for the export to trace."""
        width = self.project.in_features
        texts = torch.randn(2, 5, width), torch.ones(2, 5), torch.randn(3, 6, width), torch.ones(3, 6)
        mentions = torch.zeros(7, dtype=torch.long), torch.ones(7, 5)
        pairs = (torch.zeros(shape, dtype=torch.long) for shape in ((9,), (9,), (9, 4)))
        return *texts, torch.randn(8, width), *mentions, *pairs
