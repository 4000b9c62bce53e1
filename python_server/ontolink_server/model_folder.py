"""A model folder: a JSON configuration with a format version, and safetensors. Nothing is ever unpickled."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self, TypeVar

import msgspec
import numpy as np
import safetensors.numpy

from ontolink import __version__
from ontolink.base.errors import ModelError, one_line
from ontolink.base.files import open_output
from ontolink.service.name_protocol import (
    NameSettings,
)
from ontolink.service.protocol import CONFIG_FILE as CONFIG_FILE
from ontolink.service.protocol import WEIGHTS_FILE as WEIGHTS_FILE
from ontolink.service.protocol import Job
from ontolink.service.provenance import without_folders
from ontolink.service.settings import ClassifierSettings, LinkerSettings

FORMAT_VERSION = 2
CHECKPOINT_FILE = "checkpoint.safetensors"
SHIPPED = Path(__file__).parent / "weights"

# Not 1, which the export would take for a size that is broadcast.
_UNREAD_WIDTH = 2


class TrainingData(msgspec.Struct):
    """One set of examples that a model learnt from."""

    name: str
    use: Literal["training", "dev"]
    positives: int
    negatives: int
    sha256: str
    """Of the examples as they were sent, so that two runs can be told to have had the same data."""

    @classmethod
    def of(cls, name: str, use: Literal["training", "dev"], examples: object, labels: Sequence[int]) -> Self:
        """Describe examples whose labels are 1 for right and 0 for wrong. Of a path, only the last part is kept."""
        digest = hashlib.sha256(msgspec.msgpack.encode(examples)).hexdigest()
        return cls(without_folders(name), use, labels.count(1), labels.count(0), digest)


class Provenance(msgspec.Struct, kw_only=True):
    """How a model was made."""

    code_version: str = __version__
    command: str = ""
    """Empty if training was not started by the `ontolink` command."""
    started_from: str = ""
    """The `weights_sha256` of the model that was fine-tuned, if any."""
    data: list[TrainingData] = []


class ModelConfig(msgspec.Struct, kw_only=True, tag_field="model"):
    """What every model folder states."""

    format_version: int = FORMAT_VERSION
    weights_sha256: str = ""
    encoder_sha256: str = ""
    """The content of the public model that it was trained on. Format 1 records neither this nor `provenance`."""
    provenance: Provenance | None = None


class LinkerConfig(ModelConfig, tag="linker"):
    """A linker fits only the encoder and the features that it was trained with."""

    job: Job
    features: list[str]
    settings: LinkerSettings
    feature_version: int = 1
    """The `Candidates.feature_version` of its training examples."""
    feature_means: list[float] = []
    """They stand in for the features that a later version no longer computes."""
    directions: list[int] = []
    temperature: float = 1.0
    tells_broader: bool = False
    """Whether it has learnt to say that an answer is only broader than its mention."""
    scaled_relations: bool = False
    """Whether the latent relations' weights are scaled as in eq. 5. Without that, the relations act as one."""

    @property
    def exclusive(self) -> bool:
        """Whether a mention has at most one right candidate. In matching, each pair is judged on its own."""
        return self.job == "linking"

    @property
    def width(self) -> int:
        """The length of the vectors that the second pass compares. With no text they are zero, and kept short."""
        return self.settings.width if self.settings.encoder else _UNREAD_WIDTH

    @property
    def adapts_encoder(self) -> bool:
        """Whether the folder holds changes to the encoder."""
        return bool(self.settings.encoder) and (self.settings.train_encoder or self.settings.simcse_texts > 0)

    @property
    def has_own_encoder(self) -> bool:
        """Whether it needs an export of its own, and cannot share that of the public encoder."""
        return self.adapts_encoder or (bool(self.settings.encoder) and not self.settings.first_layer)


class ClassifierConfig(ModelConfig, tag="classifier"):
    """An adapter and a head for a sequence classifier."""

    settings: ClassifierSettings


class NameConfig(ModelConfig, tag="name model"):
    """Word-piece vectors, and the head that compares two names."""

    settings: NameSettings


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
        weights = (folder / WEIGHTS_FILE).read_bytes()
        if hashlib.sha256(weights).hexdigest() != config.weights_sha256:
            raise ModelError(f"{folder / WEIGHTS_FILE}: the file is damaged, or belongs to another model")
    except msgspec.DecodeError as error:
        raise ModelError(f"{path}: the file is damaged: {one_line(error)}") from error
    except OSError as error:
        raise ModelError(f"{error.filename}: {error.strerror}") from error
    if isinstance(config, LinkerConfig) and config.format_version == 1:
        config.feature_means = _format_1_feature_means(weights)
    return config


def _format_1_feature_means(weights: bytes) -> list[float]:
    """Format 1 does not list the means, but its first pass holds them, since it centres its inputs."""
    tensors = safetensors.numpy.load(weights)
    means = tensors["evidence.centre"]
    if (knots := tensors.get("evidence.knots")) is not None:
        # A monotone first pass cuts each feature into stretches between knots, and holds how full each is on average.
        means = knots[:, 0] + (means.reshape(len(knots), -1) * np.diff(knots)).sum(axis=1)
    return [round(mean, 5) for mean in means.tolist()]


def write_model(folder: Path, config: ModelConfig, weights: bytes) -> None:
    """Write a finished model, and remove its training checkpoint."""
    config.format_version = FORMAT_VERSION
    config.weights_sha256 = hashlib.sha256(weights).hexdigest()
    with open_output(folder / CONFIG_FILE) as config_file, open_output(folder / WEIGHTS_FILE) as weights_file:
        weights_file.write(weights)
        config_file.write(msgspec.json.format(msgspec.json.encode(config)) + b"\n")
    (folder / CHECKPOINT_FILE).unlink(missing_ok=True)
