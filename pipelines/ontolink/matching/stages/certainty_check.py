"""The stage that takes the certainty from equal names where something else speaks against them."""

import numpy as np

from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import CERTAIN, MAX_DOUBTFUL
from ontolink.matching.features.ends import end_evidence
from ontolink.matching.features.likeness import certain_anchors
from ontolink.matching.features.records import column_weights
from ontolink.matching.stages.base import SymmetricStage
from ontolink.matching.stages.recall import matchable

# In log-odds: the columns are about twenty times as likely among non-matches.
_MAX_CONFLICT = 3.0


class CertaintyCheck(SymmetricStage):
    """Lowers a confidence of 1 to 0.99, so that the scorer weighs the pair. It drops nothing.

    It does so for properties whose domains or ranges are not matched classes, since "name" is a name of many things,
    and for records whose other columns disagree, as those of two people with one name do.
    """

    def in_order(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        is_equal = (alignment.relations == EQUIVALENT) & (alignment.confidences >= CERTAIN)
        certain = alignment.select(is_equal)
        sources, targets = source.rows(certain.sources), target.rows(certain.targets)
        anchors = certain_anchors(source, target, certain)
        ends = end_evidence(source, sources, target, targets, anchors)
        columns = column_weights(source, sources, target, targets, anchors)
        is_doubted = (ends["ends.domains_differ"] + ends["ends.ranges_differ"] > 0) | (
            columns.conflict - columns.agreement > _MAX_CONFLICT
        )
        # One IRI in two versions of an ontology is the same term, whatever has changed.
        rows = np.flatnonzero(is_equal)[is_doubted & matchable(source, target)[0][sources]]
        confidences = alignment.confidences.copy()
        confidences[rows] = MAX_DOUBTFUL
        return alignment.rescored(self.name, confidences).without_evidence(self.name)
