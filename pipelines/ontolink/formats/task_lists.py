"""Lists of matching tasks, for training and for benchmarks."""

from dataclasses import dataclass
from pathlib import Path

from ontolink.base.errors import InputError
from ontolink.base.files import Location, local_path, open_input
from ontolink.formats.tables import open_table

_FILE_COLUMNS = ("source", "target", "reference")
_COLUMNS = {name: (name,) for name in (*_FILE_COLUMNS, "task", "track", "split", "referenceis")}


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
    tasks = []
    with open_input(path) as stream:
        table = open_table(stream, str(path), _COLUMNS, _FILE_COLUMNS)
        for row in table.rows():
            place, cells = table.place(row), table.fields(row)
            if missing := [column for column in _FILE_COLUMNS if not cells[column]]:
                raise InputError(f"{place}: the row has no {' and no '.join(missing)}")
            source, target, reference = (path.parent / cells[column] for column in _FILE_COLUMNS)
            name, is_partial = cells["task"] or place, cells["referenceis"].lower() == "partial"
            tasks.append(TaskFiles(name, cells["track"] or name, cells["split"], source, target, reference, is_partial))
    if not tasks:
        raise InputError(f"{path}: it lists no tasks")
    return tasks
