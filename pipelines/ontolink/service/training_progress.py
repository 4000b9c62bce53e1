"""What every training run does on the caller's side: it checks the folders, and shows the server's progress."""

import logging
import os
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from ontolink.base.errors import OutputError
from ontolink.base.files import Location, check_output, local_path
from ontolink.base.progress import progress_bar
from ontolink.service.protocol import CONFIG_FILE, WEIGHTS_FILE, TrainingEvent

logger = logging.getLogger(__name__)


def check_replaceable(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that holds a finished model, unless the user has asked to replace it."""
    if not overwrite and any(os.path.lexists(folder / name) for name in (CONFIG_FILE, WEIGHTS_FILE)):
        raise OutputError(f"{folder}: it already holds a model; choose another folder, or replace it with --overwrite")


def output_folder(location: Location, overwrite: bool = False) -> Path:
    """Return the absolute path of a model folder, failing now if it could not be written later."""
    folder = local_path(location).absolute()
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder}: cannot write a model there: it is a file")
    check_replaceable(folder, overwrite)
    check_output(next(path for path in (folder, *folder.parents) if path.exists()) / WEIGHTS_FILE)
    return folder


def starting_point(start: Location | None, shipped: str) -> str | None:
    """Return a training request's `start`: the shipped checkpoint's name for "shipped", else an absolute path."""
    if start is None:
        return None
    return shipped if start == "shipped" else str(local_path(start).absolute())


def follow(events: Iterable[TrainingEvent]) -> None:
    """Read events to their end, drawing a bar per phase and logging their messages."""
    for phase, listed in groupby(events, key=lambda event: event.phase):
        with progress_bar(phase, None, " steps") as bar:
            for event in listed:
                if event.message:
                    bar.clear()
                    logger.info("%s: %s", phase, event.message)
                else:
                    bar.total = event.steps
                    bar.update(event.step - bar.n)
