"""The one signature of every stage, and pipelines of stages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from copy import copy
from typing import TypeAlias

from ontolink.data.alignment import Alignment, StageCount
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import (
    certain_and_doubtful,
    is_set_aside,
)

StageFunction: TypeAlias = Callable[[Graph, Graph, Alignment], Alignment]


class Stage(ABC):
    """One step of matching. A stage keeps nothing from one call to the next."""

    @abstractmethod
    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        """Return the next alignment, leaving the given one unchanged."""

    @property
    def name(self) -> str:
        """The name under which this stage's scores are kept as evidence."""
        return type(self).__name__


def comes_first(graph: Graph, other: Graph) -> bool:
    """Put two graphs in an order that does not depend on which is the source: the smaller one first."""
    if len(graph) != len(other):
        return len(graph) < len(other)
    keys = (((one.iri, one.label), (two.iri, two.label)) for one, two in zip(graph, other, strict=True))
    return next((one < two for one, two in keys if one != two), True)


class SymmetricStage(Stage):
    """A stage whose result is the same with source and target swapped, down to how ties are broken.

    It always works from the graph that `comes_first`.
    """

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        if comes_first(source, target):
            return self.in_order(source, target, alignment)
        return _turned(self.in_order(target, source, _turned(alignment)))

    @abstractmethod
    def in_order(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        """Return the next alignment. Relations other than equivalence may be the wrong way round, and must be left."""


def _turned(alignment: Alignment) -> Alignment:
    """Swap only the two columns. `Alignment.inverted` visits every row, which is slow for millions of candidates."""
    result = copy(alignment)
    result.sources, result.targets = alignment.targets, alignment.sources
    return result


class DoubtfulPairStage(SymmetricStage):
    """A stage that works on the doubtful pairs only. The certain ones pass through it unchanged."""

    def in_order(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        certain, doubtful = certain_and_doubtful(alignment)
        return self.on_doubtful(source, target, doubtful, certain).extended(certain)

    @abstractmethod
    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        """Return the next doubtful pairs. None of them may be among the certain ones."""


class Pipeline(Stage):
    """Runs stages, or plain functions with their signature, in order."""

    def __init__(self, stages: Iterable[StageFunction]) -> None:
        self.stages = list(stages)

    def __call__(self, source: Graph, target: Graph, alignment: Alignment | None = None) -> Alignment:
        alignment = Alignment() if alignment is None else alignment
        counts = list(alignment.stage_counts)
        for stage in self.stages:
            alignment = stage(source, target, alignment)
            name = getattr(stage, "__name__", type(stage).__name__)
            counts.append(StageCount(name, len(alignment), int(is_set_aside(alignment).sum())))
        result = copy(alignment)
        result.stage_counts = tuple(counts)
        return result
