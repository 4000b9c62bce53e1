"""The stages that keep certain pairs away from the model, and put them back."""

import numpy as np

from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import (
    CERTAIN,
    SET_ASIDE,
    set_aside,
)
from ontolink.matching.stages.base import Stage


class ConfidenceSplitter(Stage):
    """Marks the equivalences of confidence 1 as certain, so that scorers pass over them.

    The other candidates of their entities are dropped, unless `keep_rivals` is set.
    """

    def __init__(self, keep_rivals: bool = False) -> None:
        self.keep_rivals = keep_rivals

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        is_equivalence = alignment.relations == EQUIVALENT
        is_certain = is_equivalence & (alignment.confidences >= CERTAIN)
        marked = set_aside(alignment, is_certain)
        if self.keep_rivals:
            return marked
        is_source_taken, is_target_taken = (
            np.fromiter(map(set(iris[is_certain]).__contains__, iris.tolist()), bool, len(iris))
            for iris in (alignment.sources, alignment.targets)
        )
        return marked.select(is_certain | ~(is_equivalence & (is_source_taken | is_target_taken)))


class CertainMerger(Stage):
    """Takes the splitter's mark off the certain pairs, so that later stages treat them like any other."""

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        return alignment.without_evidence(SET_ASIDE)
