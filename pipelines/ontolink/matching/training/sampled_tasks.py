"""Matching tasks to learn from, and how a trained model does on the pairs that it did not see."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ontolink.base.errors import InputError
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.evaluation.alignment_scores import Counts, evaluate
from ontolink.formats.alignments.alignment_files import AlignmentSource, read_alignment
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.matching.api import match
from ontolink.matching.comparable import make_comparable
from ontolink.matching.compared_names import with_compared_names
from ontolink.matching.fitting import fitted_to
from ontolink.matching.presets import Preset
from ontolink.matching.stages import ReferenceSampler
from ontolink.service.client import Models

logger = logging.getLogger(__name__)

MIN_EXAMPLES = 5


@dataclass(frozen=True)
class Task:
    """Two graphs and their reference. Tasks of one `track` share its weight in training.

    `partial` says that the reference may lack the matches of entities that it does not name.
    """

    source: GraphSource
    target: GraphSource
    reference: AlignmentSource
    partial: bool = False
    name: str = "task"
    track: str = ""


@dataclass(frozen=True)
class SampledTask:
    """A task that has been read, with the part of its reference that training may see."""

    source: Graph
    target: Graph
    reference: Alignment
    sample: Alignment
    partial: bool
    name: str
    track: str
    many: bool = False
    """Whether the rivals of certain pairs stay candidates, as with `--cardinality many`."""
    weight: float = 1.0

    @property
    def is_fully_labelled(self) -> bool:
        """Whether every pair outside the sample is known to be wrong."""
        return not self.partial and self.sample.pairs() == self.reference.pairs()


@dataclass(frozen=True)
class TaskReport:
    """A trained model's alignment of a task, scored on the whole reference and without the sampled entities."""

    name: str
    track: str
    alignment: Alignment
    overall: Counts
    unsampled: Counts


@dataclass(frozen=True)
class Training:
    """A model folder, and a report for each task that had pairs left unsampled."""

    folder: Path
    reports: list[TaskReport]


def sample_tasks(
    tasks: Task | Sequence[Task], fraction: float, seed: int, excluded: Sequence[str] = ()
) -> list[SampledTask]:
    """Read tasks as a match would, without the entities whose IRIs begin as `excluded`, and sample the references."""
    sampled = []
    for task in [tasks] if isinstance(tasks, Task) else tasks:
        graphs = make_comparable(read_graph(task.source), read_graph(task.target))
        reference = fitted_to(*graphs, read_alignment(task.reference))
        if excluded:
            source, target = (
                graph.only(not iri.startswith(tuple(excluded)) for iri in graph.row_of) for graph in graphs
            )
            graphs, reference = (source, target), reference.between(source, target)
        source, target = map(with_compared_names, graphs)
        sample = ReferenceSampler(fraction, seed)(source, target, reference)
        sampled.append(SampledTask(source, target, reference, sample, task.partial, task.name, task.track or task.name))
    return sampled


def check_enough(tasks: Sequence[SampledTask], positives: int, negatives: int) -> None:
    """Explain a shortage of examples before any training starts."""
    if min(positives, negatives) < MIN_EXAMPLES:
        pairs, sampled = (sum(len(getattr(task, part).pairs()) for task in tasks) for part in ("reference", "sample"))
        raise InputError(
            f"too few examples: of the reference's {pairs} pairs, {sampled} were sampled, which gives {positives} "
            f"matches and {negatives} similar-looking non-matches to learn from; {MIN_EXAMPLES} of each are needed, "
            "so sample a larger fraction, add tasks, or skip training and pass the pairs as known"
        )


def report(
    tasks: Sequence[SampledTask],
    preset: Preset,
    folder: Path,
    server: Models,
    always: bool,
    name_model: str | None = None,
) -> Training:
    """Match each task with the new model; unless `always`, only those with pairs that training did not see."""
    reports = []
    for task in tasks:
        if always or task.sample.pairs() != task.reference.pairs():
            alignment = match(
                task.source, task.target, preset=preset, model=folder, name_model=name_model, server=server
            )
            sources, targets = set(task.sample.sources), set(task.sample.targets)
            unseen = (
                Alignment(cell for cell in whole if cell.source not in sources and cell.target not in targets)
                for whole in (alignment, task.reference)
            )
            overall = evaluate(alignment, task.reference, partial=task.partial).overall
            reports.append(
                TaskReport(task.name, task.track, alignment, overall, evaluate(*unseen, partial=task.partial).overall)
            )
    return Training(folder, reports)
