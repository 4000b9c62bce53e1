"""Turns a text's token states into one vector, in the way that a sentence-transformers folder prescribes."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from ontolink.base.errors import ModelError, one_line

# Before version 6, sentence-transformers wrote one flag per mode instead of `pooling_mode`.
_MODE_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_ACTIVATIONS = {"Tanh": nn.Tanh, "Identity": nn.Identity, "ReLU": nn.ReLU, "GELU": nn.GELU}


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """Average over tokens, leaving out those whose mask is 0."""
    return (states * mask[..., None]).sum(-2) / mask.sum(-1, keepdim=True).clamp(min=1)


def _pool(mode: str, states: Tensor, mask: Tensor) -> Tensor:
    if mode == "cls":
        return states[:, 0]
    if mode == "max":
        return states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1)
    if mode == "mean_sqrt_len_tokens":
        return masked_mean(states, mask) * mask.sum(-1, keepdim=True).sqrt()
    if mode == "weightedmean":
        return masked_mean(states, mask * mask.cumsum(-1))
    if mode == "lasttoken":
        return masked_mean(states, mask * (mask.cumsum(-1) == mask.sum(-1, keepdim=True)))
    return masked_mean(states, mask)


class _Normalize(nn.Module):
    def forward(self, vectors: Tensor) -> Tensor:
        return nn.functional.normalize(vectors, dim=-1)


class Pooling(nn.Module):
    """Gives sentence vectors of length 1. A plain transformer's folder prescribes nothing, and gets the mean."""

    def __init__(self, model: str, folder: Path) -> None:
        """Refuse a folder that asks for anything that is not done here, since its vectors would be wrong."""
        super().__init__()
        self._modes = ["mean"]
        self.layers = nn.Sequential()
        try:
            if prompt := _default_prompt(folder):
                raise ValueError(f"it puts the prompt {prompt!r} before every text")
            for module in _read_json(folder / "modules.json", []):
                self._add(module["type"].rpartition(".")[2], folder / module["path"])
        except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
            raise ModelError(f"{model}: cannot use this encoder: {one_line(error)}") from error
        self.requires_grad_(False)

    def _add(self, kind: str, folder: Path) -> None:
        if kind == "Pooling":
            self._modes = _pooling_modes(json.loads((folder / "config.json").read_bytes()))
        elif kind == "Dense":
            self.layers.extend(_dense_layers(folder))
        elif kind == "Normalize":
            self.layers.append(_Normalize())
        elif kind not in ("Transformer", "Dropout"):
            raise ValueError(f"it has a {kind} module, and only Pooling, Dense and Normalize are supported")

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # The order of a sum depends on the batch's shape. In double precision, that does not reach the result.
        pooled = torch.cat([_pool(mode, states.double(), mask.double()) for mode in self._modes], -1)
        return nn.functional.normalize(self.layers(pooled.float()), dim=-1)


def _read_json(path: Path, default: Any) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else default


def _default_prompt(folder: Path) -> str | None:
    config = _read_json(folder / "config_sentence_transformers.json", {})
    prompts: dict[str, str] = config.get("prompts") or {}
    return prompts.get(config.get("default_prompt_name"))


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    stated = config.get("pooling_mode") or [mode for flag, mode in _MODE_FLAGS.items() if config.get(flag)] or "mean"
    modes = [stated] if isinstance(stated, str) else list(stated)
    if unknown := set(modes) - set(_MODE_FLAGS.values()):
        raise ValueError(f"it has the unknown pooling mode {min(unknown)!r}")
    return modes


def _dense_layers(folder: Path) -> list[nn.Module]:
    config = json.loads((folder / "config.json").read_bytes())
    activation = config["activation_function"].rpartition(".")[2]
    reads_tokens = config.get("module_input_name", "sentence_embedding") != "sentence_embedding"
    if activation not in _ACTIVATIONS or config.get("use_residual") or reads_tokens:
        raise ValueError(f"its module {folder.name} is not a plain linear layer with one of {', '.join(_ACTIVATIONS)}")
    weights = load_file(folder / "model.safetensors")
    linear = nn.Linear(config["in_features"], config["out_features"], bias=config["bias"])
    linear.load_state_dict({name.removeprefix("linear."): weight for name, weight in weights.items()})
    return [linear, _ACTIVATIONS[activation]()]
