"""The linker's second pass: it fuses each candidate's scores, and lets related mentions agree."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ontolink.service.problem import EDGE_TYPES
from ontolink_server.networks.propagation import max_marginals, sum_by_node
from ontolink_server.runtime.blocks import LINK_CODES, TEXT_SCORES
from ontolink_server.runtime.shortlist import ABSENT, EVIDENCE_WIDTH, SLOTS

_RELATIONS = 3
_HIDDEN_UNITS = 100
_TEXT_INPUTS = 2 * len(TEXT_SCORES) + 1
# Cosines differ by tenths, where the other inputs differ by whole units.
_COSINE_SCALE = 4
_USUAL_COSINE = 0.8
# A handful of weights must move further than a network's do, at the same learning rate.
_LINEAR_STEP_SCALE = 4


def _two_layers(inputs: int) -> nn.Sequential:
    """Return a network that starts at zero, so that training begins from the first pass's answers."""
    last = nn.Linear(_HIDDEN_UNITS, 1)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, _HIDDEN_UNITS), nn.ReLU(), last)


class _LinearFusion(nn.Module):
    """A weighted sum of the text scores, for inputs laid out as for `_two_layers`. The evidence sets the weights."""

    def __init__(self) -> None:
        super().__init__()
        self.weigh = nn.Linear(EVIDENCE_WIDTH, _TEXT_INPUTS)
        nn.init.zeros_(self.weigh.weight)
        nn.init.zeros_(self.weigh.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        scores, behind_best, is_encoded = inputs[..., :_TEXT_INPUTS].split([len(TEXT_SCORES), len(TEXT_SCORES), 1], -1)
        centred = torch.cat([scores - _COSINE_SCALE * _USUAL_COSINE * is_encoded, behind_best, is_encoded], -1)
        weights: Tensor = _LINEAR_STEP_SCALE * self.weigh(inputs[..., -EVIDENCE_WIDTH:])
        return (weights * centred).sum(-1, keepdim=True)


class Collective(nn.Module):
    """Scores each mention's slots against "none", whose score is 0."""

    def __init__(self, width: int, linear: bool) -> None:
        """`linear` does without hidden layers, which learn the quirks of the few tasks that matching trains on."""
        super().__init__()
        self.fusion = _LinearFusion() if linear else _two_layers(_TEXT_INPUTS + 1 + EVIDENCE_WIDTH)
        self.final = None if linear else _two_layers(4)
        self.relation_diagonals = nn.Parameter(0.1 * torch.randn(_RELATIONS, width) + torch.eye(_RELATIONS, 1))  # R_k
        self.weight_diagonals = nn.Parameter(1 + 0.1 * torch.randn(_RELATIONS, width))  # D_k
        self.padding_mention = nn.Parameter(0.1 * torch.randn(width))
        self.link_weights = nn.Parameter(torch.zeros(EDGE_TYPES * LINK_CODES, 2))
        self.dropout = nn.Dropout(0.3)

    def forward(
        self,
        pair_scores: Tensor,
        pair_entities: Tensor,
        mention_vectors: Tensor,
        slot_pairs: Tensor,
        mention_rows: Tensor,
        first_pass: Tensor,
        evidence: Tensor,
        log_priors: Tensor,
        log_degrees: Tensor,
        is_open: Tensor,
        tails: Tensor,
        heads: Tensor,
        edge_weights: Tensor,
        link_codes: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return each slot's final score, its local score and its max-marginal.

        `slot_pairs` and `mention_rows` point into the interaction's outputs from 1; 0 means not encoded.
        """
        is_present = first_pass > ABSENT / 2
        is_encoded = (slot_pairs > 0).to(first_pass.dtype)[..., None]
        scores = pad(pair_scores, (0, 0, 1, 0))[slot_pairs]
        behind_best = (scores - (scores + ABSENT * (1 - is_encoded)).amax(1, keepdim=True)) * is_encoded
        cosines = _COSINE_SCALE * torch.cat([scores, behind_best], -1)
        inputs = [cosines, is_encoded, _squashed(first_pass)[..., None], evidence]
        local = first_pass + is_open[:, None] * self.fusion(torch.cat(inputs, -1))[..., 0]  # eq. 19

        entities = pad(pair_entities, (0, 0, 1, 0))[slot_pairs]
        pairwise = self._latent_relations(entities, pad(mention_vectors, (0, 0, 1, 0))[mention_rows], tails, heads)
        weights = 10 * self.link_weights[link_codes] * (link_codes % LINK_CODES > 0)[..., None]
        hubness = (log_degrees[tails][:, :, None] + log_degrees[heads][:, None, :]) / 10
        pairwise = pairwise + edge_weights[:, None, None] * (weights[..., 0] + weights[..., 1] * hubness)
        beliefs = max_marginals(pad(local, (1, 0)), tails, heads, pad(pairwise, (1, 0, 1, 0)))

        final = marginals = beliefs[:, 1:]
        if self.final:
            inputs = [beliefs.softmax(-1)[:, 1:], log_priors / 5, _squashed(marginals), _squashed(local)]
            final = marginals + self.final(torch.stack(inputs, -1))[..., 0]  # eq. 23
        return torch.where(is_present, final, first_pass), local, marginals

    def _latent_relations(self, entities: Tensor, mentions: Tensor, tails: Tensor, heads: Tensor) -> Tensor:
        """Return eq. 4 for each edge, with the weights of eq. 5 normalised per mention as in eq. 21."""
        mentions = self.dropout(mentions)
        # The vectors have length 1, so the paper's division by the root of their width is already made.
        affinity = ((mentions[tails] * mentions[heads]) @ self.weight_diagonals.T).clamp(-20, 20).exp()
        totals = ((mentions * self.padding_mention) @ self.weight_diagonals.T).clamp(-20, 20).exp()
        totals = sum_by_node(affinity, heads, sum_by_node(affinity, tails, totals))
        diagonals: Tensor = (affinity / totals[tails] + affinity / totals[heads]) @ self.relation_diagonals / _RELATIONS
        return (entities[tails] * diagonals[:, None, :]) @ entities[heads].transpose(1, 2)

    def diversity(self) -> Tensor:
        """Return how far the relations are apart, which training rewards."""
        pairs = (
            torch.pdist(nn.functional.normalize(matrix, dim=-1))
            for matrix in (self.relation_diagonals, self.weight_diagonals)
        )
        return torch.cat(list(pairs)).sum()

    def example(self) -> tuple[Tensor, ...]:
        """Return inputs of the right types, for the export to trace."""
        width, mentions, edges = len(self.padding_mention), 11, 13

        def positions(*shape: int) -> Tensor:
            return torch.zeros(shape, dtype=torch.long)

        return (
            *(torch.randn(9, len(TEXT_SCORES)), torch.randn(9, width), torch.randn(4, width)),
            *(positions(mentions, SLOTS), positions(mentions), torch.randn(mentions, SLOTS)),
            *(torch.randn(mentions, SLOTS, EVIDENCE_WIDTH), torch.randn(mentions, SLOTS), torch.randn(mentions, SLOTS)),
            *(
                torch.ones(mentions),
                positions(edges),
                positions(edges),
                torch.ones(edges),
                positions(edges, SLOTS, SLOTS),
            ),
        )


def _squashed(logits: Tensor) -> Tensor:
    return logits.clamp(-15, 15) / 5
