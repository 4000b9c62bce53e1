"""The linker's reading of texts: how well each candidate's description fits its mention's context."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, normalize

from ontolink_server.networks.pooling import masked_mean
from ontolink_server.runtime.shapes import ABSENT, TEXT_SCORES

_KEY_WIDTH = 64
_DROPOUT = 0.3
# Queries and keys start out equal and large, and values small: tokens attend to their like, and add little.
_INITIAL_KEY_SCALE = 3
_INITIAL_VALUE_SCALE = 0.1


class Interaction(nn.Module):
    """Gives the scores named in `TEXT_SCORES`, and vectors for the global model."""

    def __init__(self, encoder_width: int, width: int, cross_attention: bool) -> None:
        super().__init__()
        self.cross_attention = cross_attention
        self.project = nn.Linear(encoder_width, width)
        self.mention_marker = nn.Parameter(torch.zeros(width))
        self.query = nn.Linear(width, _KEY_WIDTH, bias=False)
        self.key = nn.Linear(width, _KEY_WIDTH, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.entity_diagonal = nn.Parameter(torch.ones(encoder_width))
        self.dropout = nn.Dropout(_DROPOUT)
        self.key.weight.data.copy_(self.query.weight.data.mul_(_INITIAL_KEY_SCALE))
        self.value.weight.data.mul_(_INITIAL_VALUE_SCALE)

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
        context_vectors: Tensor,
        description_vectors: Tensor,
        name_vectors: Tensor,
        mention_contexts: Tensor,
        spans: Tensor,
        pair_mentions: Tensor,
        pair_descriptions: Tensor,
        pair_mention_names: Tensor,
        pair_entity_names: Tensor,
    ) -> dict[str, Tensor]:
        """Score pairs of a mention and a description. Each distinct text is given, and projected, once.

        `runtime.blocks.TextBatch` explains the arguments from `mention_contexts` on.
        """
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
        weighted_entities = entities[pair_descriptions] * self.entity_diagonal
        scores = {
            "sentence": cosine_similarity(pooled_context, pooled_description, dim=-1),  # eq. 18
            "entity": (weighted_entities * mention_in_context[pair_mentions]).sum(-1),  # eq. 2
            "mention": cosine_similarity(mention_vectors[pair_mentions], pooled_description, dim=-1),
            "topic": (context_vectors[mention_contexts[pair_mentions]] * description_vectors[pair_descriptions]).sum(
                -1
            ),
            "name": (name_vectors[pair_mention_names] * name_vectors[pair_entity_names]).sum(-1),
        }
        return {
            "pair_scores": torch.stack([scores[name] for name in TEXT_SCORES], -1),
            "pair_entities": normalize(entity_vectors, dim=-1),
            "mention_vectors": normalize(mention_vectors, dim=-1),
        }

    def _attended(
        self, asking: Tensor, asking_mask: Tensor, askers: Tensor, other: Tensor, other_mask: Tensor, others: Tensor
    ) -> Tensor:
        """Average eq. 13 over the asking tokens. It is linear in the values, so the weights are averaged first."""
        logits = self.query(asking)[askers] @ self.key(other)[others].transpose(1, 2) / _KEY_WIDTH**0.5
        weights = (logits + ABSENT * (1 - other_mask[others])[:, None, :]).softmax(-1)
        attended: Tensor = self.value((masked_mean(weights, asking_mask[askers])[:, None, :] @ other[others])[:, 0])
        return attended

    def example(self) -> dict[str, Tensor]:
        """Return arguments of the right types, for the export to trace. Sizes that may differ do, so none is tied."""
        width, vector_width, mentions, pairs = self.project.in_features, 10, 7, 9
        by_pair = ("pair_mentions", "pair_descriptions", "pair_mention_names", "pair_entity_names")
        return {
            "context_states": torch.randn(2, 5, width),
            "context_mask": torch.ones(2, 5),
            "context_vectors": torch.randn(2, vector_width),
            "description_states": torch.randn(3, 6, width),
            "description_mask": torch.ones(3, 6),
            "description_vectors": torch.randn(3, vector_width),
            "name_vectors": torch.randn(8, vector_width),
            "mention_contexts": torch.zeros(mentions, dtype=torch.long),
            "spans": torch.ones(mentions, 5),
            **{name: torch.zeros(pairs, dtype=torch.long) for name in by_pair},
        }
