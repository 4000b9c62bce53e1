"""The whole linker: encoder, first pass over the evidence, interaction of texts, and global model."""

from pathlib import Path

from torch import nn

from ontolink_server.model_folder import LinkerConfig, read_config
from ontolink_server.networks.adapters import load_own_weights, make_trainable, merge_adapters
from ontolink_server.networks.collective import Collective
from ontolink_server.networks.encoder_network import Encoder
from ontolink_server.networks.first_pass import FreeEvidence, MonotoneEvidence
from ontolink_server.networks.interaction import Interaction


class LinkerNetwork(nn.Module):
    """Holds the four parts. `runtime.linker.Linker` decides what each is run on."""

    def __init__(self, config: LinkerConfig) -> None:
        super().__init__()
        settings = config.settings
        self.config = config
        self.encoder = Encoder(settings.encoder, settings.first_layer).requires_grad_(False)
        if config.adapts_encoder:
            make_trainable(self.encoder.transformer, settings.adapter_rank)
        self.evidence = (
            MonotoneEvidence(config.features, config.directions)
            if config.directions
            else FreeEvidence(len(config.features))
        )
        self.interaction = Interaction(self.encoder.width, settings.width, settings.cross_attention)
        self.collective = Collective(settings.width, linear=bool(config.directions))

    @classmethod
    def load(cls, folder: Path) -> "LinkerNetwork":
        """Load a model folder for inference."""
        network = cls(read_config(folder, LinkerConfig))
        load_own_weights(network, folder)
        merge_adapters(network)
        return network.eval()
