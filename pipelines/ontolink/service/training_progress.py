"""Shows the progress of a training run on the server."""

import logging
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from ontolink.base.errors import OutputError
from ontolink.base.files import Location, check_output, local_path
from ontolink.base.progress import progress_bar
from ontolink.service.protocol import TrainingEvent

logger = logging.getLogger(__name__)


def output_folder(location: Location) -> Path:
    """Return the absolute path of a model folder, failing now if it could not be written later."""
    folder = local_path(location).absolute()
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder}: cannot write a model there: it is a file")
    check_output(next(path for path in (folder, *folder.parents) if path.exists()) / "weights.safetensors")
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
