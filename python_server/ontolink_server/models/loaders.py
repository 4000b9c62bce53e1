"""The two ways of running a model: exported to ONNX, for a CPU, or in torch, for a GPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from ontolink.base.errors import ModelError
from ontolink.service.protocol import shipped_checkpoint
from ontolink.service.settings import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, MatchDefaults
from ontolink_server.model_folder import (
    SHIPPED,
    ClassifierConfig,
    LinkerConfig,
    NameConfig,
    is_model_folder,
    read_config,
)
from ontolink_server.models.export_cache import exported
from ontolink_server.public_models import check_weights
from ontolink_server.runtime.classifier_inference import Classifier
from ontolink_server.runtime.linker_inference import Linker
from ontolink_server.runtime.name_inference import NAME_HEAD_FILE, NameReader
from ontolink_server.runtime.sessions import onnx_network
from ontolink_server.runtime.text_encoder import TextEncoder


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

        def load_encoder() -> TextEncoder | None:
            if not (name := config.settings.encoder):
                return None
            is_own = config.has_own_encoder
            encoder = TextEncoder.from_export(_encoder_export(folder, config)) if is_own else shared_encoder(name)
            check_weights(name, encoder.sha256, config.encoder_sha256)
            return encoder

        return Linker.from_export(config, load_encoder, exported("linker", str(folder)))

    def classifier(self, model: str) -> Classifier:
        return Classifier.from_export(_classifier_export(model))


def load_names(folder: Path) -> NameReader:
    """Load a name model. It is small, and runs on the CPU whatever the device."""
    sha256 = read_config(folder, NameConfig).weights_sha256
    # Its batches are too small to divide, so each gets a thread of its own.
    return NameReader(folder, onnx_network(exported("names", str(folder)) / NAME_HEAD_FILE, threads=1), sha256)


def _encoder_export(folder: Path, config: LinkerConfig) -> Path:
    public = config.settings.encoder
    return exported("encoder", str(folder), public) if config.has_own_encoder else exported("encoder", public)


def _classifier_export(model: str) -> Path:
    bases = [read_config(Path(model), ClassifierConfig).settings.encoder] if is_model_folder(model) else []
    return exported("classifier", model, *bases)


def matching_exports(defaults: MatchDefaults) -> list[Path]:
    """Export every model that a server with these defaults may match with, and return the folders."""
    own = {defaults.preset: defaults.model} if defaults.model else {}
    folders = [_classifier_export(own.get("fine-tom", str(SHIPPED / "classifier")))]
    folders.append(exported("names", defaults.name_model or str(SHIPPED / "names")))
    encoders = [DEFAULT_ENCODER, MULTILINGUAL_ENCODER, own.get("tom", DEFAULT_ENCODER)]
    shipped = [SHIPPED / shipped_checkpoint("matching", multilingual) for multilingual in (False, True)]
    for folder in [Path(own["default"])] if "default" in own else shipped:
        config = read_config(folder, LinkerConfig)
        folders.append(exported("linker", str(folder)))
        if encoder := config.settings.encoder:
            if Path(encoder).is_dir():
                raise ModelError(f"{folder}: its encoder is a folder on this machine, which an image would lack")
            folders.append(_encoder_export(folder, config))
            encoders.append(encoder)
    return list(dict.fromkeys([*folders, *(exported("encoder", encoder) for encoder in encoders)]))
