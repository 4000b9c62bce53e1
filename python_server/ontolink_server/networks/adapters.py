"""Low-rank adapters, and the saving of only those weights that training changed."""

from pathlib import Path

import torch
from safetensors.torch import load
from torch import Tensor, nn

from ontolink.base.errors import ModelError
from ontolink_server.model_folder import WEIGHTS_FILE


class LowRankLinear(nn.Module):
    """A frozen linear layer plus a trained product of two thin matrices, which starts at zero."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        output: Tensor = self.base(inputs) + inputs @ self.down.T @ self.up.T
        return output


def make_trainable(transformer: nn.Module, rank: int) -> None:
    """Give a transformer's linear layers adapters of this rank; with rank 0, let all of its weights train."""
    transformer.requires_grad_(rank == 0)
    if rank:
        for path, layer in list(transformer.named_modules()):
            if isinstance(layer, nn.Linear) and "pooler" not in path:
                transformer.set_submodule(path, LowRankLinear(layer, rank))


def merge_adapters(module: nn.Module) -> None:
    """Fold adapters into their layers, so that they cost nothing at inference."""
    for path, layer in list(module.named_modules()):
        if isinstance(layer, LowRankLinear):
            layer.base.weight.data += layer.up.data @ layer.down.data
            module.set_submodule(path, layer.base)


def own_weights(module: nn.Module) -> dict[str, Tensor]:
    """Copy everything of a module but its frozen parameters, which its public model supplies."""
    frozen = {
        name for name, parameter in module.named_parameters(remove_duplicate=False) if not parameter.requires_grad
    }
    return {
        name: value.detach().cpu().contiguous().clone()
        for name, value in module.state_dict().items()
        if name not in frozen
    }


def load_own_weights(module: nn.Module, folder: Path) -> None:
    """Load a model folder's weights, which must be exactly those that `own_weights` gives."""
    weights = load((folder / WEIGHTS_FILE).read_bytes())
    if {name: value.shape for name, value in weights.items()} != {
        name: value.shape for name, value in own_weights(module).items()
    }:
        raise ModelError(
            f"{folder / WEIGHTS_FILE}: the weights do not fit the encoder and settings that the folder names"
        )
    module.load_state_dict(weights, strict=False)
