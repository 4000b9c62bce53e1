"""Lists of matching tasks, for training and for benchmarks."""

import csv
from dataclasses import dataclass
from pathlib import Path

from ontolink.errors import InputError
from ontolink.files import Location, as_text, local_path, open_input

_FILE_COLUMNS = ("source", "target", "reference")


@dataclass(frozen=True)
class TaskFiles:
    """One row of a task list."""

    name: str
    track: str
    split: str
    source: Path
    target: Path
    reference: Path
    partial: bool


def read_tasks(location: Location) -> list[TaskFiles]:
    """Read a TSV with the columns source, target and reference, as paths relative to it.

    The columns task, track, split and reference_is (complete or partial) are optional.
    """
    path = local_path(location)
    with open_input(path) as stream:
        rows = [(number, row) for number, row in enumerate(csv.reader(as_text(stream), delimiter="\t"), 1) if any(row)]
    header = [cell.strip().lower() for cell in rows[0][1]] if rows else []
    tasks = []
    for number, row in rows[1:]:
        cells = dict(zip(header, map(str.strip, row), strict=False))
        if missing := [column for column in _FILE_COLUMNS if not cells.get(column)]:
            raise InputError(f"{path}, line {number}: no {', '.join(missing)}; columns are separated by tabs")
        source, target, reference = (path.parent / cells[column] for column in _FILE_COLUMNS)
        name = cells.get("task") or f"line {number}"
        is_partial = cells.get("reference_is", "").lower() == "partial"
        tasks.append(
            TaskFiles(name, cells.get("track") or name, cells.get("split", ""), source, target, reference, is_partial)
        )
    if not tasks:
        raise InputError(f"{path}: it lists no tasks")
    return tasks
