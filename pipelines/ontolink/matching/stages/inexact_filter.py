"""The stage that keeps broader and narrower pairs from passing as equivalences."""

import numpy as np

from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Family, Graph
from ontolink.data.judgements import JUDGE_ANSWER, YES
from ontolink.matching.broader.names import NameEvidence
from ontolink.matching.features.likeness import evidence_column
from ontolink.matching.stages.base import DoubtfulPairStage
from ontolink.service.client import Models
from ontolink.service.name_model import NameModel


class InexactFilter(DoubtfulPairStage):
    """Drops a pair if the name model holds one label to be broader than the other, and no two names to be the same.

    Certain pairs, those that a judge confirmed, and instances are left alone.
    """

    def __init__(self, server: Models, name_model: str | None = None) -> None:
        self.model = NameModel(server, name_model)

    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        sources, targets = source.rows(doubtful.sources), target.rows(doubtful.targets)
        # A judge that proved useless leaves its answers, and no score.
        is_confirmed = ("JudgeScorer" in doubtful.evidence) & (evidence_column(doubtful, JUDGE_ANSWER) == YES)
        is_open = (doubtful.relations == EQUIVALENT) & ~is_confirmed
        rows = np.flatnonzero(is_open & (source.families[sources] != Family.INSTANCE))
        names = NameEvidence(source, target, self.model)
        labels = names.label_relations(sources[rows], targets[rows])
        rows = rows[labels.broader + labels.narrower > 0.5]
        kept = np.ones(len(doubtful), bool)
        kept[rows] = names.likeliest_same(sources[rows], targets[rows]) > 0.5
        return doubtful.select(kept)
