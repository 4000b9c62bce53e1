"""The text encoder."""

import json
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel

from ontolink_server.networks.precision import half_precision
from ontolink_server.networks.pretrained import load_pretrained, model_files
from ontolink_server.runtime.tokens import MAX_CHARACTERS, ids_and_mask


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """Average over tokens, leaving out those whose mask is 0."""
    return (states * mask[..., None]).sum(-2) / mask.sum(-1, keepdim=True).clamp(min=1)


class Encoder(nn.Module):
    """A transformer that gives token states (eq. 11, 12) and a sentence embedding."""

    def __init__(self, model: str, first_layer: bool = True) -> None:
        super().__init__()
        self.tokenizer, self.transformer = load_pretrained(model, AutoModel)
        self.first_layer = first_layer
        self.width: int = self.transformer.config.hidden_size
        pooling = model_files(model) / "1_Pooling" / "config.json"
        self._pools_first_token = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        with half_precision(ids):
            layers = self.transformer(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        last = layers[-1].float()
        # The order of a sum depends on the batch's shape. In double precision, that does not reach the result.
        vector = last[:, 0].double() if self._pools_first_token else masked_mean(last.double(), mask.double())
        # layers[0] holds the embeddings, before any layer.
        return layers[1] + last if self.first_layer else last, nn.functional.normalize(vector, dim=-1).float()

    def read(self, texts: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
        """Return the token states, mask and embeddings of one batch, with gradients."""
        encodings = self.tokenizer.encode_batch_fast([text[:MAX_CHARACTERS] for text in texts])
        ids, mask = (torch.as_tensor(array, device=self.transformer.device) for array in ids_and_mask(encodings))
        states, vectors = self(ids, mask)
        return states, mask.to(states.dtype), vectors

    def example(self) -> tuple[Tensor, ...]:
        """Return inputs of the right types, for the export to trace."""
        return torch.ones(3, 5, dtype=torch.long), torch.ones(3, 5, dtype=torch.long).tril(2)
