"""The stage that cuts off weak pairs."""

from ontolink.alignment import Alignment
from ontolink.errors import InputError
from ontolink.graph import Graph
from ontolink.stages.base import Stage


class ConfidenceFilter(Stage):
    """Keeps the pairs whose confidence is at least `threshold`."""

    def __init__(self, threshold: float) -> None:
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {threshold}")
        self.threshold = threshold

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        return alignment.select(alignment.confidences >= self.threshold)
