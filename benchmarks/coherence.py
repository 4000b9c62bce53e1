"""Matches tasks, and has a reasoner count the classes that each result makes unsatisfiable."""

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from ontolink import PrivateServer, write_alignment
from ontolink.formats.task_lists import TaskFiles, read_tasks
from ontolink.matching.api import match_run


def unsatisfiable(reasoner: str, task: TaskFiles, alignment: Path) -> int:
    """Run the reasoner's command, and read the count that it prints."""
    files = {"source": task.source, "target": task.target, "alignment": alignment}
    command = [part.format(**files) for part in shlex.split(reasoner)]
    return int(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)


def main() -> None:
    """Run the benchmark. It fails if any class is unsatisfiable."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--track", required=True)
    parser.add_argument(
        "--reasoner", required=True, help="a command with {source}, {target} and {alignment} that prints the count"
    )
    parser.add_argument("--threshold", type=float, help="by default the preset's")
    settings = parser.parse_args()
    counts = []
    print("| Task | Pairs | Removed as conflicts | Unsatisfiable classes |\n|---|---|---|---|")
    with PrivateServer() as server, tempfile.TemporaryDirectory() as folder:
        for task in (task for task in read_tasks(settings.tasks) if task.track == settings.track):
            with match_run(task.source, task.target, server=server) as run:
                result = run.select(run.scored(), settings.threshold)
            write_alignment(result, path := Path(folder, "alignment.rdf"))
            counts.append(unsatisfiable(settings.reasoner, task, path))
            print(f"| {task.name} | {len(result)} | {len(result.conflicts)} | {counts[-1]} |", flush=True)
    sys.exit(0 if counts and not any(counts) else 1)


if __name__ == "__main__":
    main()
