"""The cache of ONNX exports. A model is exported on first use, by a process of its own."""

import logging
import shutil
from pathlib import Path

from ontolink.base.errors import ModelError, one_line
from ontolink.base.machine import cache_folder
from ontolink.service.processes import start_module
from ontolink_server.model_folder import SHIPPED
from ontolink_server.models.export_keys import Role, export_name

logger = logging.getLogger(__name__)

SHIPPED_EXPORTS = SHIPPED.parent / "exports"


def exported(role: Role, model: str, *bases: str) -> Path:
    """Return the folder with a model's ONNX files: one that ships, one in the cache, or else a new one there.

    `bases` are the other models that it is built on. A change to any of them, or to the networks' code, exports anew.
    """
    name = export_name(role, model, *bases)
    if (folder := SHIPPED_EXPORTS / name).is_dir() or (folder := cache_folder() / name).is_dir():
        return folder
    from filelock import FileLock  # It imports asyncio, which would slow every start.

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


def _export(role: Role, model: str, folder: Path) -> None:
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
