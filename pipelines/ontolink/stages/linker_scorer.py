"""The default scorer: the linker, with source entities as its mentions and the target graph as its knowledge base."""

import logging

import numpy as np

from ontolink.alignment import Alignment
from ontolink.client import Models
from ontolink.evidence.problem import matching_problem
from ontolink.graph import Graph
from ontolink.protocol import ScoreRequest
from ontolink.stages.base import Stage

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
        problem, positions = matching_problem(source, target, alignment)
        verdicts = self.server.score(ScoreRequest(problem, "matching", self.model, multilingual=self.multilingual))
        logger.info(
            "Of %s entities with candidates, %s went through the encoder and %s through belief propagation",
            *(
                f"{count:,}"
                for count in (
                    problem.mentions.decided.count(False),
                    verdicts.encoded_mentions,
                    verdicts.propagated_mentions,
                )
            ),
        )
        names = problem.candidates.feature_names
        features = problem.candidates.feature_table()
        columns = {
            shown: features[positions, names.index(name)].astype(np.float64) for shown, name in _SHOWN_EVIDENCE.items()
        }
        explained = alignment.with_evidence(
            {shown: np.where(column > 0, column.round(3), np.nan) for shown, column in columns.items()}
        )
        return explained.rescored(self.name, np.array(verdicts.confidences)[positions])
