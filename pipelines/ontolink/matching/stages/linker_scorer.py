"""The default scorer: the linker, with source entities as its mentions and the target graph as its knowledge base."""

import logging

import numpy as np

from ontolink.base.arrays import Ints, sigmoid
from ontolink.base.machine import in_turns
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.pairs_to_problem import MatchingProblems
from ontolink.matching.model_choice import ModelChoice, chosen
from ontolink.matching.stages.base import DoubtfulPairStage
from ontolink.service.client import Models
from ontolink.service.problem import Problem
from ontolink.service.protocol import Verdicts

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
        # The shipped checkpoints read no text.
        problems = MatchingProblems(
            source, target, doubtful, certain, model.meanings(self.server), with_texts=bool(model.folder)
        )
        confidences = np.zeros(len(doubtful))
        mentions = encoded = propagated = 0

        def score(rows: Ints) -> tuple[Ints, Problem, Ints, Verdicts]:
            problem, positions = problems.part(rows)
            return rows, problem, positions, model.score(self.server, problem)

        for rows, problem, positions, verdicts in in_turns(score, problems.parts()):
            confidences[rows] = np.array(verdicts.confidences)[positions]
            mentions += problem.mentions.decided.count(False)
            encoded += verdicts.encoded_mentions
            propagated += verdicts.propagated_mentions
        logger.debug(
            "Of %s entities with candidates, %s went through an encoder and %s through belief propagation",
            *(f"{count:,}" for count in (mentions, encoded, propagated)),
        )
        shown = {label: problems.features[name] for label, name in _SHOWN_EVIDENCE.items()}
        if model.is_english:
            shown["SameMeaning"] = sigmoid(problems.features["head.same"])
            shown["BroaderOrNarrower"] = problems.features["head.hierarchical"]
        rounded = ((label, column.astype(np.float64).round(3)) for label, column in shown.items() if column.any())
        explained = {label: np.where(column > 0, column, np.nan) for label, column in rounded}
        return doubtful.with_evidence(explained).rescored(self.name, confidences)
