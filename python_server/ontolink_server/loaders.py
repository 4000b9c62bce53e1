"""The two ways of running a model: exported to ONNX, for a CPU, or in torch, for a GPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from ontolink_server.model_folder import ClassifierConfig, LinkerConfig, is_model_folder, read_config
from ontolink_server.runtime.classifier import Classifier
from ontolink_server.runtime.encoder import TextEncoder
from ontolink_server.runtime.exports import exported
from ontolink_server.runtime.linker import Linker


class Loader(Protocol):
    """Loads each sort of model."""

    def encoder(self, model: str) -> TextEncoder:
        """Load a public encoder."""

    def linker(self, folder: Path, shared_encoder: Callable[[str], TextEncoder]) -> Linker:
        """Load a linker. One that leaves its encoder unchanged may share it."""

    def classifier(self, model: str) -> Classifier:
        """Load a classifier."""


class OnnxLoader:
    """Exports on first use; later runs import neither torch nor transformers."""

    def encoder(self, model: str) -> TextEncoder:
        return TextEncoder.from_export(exported("encoder", model))

    def linker(self, folder: Path, shared_encoder: Callable[[str], TextEncoder]) -> Linker:
        config = read_config(folder, LinkerConfig)
        export = exported("linker", str(folder), config.settings.encoder)
        encoder = TextEncoder.from_export(export) if config.has_own_encoder else shared_encoder(config.settings.encoder)
        return Linker.from_export(config, encoder, export)

    def classifier(self, model: str) -> Classifier:
        bases = [read_config(Path(model), ClassifierConfig).settings.encoder] if is_model_folder(model) else []
        return Classifier.from_export(exported("classifier", model, *bases))
