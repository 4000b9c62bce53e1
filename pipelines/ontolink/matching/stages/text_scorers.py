"""Scorers that send each pair's names to a model on the server."""

from abc import abstractmethod

import numpy as np

from ontolink.base.progress import progress_bar
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.stages.base import DoubtfulPairStage
from ontolink.service.client import Models
from ontolink.service.protocol import PairsRequest


class TextPairScorer(DoubtfulPairStage):
    """Gives each pair the model's score for the two names that are most alike. It drops nothing."""

    batch_size = 4096

    def __init__(self, server: Models, model: str | None = None) -> None:
        self.server = server
        self.model = model

    @abstractmethod
    def _score(self, request: PairsRequest) -> list[float]: ...

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        # A classifier is trained with the source's name first, so the graphs are not put in order.
        return self.in_order(source, target, alignment)

    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        names = NamePairs(source, source.rows(doubtful.sources), target, target.rows(doubtful.targets))
        pairs = names.texts()
        scores: list[float] = []
        with progress_bar("Scoring", len(pairs), " pairs") as bar:
            for start in range(0, len(pairs), self.batch_size):
                scores += self._score(PairsRequest(pairs[start : start + self.batch_size], self.model))
                bar.update(len(scores) - bar.n)
        confidences = np.zeros(len(doubtful))
        confidences[names.owners[names.closest]] = scores
        return doubtful.rescored(self.name, confidences)


class EncoderScorer(TextPairScorer):
    """Scores by the cosine of a sentence encoder, with no training. `model` is a Hugging Face name or a folder."""

    def _score(self, request: PairsRequest) -> list[float]:
        return self.server.similarity(request).scores


class ClassifierScorer(TextPairScorer):
    """Scores with a cross-encoder: the shipped ALBERT, a folder from `train classifier`, or a Hugging Face model."""

    batch_size = 256

    def _score(self, request: PairsRequest) -> list[float]:
        return self.server.classify(request).scores
