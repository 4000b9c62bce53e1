"""The text encoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel

from ontolink_server.networks.pooling import Pooling
from ontolink_server.networks.precision import half_precision
from ontolink_server.networks.pretrained import load_pretrained
from ontolink_server.runtime.tokens import MAX_CHARACTERS, ids_and_mask


class Encoder(nn.Module):
    """A transformer that gives token states (eq. 11, 12) and a sentence embedding."""

    def __init__(self, model: str, first_layer: bool = True, sha256: str = "") -> None:
        """With `first_layer`, a token's state is the first layer's plus the last's. `sha256` pins the weights."""
        super().__init__()
        public = load_pretrained(model, AutoModel, sha256=sha256)
        self.tokenizer, self.transformer, self.sha256 = public.tokenizer, public.module, public.sha256
        self.pooling = Pooling(model, public.folder)
        self.first_layer = first_layer
        self.width: int = self.transformer.config.hidden_size

    def forward(self, ids: Tensor, mask: Tensor) -> dict[str, Tensor]:
        with half_precision(ids):
            layers = self.transformer(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        # layers[0] holds the embeddings, before any layer.
        first, last = layers[1], layers[-1].float()
        return {"states": first + last if self.first_layer else last, "vectors": self.pooling(last, mask)}

    def read(self, texts: Sequence[str]) -> dict[str, Tensor]:
        """Return the `states`, `vectors` and `mask` of one batch, with gradients."""
        encodings = self.tokenizer.encode_batch_fast([text[:MAX_CHARACTERS] for text in texts])
        device = self.transformer.device
        inputs = {name: torch.as_tensor(array, device=device) for name, array in ids_and_mask(encodings).items()}
        return {**self(**inputs), "mask": inputs["mask"].float()}

    def example(self) -> dict[str, Tensor]:
        """Return arguments of the right types, for the export to trace."""
        ones = torch.ones(3, 5, dtype=torch.long)
        return {"ids": ones, "mask": ones.tril(2)}
