"""The default scorer: the linker, with source entities as its mentions and the target graph as its knowledge base."""

import logging

import numpy as np

from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.pairs_to_problem import MatchingProblems
from ontolink.matching.stages.base import Stage
from ontolink.service.client import Models
from ontolink.service.protocol import ScoreRequest

logger = logging.getLogger(__name__)

_SHOWN_EVIDENCE = {
    "Labels": "names.label_spelling",
    "AllNames": "names.spelling",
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


class LinkerScorer(Stage):
    """Gives each pair the probability that it is right. The pairs that are set aside vote. It drops nothing.

    `model` is a folder from `train matcher`; without it, `multilingual` picks between the two shipped checkpoints.
    """

    def __init__(self, server: Models, model: str | None = None, *, multilingual: bool = False) -> None:
        self.server = server
        self.model = model
        self.multilingual = multilingual

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        if not len(alignment):
            return alignment
        problems, confidences = MatchingProblems(source, target, alignment), np.zeros(len(alignment))
        mentions = encoded = propagated = 0
        for rows, problem, positions in problems.parts():
            verdicts = self.server.score(ScoreRequest(problem, "matching", self.model, multilingual=self.multilingual))
            confidences[rows] = np.array(verdicts.confidences)[positions]
            mentions += problem.mentions.decided.count(False)
            encoded += verdicts.encoded_mentions
            propagated += verdicts.propagated_mentions
        logger.info(
            "Of %s entities with candidates, %s went through the encoder and %s through belief propagation",
            *(f"{count:,}" for count in (mentions, encoded, propagated)),
        )
        shown = {label: problems.features[name].astype(np.float64).round(3) for label, name in _SHOWN_EVIDENCE.items()}
        explained = {label: np.where(column > 0, column, np.nan) for label, column in shown.items()}
        return alignment.with_evidence(explained).rescored(self.name, confidences)
