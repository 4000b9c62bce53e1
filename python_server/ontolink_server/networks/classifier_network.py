"""The cross-encoder that tells whether two texts name the same thing."""

from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from ontolink.base.errors import ModelError
from ontolink_server.model_folder import ClassifierConfig, is_model_folder, read_config
from ontolink_server.networks.adapters import load_own_weights, make_trainable, merge_adapters
from ontolink_server.networks.pretrained import load_pretrained

_MAX_PAIR_TOKENS = 256
# RoBERTa and its kin number their positions from 2.
_RESERVED_POSITIONS = 2


class ClassifierNetwork(nn.Module):
    """Any Hugging Face sequence classifier. With `adapter_rank`, its head and adapters can train."""

    def __init__(self, model: str, adapter_rank: int | None = None, sha256: str = "") -> None:
        super().__init__()
        head = {} if adapter_rank is None else {"num_labels": 2, "ignore_mismatched_sizes": True}
        public = load_pretrained(
            model, AutoModelForSequenceClassification, whole=adapter_rank is None, sha256=sha256, **head
        )
        self.tokenizer, self.transformer, self.sha256 = public.tokenizer, public.module, public.sha256
        positions = getattr(self.transformer.config, "max_position_embeddings", _MAX_PAIR_TOKENS + _RESERVED_POSITIONS)
        self.tokenizer.enable_truncation(min(_MAX_PAIR_TOKENS, positions - _RESERVED_POSITIONS))
        self._reads_segments = getattr(self.transformer.config, "type_vocab_size", 0) > 1
        if adapter_rank is not None:
            make_trainable(self.transformer.base_model, adapter_rank)
            # Some checkpoints lack the pooler, which then starts at random and has to be saved.
            for name, weight in self.transformer.named_parameters():
                weight.requires_grad |= "pooler" in name
        elif self.transformer.config.num_labels > 2:
            raise ModelError(f"{model}: it has {self.transformer.config.num_labels} classes, and a match has two")

    @classmethod
    def load(cls, model: str) -> "ClassifierNetwork":
        """Load a model folder, or a classifier that was fine-tuned elsewhere, for inference."""
        if not is_model_folder(model):
            return cls(model).eval()
        config = read_config(Path(model), ClassifierConfig)
        network = cls(config.settings.encoder, config.settings.adapter_rank, config.encoder_sha256)
        load_own_weights(network, Path(model))
        merge_adapters(network)
        return network.eval()

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor) -> dict[str, Tensor]:
        """Return the log-odds of a match."""
        # Segments stay an input of the export even for a model that does not read them.
        inputs = {"token_type_ids": segments} if self._reads_segments else {}
        logits = self.transformer(input_ids=ids + 0 * segments, attention_mask=mask, **inputs).logits
        return {"log_odds": logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]}

    def example(self) -> dict[str, Tensor]:
        """Return arguments of the right types, for the export to trace."""
        ones = torch.ones(3, 5, dtype=torch.long)
        return {"ids": ones, "mask": ones.tril(2), "segments": ones.tril(0)}
