"""The whole linker: encoder, first pass over the evidence, interaction of texts, and global model."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ontolink_server.model_folder import LinkerConfig, read_config
from ontolink_server.networks.adapters import load_own_weights, make_trainable, merge_adapters
from ontolink_server.networks.collective import Collective
from ontolink_server.networks.encoder_network import Encoder
from ontolink_server.networks.first_pass import Evidence, FreeEvidence, MonotoneEvidence
from ontolink_server.networks.interaction import Interaction
from ontolink_server.runtime.shapes import EVIDENCE_WIDTH


class NamedFirstPass(nn.Module):
    """Gives the first pass's argument and results the names by which the runtime knows them."""

    def __init__(self, evidence: Evidence, broader: nn.Module | None, features: int) -> None:
        super().__init__()
        self.evidence = evidence
        self.broader = broader
        self._features = features

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        log_odds, summary = self.evidence(features)
        results = {"log_odds": log_odds, "summary": summary}
        return results | ({"broader_log_odds": self.broader(summary)[:, 0]} if self.broader else {})

    def example(self) -> dict[str, Tensor]:
        """Return an argument of the right type, for the export to trace."""
        return {"features": torch.randn(3, self._features)}


class LinkerNetwork(nn.Module):
    """Holds the four parts. `runtime.linker_inference.Linker` decides what each is run on.

    A linker whose settings name no encoder reads no text, and has neither encoder nor interaction.
    """

    def __init__(self, config: LinkerConfig) -> None:
        super().__init__()
        settings = config.settings
        self.config = config
        self.encoder: Encoder | None = None
        if settings.encoder:
            self.encoder = Encoder(settings.encoder, settings.first_layer, config.encoder_sha256).requires_grad_(False)
            if config.adapts_encoder:
                make_trainable(self.encoder.transformer, settings.adapter_rank)
        self.evidence = (
            MonotoneEvidence(config.features, config.directions)
            if config.directions
            else FreeEvidence(len(config.features))
        )
        self.interaction = (
            Interaction(self.encoder.width, settings.width, settings.cross_attention) if self.encoder else None
        )
        self.collective = Collective(config)
        self.broader = nn.Linear(EVIDENCE_WIDTH, 1) if config.tells_broader else None
        """From the first pass's summary, the log-odds that a right candidate is only broader than its mention."""

    def heads(self) -> dict[str, nn.Module]:
        """Return the small networks after the encoder, under the names of `Linker`'s fields."""
        heads = {
            "evidence": NamedFirstPass(self.evidence, self.broader, len(self.config.features)),
            "collective": self.collective,
        }
        return heads | ({"interaction": self.interaction} if self.interaction else {})

    @classmethod
    def load(cls, folder: Path) -> "LinkerNetwork":
        """Load a model folder for inference."""
        network = cls(read_config(folder, LinkerConfig))
        load_own_weights(network, folder)
        merge_adapters(network)
        return network.eval()
