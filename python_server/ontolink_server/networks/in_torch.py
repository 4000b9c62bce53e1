"""Runs the networks in torch, behind the same interface as their ONNX exports."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from ontolink_server.networks.classifier_network import ClassifierNetwork
from ontolink_server.networks.encoder_network import Encoder
from ontolink_server.networks.linker_network import LinkerNetwork
from ontolink_server.runtime.classifier_inference import Classifier
from ontolink_server.runtime.linker_inference import Linker, SecondPass
from ontolink_server.runtime.sessions import Arrays, Network
from ontolink_server.runtime.text_encoder import CACHE_BYTES, TextEncoder
from ontolink_server.runtime.tokens import CPU_BATCH_TOKENS, GPU_BATCH_TOKENS


def torch_network(module: nn.Module) -> Network:
    """Wrap a module that returns tensors by name."""

    def run(**arrays: NDArray[Any]) -> Arrays:
        device = next(module.parameters()).device
        with torch.no_grad():
            results = module(**{name: torch.tensor(array, device=device) for name, array in arrays.items()})
        return {name: result.float().cpu().numpy() for name, result in results.items()}

    return run


def _batch_tokens(module: nn.Module) -> int:
    return GPU_BATCH_TOKENS if next(module.parameters()).is_cuda else CPU_BATCH_TOKENS


def _text_encoder(encoder: Encoder, cache_bytes: int = CACHE_BYTES) -> TextEncoder:
    return TextEncoder(encoder.tokenizer, torch_network(encoder), encoder.sha256, cache_bytes, _batch_tokens(encoder))


def torch_linker(network: LinkerNetwork, cache_bytes: int = CACHE_BYTES, encoder: TextEncoder | None = None) -> Linker:
    """Make a linker that runs on these torch modules. `encoder` replaces the network's own, if that is unchanged."""
    heads = {name: torch_network(head) for name, head in network.heads().items()}
    encoder = encoder or (_text_encoder(network.encoder, cache_bytes) if network.encoder else None)
    return Linker(network.config, heads.pop("evidence"), lambda: SecondPass(encoder, **heads))


class TorchLoader:
    """Loads models onto one device."""

    def __init__(self, device: str) -> None:
        self._device = device

    def encoder(self, model: str) -> TextEncoder:
        return _text_encoder(Encoder(model).to(self._device).eval())

    def linker(self, folder: Path, shared_encoder: Callable[[str], TextEncoder]) -> Linker:
        return torch_linker(LinkerNetwork.load(folder).to(self._device))

    def classifier(self, model: str) -> Classifier:
        network = ClassifierNetwork.load(model).to(self._device)
        return Classifier(network.tokenizer, torch_network(network), _batch_tokens(network))
