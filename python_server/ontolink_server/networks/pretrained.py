"""Loads public models from Hugging Face or from a folder. Only safetensors are read, and no code is run."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from tokenizers import Tokenizer

from ontolink.base.errors import ModelError, one_line
from ontolink_server.public_models import PINNED, check_weights
from ontolink_server.runtime.tokens import prepared

_SMALL_FILES = ["*.json", "vocab.txt", "merges.txt", "*.model"]
_FILES = [*_SMALL_FILES, "model*.safetensors", "*_Dense/model.safetensors"]


class Pretrained(NamedTuple):
    """A public model, loaded."""

    tokenizer: Tokenizer
    module: Any
    folder: Path
    sha256: str


def model_files(model: str) -> Path:
    """Return the folder that holds a model, downloading it only if it is not on this machine."""
    revision = PINNED[model].revision if model in PINNED else None
    try:
        if Path(model).is_dir():
            return Path(model)
        with suppress(LocalEntryNotFoundError):
            cached = Path(snapshot_download(model, revision=revision, allow_patterns=_FILES, local_files_only=True))
            dense = [f"{path.name}/model.safetensors" for path in cached.glob("*_Dense")]
            if all(
                (cached / name).is_file() for name in ("config.json", "model.safetensors", "tokenizer.json", *dense)
            ):
                return cached
        # The weights come last, so that a download that was cut short lacks them, and is taken up again.
        snapshot_download(model, revision=revision, allow_patterns=_SMALL_FILES)
        return Path(snapshot_download(model, revision=revision, allow_patterns=_FILES))
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise ModelError(
            f"{model}: this is no folder, and it cannot be downloaded from Hugging Face. Run once with a network, "
            f"or copy the Hugging Face cache from a machine that has ({one_line(error)[:150]})"
        ) from error


def _content_sha256(folder: Path) -> str:
    """Hash the files that decide what a model computes."""
    digest = hashlib.sha256()
    for pattern in ("config.json", "tokenizer.json", "model*.safetensors"):
        for path in sorted(folder.glob(pattern)):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").hexdigest().encode())
    return digest.hexdigest()


def load_pretrained(model: str, auto_class: Any, *, whole: bool = False, sha256: str = "", **config: Any) -> Pretrained:
    """Load a model in single precision.

    If `whole`, no weight may be missing. If `sha256` is given, or the model is pinned, other content is refused.
    `config` overrides entries of the model's own configuration.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = model_files(model)
    try:
        module, loading = auto_class.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            attn_implementation="eager",
            output_loading_info=True,
            **config,
        )
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        backend = prepared(tokenizer.backend_tokenizer)
        found = _content_sha256(folder)
    except Exception as error:  # transformers reports a damaged folder through many unrelated exception types.
        raise ModelError(f"{model}: cannot load this model: {one_line(error)}") from error
    check_weights(model, found, sha256)
    if whole and loading["missing_keys"]:
        raise ModelError(
            f"{model}: it has no trained classification head; fine-tune it with `ontolink train classifier`"
        )
    return Pretrained(backend, module.float().eval(), folder, found)
