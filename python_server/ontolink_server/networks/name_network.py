"""The name model: a vector for each word piece, and the head."""

from pathlib import Path

import torch
from safetensors.numpy import load_file, save
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, normalize

from ontolink.service.name_protocol import NameSettings
from ontolink_server.model_folder import WEIGHTS_FILE, NameConfig, read_config
from ontolink_server.networks.name_head import NameHead
from ontolink_server.runtime.name_pieces import NOTHING
from ontolink_server.runtime.name_weights import PieceTable, pieces_as_arrays, stored_pieces

_TABLES = ("vectors", "head_vectors")


class NameNetwork(nn.Module):
    """The head has a table of its own, since it must tell apart what the vectors keep together, such as opposites."""

    def __init__(self, pieces: list[str], settings: NameSettings) -> None:
        super().__init__()
        self.pieces = pieces
        self.vectors = nn.Embedding(len(pieces), settings.vector_width, padding_idx=NOTHING)
        self.head_vectors = nn.Embedding(len(pieces), settings.head_width, padding_idx=NOTHING)
        self.head = NameHead(settings.head_width)

    @classmethod
    def load(cls, folder: Path) -> "NameNetwork":
        """Load a model folder."""
        settings, arrays = read_config(folder, NameConfig).settings, load_file(folder / WEIGHTS_FILE)
        network = cls(stored_pieces(arrays), settings)
        arrays |= {f"{name}.weight": PieceTable.stored_in(arrays, name).rows() for name in _TABLES}
        network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
        return network.eval()

    def as_weights_file(self) -> bytes:
        """Return the content that `load` reads."""
        arrays = {name: weights.cpu().numpy() for name, weights in self.state_dict().items()}
        for name in _TABLES:
            arrays |= PieceTable.rounded(arrays.pop(f"{name}.weight")).as_arrays(name)
        return save(arrays | pieces_as_arrays(self.pieces))

    def embed(self, pieces: Tensor) -> Tensor:
        """Return the vector of each row of piece numbers."""
        return normalize(embedding_bag(pieces, self.vectors.weight, mode="sum", padding_idx=NOTHING), dim=-1)
