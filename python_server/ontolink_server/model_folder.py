"""A model folder: a JSON configuration with a format version, and safetensors. Nothing is ever unpickled."""

import hashlib
import os
from pathlib import Path
from typing import TypeVar

import msgspec

from ontolink.base.errors import ModelError, one_line
from ontolink.base.files import open_output
from ontolink.service.protocol import Job
from ontolink.service.settings import ClassifierSettings, LinkerSettings

FORMAT_VERSION = 1
CONFIG_FILE = "ontolink.json"
WEIGHTS_FILE = "weights.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"
SHIPPED = Path(__file__).parent / "weights"


class ModelConfig(msgspec.Struct, kw_only=True, tag_field="model"):
    """What every model folder states."""

    format_version: int = FORMAT_VERSION
    weights_sha256: str = ""


class LinkerConfig(ModelConfig, tag="linker"):
    """A linker fits only the encoder and the features that it was trained with."""

    job: Job
    features: list[str]
    settings: LinkerSettings
    directions: list[int] = []
    temperature: float = 1.0

    @property
    def exclusive(self) -> bool:
        """Whether a mention has at most one right candidate. In matching, each pair is judged on its own."""
        return self.job == "linking"

    @property
    def adapts_encoder(self) -> bool:
        """Whether the folder holds changes to the encoder."""
        return self.settings.train_encoder or self.settings.simcse_texts > 0

    @property
    def has_own_encoder(self) -> bool:
        """Whether it needs an export of its own, and cannot share that of the public encoder."""
        return self.adapts_encoder or not self.settings.first_layer


class ClassifierConfig(ModelConfig, tag="classifier"):
    """An adapter and a head for a sequence classifier."""

    settings: ClassifierSettings


def is_model_folder(model: str) -> bool:
    """Tell one of ontolink's folders, whole or not, from a Hugging Face name or folder."""
    return any(os.path.isfile(Path(model, name)) for name in (CONFIG_FILE, WEIGHTS_FILE, CHECKPOINT_FILE))  # noqa: PTH113


class _Header(msgspec.Struct):
    format_version: int
    model: str


Config = TypeVar("Config", bound=ModelConfig)


def read_config(folder: Path, config_type: type[Config]) -> Config:
    """Read a folder's configuration, and check that its weights are whole."""
    path = folder / CONFIG_FILE
    try:
        if not path.is_file():
            unfinished = (folder / CHECKPOINT_FILE).is_file()
            cause = (
                "its training has not finished; run it again to resume" if unfinished else f"it has no {CONFIG_FILE}"
            )
            raise ModelError(f"{folder}: this is not a model folder: {cause}")
        header = msgspec.json.decode(path.read_bytes(), type=_Header)
        if header.format_version > FORMAT_VERSION:
            raise ModelError(f"{path}: format version {header.format_version} needs a newer ontolink")
        if header.model != (wanted := config_type.__struct_config__.tag):
            raise ModelError(
                f"{folder}: this is a {header.model}, and a {wanted} is needed (classifiers go with --preset fine-tom)"
            )
        config = msgspec.json.decode(path.read_bytes(), type=config_type)
        if hashlib.sha256((folder / WEIGHTS_FILE).read_bytes()).hexdigest() != config.weights_sha256:
            raise ModelError(f"{folder / WEIGHTS_FILE}: the file is damaged, or belongs to another model")
    except msgspec.DecodeError as error:
        raise ModelError(f"{path}: the file is damaged: {one_line(error)}") from error
    except OSError as error:
        raise ModelError(f"{error.filename}: {error.strerror}") from error
    return config


def write_model(folder: Path, config: ModelConfig, weights: bytes) -> None:
    """Write a finished model, and remove its training checkpoint."""
    config.weights_sha256 = hashlib.sha256(weights).hexdigest()
    with open_output(folder / CONFIG_FILE) as config_file, open_output(folder / WEIGHTS_FILE) as weights_file:
        weights_file.write(weights)
        config_file.write(msgspec.json.format(msgspec.json.encode(config)) + b"\n")
    (folder / CHECKPOINT_FILE).unlink(missing_ok=True)
