"""The stage that cuts off weak pairs."""

from ontolink.base.errors import InputError
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.stages.base import Stage


class ConfidenceFilter(Stage):
    """Keeps the pairs whose confidence is at least `threshold`."""

    def __init__(self, threshold: float) -> None:
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {threshold}")
        self.threshold = threshold

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        return alignment.select(alignment.confidences >= self.threshold)
