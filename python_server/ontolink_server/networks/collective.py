"""The linker's second pass: it fuses each candidate's scores, and lets related mentions agree."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ontolink.service.problem import EDGE_TYPES
from ontolink_server.model_folder import LinkerConfig
from ontolink_server.networks.propagation import max_marginals, sum_by_node
from ontolink_server.runtime.shapes import ABSENT, EVIDENCE_WIDTH, LINK_CODES, SLOTS, TEXT_SCORES, UNLINKED

_RELATIONS = 3
_HIDDEN_UNITS = 100
_DROPOUT = 0.3
_INITIAL_NOISE = 0.1
# Each text score, how far it is behind the mention's best, and whether the texts were read at all.
_TEXT_INPUTS = 2 * len(TEXT_SCORES) + 1
_PAPER_SCORES = [TEXT_SCORES.index("entity"), TEXT_SCORES.index("sentence")]
# Cosines differ by tenths, where the other inputs differ by whole units.
_COSINE_SCALE = 4
_USUAL_COSINE = 0.8
# A handful of weights must move further than a network's do, at the same learning rate.
_LINEAR_STEP_SCALE = 4
_LINK_STEP_SCALE = 10
# Inputs are divided by their usual size. Log-odds are cut off where more would make no difference.
_USUAL_LOG_ODDS = 5
_MAX_LOG_ODDS = 15
_USUAL_LOG_DEGREES = 10
# The exponential of more would overflow in sums.
_MAX_AFFINITY = 20


def _two_layers(inputs: int, from_zero: bool = True) -> nn.Sequential:
    """A network that starts `from_zero` lets training begin from the first pass's answers, to which it is added."""
    last = nn.Linear(_HIDDEN_UNITS, 1)
    if from_zero:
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
    """Scores each mention's slots against "none", whose score is 0.

    Without the setting `fuse_evidence` it is the paper's: the local score comes from the entity and sentence scores
    alone, the final one from the max-marginal and the prior alone, and the knowledge base's links are not read.
    """

    def __init__(self, config: LinkerConfig) -> None:
        super().__init__()
        width, self._fuses_evidence = config.width, config.settings.fuse_evidence
        self.fusion: nn.Module
        self.final: nn.Module | None
        if not self._fuses_evidence:
            self.fusion, self.final = _two_layers(len(_PAPER_SCORES), from_zero=False), _two_layers(2, from_zero=False)
        elif config.directions:
            # Hidden layers would learn the quirks of the few tasks that matching trains on.
            self.fusion, self.final = _LinearFusion(), None
        else:
            self.fusion, self.final = _two_layers(_TEXT_INPUTS + 1 + EVIDENCE_WIDTH), _two_layers(inputs=4)
        self.relation_diagonals = nn.Parameter(
            _INITIAL_NOISE * torch.randn(_RELATIONS, width) + torch.eye(_RELATIONS, 1)
        )  # R_k
        # D_k. They start unlike each other, or every relation would weigh the same neighbours and learn the same.
        self.weight_diagonals = nn.Parameter(torch.randn(_RELATIONS, width))
        # Eq. 5 divides by the root of the width, for vectors whose length is about that root. Ours have length 1.
        self._affinity_scale = width**0.5 if config.scaled_relations else 1.0
        self.padding_mention = nn.Parameter(_INITIAL_NOISE * torch.randn(width))
        # For each type of edge and each link code: a weight, and its change with the entities' degrees.
        self.link_weights = nn.Parameter(torch.zeros(EDGE_TYPES * LINK_CODES, 2))
        self.dropout = nn.Dropout(_DROPOUT)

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
    ) -> dict[str, Tensor]:
        """Return each slot's final score, its score before mentions agree, and its max-marginal.

        The first three arguments are the interaction's results; `runtime.blocks.Block` explains the others.
        """
        is_present = first_pass > ABSENT / 2
        is_encoded = (slot_pairs > 0).to(first_pass.dtype)[..., None]
        # Padding puts a row of zeros first, which is where the slots that were not read point.
        scores = pad(pair_scores, (0, 0, 1, 0))[slot_pairs]
        behind_best = (scores - (scores + ABSENT * (1 - is_encoded)).amax(1, keepdim=True)) * is_encoded
        cosines = _COSINE_SCALE * torch.cat([scores, behind_best], -1)
        if self._fuses_evidence:
            inputs = [cosines, is_encoded, _squashed(first_pass)[..., None], evidence]
            local = first_pass + is_open[:, None] * self.fusion(torch.cat(inputs, -1))[..., 0]
        else:
            # Only empty slots and decided mentions are unread.
            local = torch.where(slot_pairs > 0, self.fusion(cosines[..., _PAPER_SCORES])[..., 0], first_pass)  # eq. 19

        entities = pad(pair_entities, (0, 0, 1, 0))[slot_pairs]
        pairwise = self._latent_relations(entities, pad(mention_vectors, (0, 0, 1, 0))[mention_rows], tails, heads)
        if self._fuses_evidence:
            is_linked = (link_codes % LINK_CODES != UNLINKED)[..., None]
            weights = _LINK_STEP_SCALE * self.link_weights[link_codes] * is_linked
            hubness = (log_degrees[tails][:, :, None] + log_degrees[heads][:, None, :]) / _USUAL_LOG_DEGREES
            pairwise = pairwise + edge_weights[:, None, None] * (weights[..., 0] + weights[..., 1] * hubness)
        # Here, padding makes "none" each mention's first state.
        beliefs = max_marginals(pad(local, (1, 0)), tails, heads, pad(pairwise, (1, 0, 1, 0)))

        final = marginals = beliefs[:, 1:]
        if self.final and self._fuses_evidence:
            inputs = [beliefs.softmax(-1)[:, 1:], log_priors / _USUAL_LOG_ODDS, _squashed(marginals), _squashed(local)]
            final = marginals + self.final(torch.stack(inputs, -1))[..., 0]
        elif self.final:
            final = self.final(torch.stack([marginals.softmax(-1), log_priors / _USUAL_LOG_ODDS], -1))[..., 0]  # eq. 23
        return {
            "final_scores": torch.where(is_present, final, first_pass),
            "local_scores": local,
            "global_scores": marginals,
        }

    def _latent_relations(self, entities: Tensor, mentions: Tensor, tails: Tensor, heads: Tensor) -> Tensor:
        """Return eq. 4 for each edge."""
        diagonals = self.relation_weights(self.dropout(mentions), tails, heads) @ self.relation_diagonals / _RELATIONS
        return (entities[tails] * diagonals[:, None, :]) @ entities[heads].transpose(1, 2)

    def relation_weights(self, mentions: Tensor, tails: Tensor, heads: Tensor) -> Tensor:
        """Return each edge's weight under each relation: eq. 5 from both its ends, normalised per mention (eq. 21)."""
        affinity = self._affinity(mentions[tails], mentions[heads])
        totals = self._affinity(mentions, self.padding_mention)
        totals = sum_by_node(affinity, heads, sum_by_node(affinity, tails, totals))
        return affinity / totals[tails] + affinity / totals[heads]

    def _affinity(self, left: Tensor, right: Tensor) -> Tensor:
        products: Tensor = self._affinity_scale * (left * right) @ self.weight_diagonals.T
        return products.clamp(-_MAX_AFFINITY, _MAX_AFFINITY).exp()

    def diversity(self) -> Tensor:
        """Return how far the relations are apart, which training rewards."""
        pairs = (
            torch.pdist(nn.functional.normalize(matrix, dim=-1))
            for matrix in (self.relation_diagonals, self.weight_diagonals)
        )
        return torch.cat(list(pairs)).sum()

    def example(self, mentions: int = 11, edges: int = 13) -> dict[str, Tensor]:
        """Return arguments of the right types, for the export to trace. Sizes that may differ do, so none is tied."""
        width, pairs, read_mentions = len(self.padding_mention), 9, 4

        def positions(*shape: int) -> Tensor:
            return torch.zeros(shape, dtype=torch.long)

        return {
            "pair_scores": torch.randn(pairs, len(TEXT_SCORES)),
            "pair_entities": torch.randn(pairs, width),
            "mention_vectors": torch.randn(read_mentions, width),
            "slot_pairs": positions(mentions, SLOTS),
            "mention_rows": positions(mentions),
            "first_pass": torch.randn(mentions, SLOTS),
            "evidence": torch.randn(mentions, SLOTS, EVIDENCE_WIDTH),
            "log_priors": torch.randn(mentions, SLOTS),
            "log_degrees": torch.randn(mentions, SLOTS),
            "is_open": torch.ones(mentions),
            "tails": positions(edges),
            "heads": positions(edges),
            "edge_weights": torch.ones(edges),
            "link_codes": positions(edges, SLOTS, SLOTS),
        }


def _squashed(logits: Tensor) -> Tensor:
    return logits.clamp(-_MAX_LOG_ODDS, _MAX_LOG_ODDS) / _USUAL_LOG_ODDS
