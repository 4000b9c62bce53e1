"""The default scorer: the linker, with source entities as its mentions and the target graph as its knowledge base."""

import logging

import numpy as np

from ontolink.base.arrays import sigmoid
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.pairs_to_problem import MatchingProblems
from ontolink.matching.model_choice import ModelChoice, chosen
from ontolink.matching.stages.base import DoubtfulPairStage
from ontolink.service.client import Models

logger = logging.getLogger(__name__)

_SHOWN_EVIDENCE = {
    "Labels": "names.label_spelling",
    "AllNames": "names.spelling",
    "Meaning": "meaning.nearest",
    "SharedCode": "codes.shared",
    "ColumnsAgree": "columns.agreement",
    "ColumnsConflict": "columns.conflict",
    "DomainsDiffer": "ends.domains_differ",
    "RangesDiffer": "ends.ranges_differ",
    "Definitions": "definitions.cosine",
    "CitesTheOther": "references.direct",
    "SharedReferences": "references.shared",
    "Values": "values.with_parts",
    "Neighbours": "structure.support",
    "LeadOverRivals": "margins.overall_worse",
    "NumbersDiffer": "differences.numbers",
    "NegationDiffers": "differences.negation",
}
"""The features that stay on a correspondence where they are above 0, to explain it."""


class LinkerScorer(DoubtfulPairStage):
    """Gives each pair the probability that it is right. The certain pairs vote. It drops nothing.

    `model` is a folder from `train matcher`; without it, the graphs' language picks a shipped checkpoint.
    """

    def __init__(self, server: Models, model: ModelChoice | str | None = None) -> None:
        self.server = server
        self.model = model

    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        if not len(doubtful):
            return doubtful
        model = chosen(self.model, source, target)
        problems = MatchingProblems(source, target, doubtful, certain, model.meanings(self.server))
        confidences = np.zeros(len(doubtful))
        mentions = encoded = propagated = 0
        for rows, problem, positions in problems.parts():
            verdicts = model.score(self.server, problem)
            confidences[rows] = np.array(verdicts.confidences)[positions]
            mentions += problem.mentions.decided.count(False)
            encoded += verdicts.encoded_mentions
            propagated += verdicts.propagated_mentions
        logger.debug(
            "Of %s entities with candidates, %s went through an encoder and %s through belief propagation",
            *(f"{count:,}" for count in (mentions, encoded, propagated)),
        )
        shown = {label: problems.features[name].astype(np.float64).round(3) for label, name in _SHOWN_EVIDENCE.items()}
        if model.is_english:
            shown["SameMeaning"] = sigmoid(problems.features["head.same"]).astype(np.float64).round(3)
            shown["BroaderOrNarrower"] = problems.features["head.hierarchical"].astype(np.float64).round(3)
        explained = {label: np.where(column > 0, column, np.nan) for label, column in shown.items()}
        return doubtful.with_evidence(explained).rescored(self.name, confidences)
