"""The stages that keep certain pairs away from the model, and put them back."""

import numpy as np

from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.stages.base import Stage
from ontolink.matching.stages.recall import CERTAIN


class ConfidenceSplitter(Stage):
    """Moves the equivalences of confidence 1 to `alignment.set_aside`.

    The other candidates of their entities are dropped, unless `keep_rivals` is set.
    """

    def __init__(self, keep_rivals: bool = False) -> None:
        self.keep_rivals = keep_rivals

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        whole = CertainMerger()(source, target, alignment)
        is_equivalence = whole.relations == EQUIVALENT
        is_certain = is_equivalence & (whole.confidences >= CERTAIN)
        is_settled = is_certain
        if not self.keep_rivals:
            is_source_taken, is_target_taken = (
                np.fromiter(map(set(iris[is_certain]).__contains__, iris.tolist()), bool, len(iris))
                for iris in (whole.sources, whole.targets)
            )
            is_settled = is_equivalence & (is_source_taken | is_target_taken)
        return whole.select(~is_settled).with_set_aside(whole.select(is_certain))


class CertainMerger(Stage):
    """Puts back the pairs that the splitter set aside."""

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        if alignment.set_aside is None:
            return alignment
        return alignment.set_aside.union(alignment.with_set_aside(None))
