"""The cache of ONNX exports. A model is exported on first use, by a process of its own."""

import hashlib
import logging
import os
import shutil
import zlib
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ontolink.base.errors import ModelError, one_line
from ontolink.service.processes import start_module
from ontolink_server.model_folder import CONFIG_FILE

logger = logging.getLogger(__name__)

_SAMPLE_BYTES = 1 << 16
_NETWORK_SOURCES = Path(__file__).parent.parent / "networks"


def cache_folder() -> Path:
    """Return where exports are kept: `ONTOLINK_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("ONTOLINK_CACHE") or user_cache_path("ontolink"))


def fingerprint(model: str) -> str:
    """Identify a Hugging Face model by its name, and a folder by its content, so that exports can be copied along."""
    if not os.path.isdir(model):  # noqa: PTH112 (Path.is_dir raises on names that no path could have)
        return model
    if (config := Path(model, CONFIG_FILE)).is_file():
        return hashlib.sha256(config.read_bytes()).hexdigest()  # It holds the hash of the weights.
    files = sorted(path for path in Path(model).iterdir() if path.is_file())
    return repr([(path.name, path.stat().st_size, int(path.stat().st_mtime), _sample(path)) for path in files])


def _sample(path: Path) -> int:
    """Hashing a whole encoder would slow every start; with its size and time, its end tells it from another."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _SAMPLE_BYTES, 0))
        return zlib.crc32(file.read())


def exported(role: str, model: str, *bases: str) -> Path:
    """Return the folder with a model's ONNX files, exporting them first if need be.

    `bases` are the other models that it is built on. A change to any of them, or to the networks' code, exports anew.
    """
    digest = hashlib.sha256(repr([role, *map(fingerprint, (model, *bases))]).encode())
    for source in sorted(_NETWORK_SOURCES.glob("*.py")):
        digest.update(source.read_bytes())
    folder = cache_folder() / f"{role}-{digest.hexdigest()[:20]}"
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                _export(role, model, folder)
    except OSError as error:
        raise ModelError(
            f"{folder.parent}: cannot write the model cache ({error.strerror}); set ONTOLINK_CACHE"
        ) from error
    return folder


def _export(role: str, model: str, folder: Path) -> None:
    logger.info("Preparing the %s %s for this machine. This happens once, and may download a model.", role, model)
    # The folder gets its name only when it is complete, so an interrupted export is never taken for a good one.
    draft = folder.with_suffix(".part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    with start_module("ontolink_server.models.export", [role, model, str(draft)], capture=True) as process:
        last_line = (process.stderr.read().strip() if process.stderr else "").rpartition("\n")[2]
        status = process.wait()
    if status:
        shutil.rmtree(draft, ignore_errors=True)
        raise ModelError(one_line(last_line) or f"{model}: the export ended with status {status}")
    draft.rename(folder)
