"""The stage that proposes pairs whose names mean the same but share no spelling."""

import numpy as np

from ontolink.base.arrays import Floats, Ints, number_distinct
from ontolink.base.progress import progress_bar
from ontolink.base.text import estimate_tokens, readable
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.certain import (
    MAX_DOUBTFUL,
)
from ontolink.matching.features.likeness import (
    MEANING,
    ROUGH_SCORE,
    certain_anchors,
    evidence_column,
    with_likely_anchors,
)
from ontolink.matching.model_choice import ModelChoice, chosen
from ontolink.matching.stages.base import DoubtfulPairStage
from ontolink.matching.stages.neighbour_matcher import NeighbourMatcher
from ontolink.matching.stages.recall import propose, unsettled
from ontolink.service.client import Models

_BATCH_TEXTS = 2048
_MIN_COSINE = 0.4


class MeaningMatcher(DoubtfulPairStage):
    """Encodes the labels of the unsettled entities, adds their nearest neighbours, and records every pair's cosine.

    Within one language this is worth its time only on small graphs, so it does nothing if the labels exceed
    `max_tokens`. With `multilingual`, it then encodes as many as fit, those without a likely partner first.
    """

    def __init__(
        self,
        server: Models,
        model: ModelChoice | str | None = None,
        *,
        top_k: int = 3,
        max_tokens: int | None = None,
    ) -> None:
        self.server = server
        self.model = model
        self.top_k = top_k
        self.max_tokens = max_tokens

    def on_doubtful(self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> Alignment:
        model = chosen(self.model, source, target)
        if not model.is_english:
            doubtful = NeighbourMatcher().on_doubtful(source, target, doubtful, certain)
        lefts, rights = self._affordable(source, target, doubtful, certain, model)
        if not len(lefts) or not len(rights):
            return doubtful
        left, right = self._embed(source, lefts, model), self._embed(target, rights, model)
        families = source.families[lefts], target.families[rights]
        forward = self._nearest(left, families[0], right, families[1])
        backward = self._nearest(right, families[1], left, families[0])
        scores = np.minimum(np.append(forward[2], backward[2]), MAX_DOUBTFUL)
        found = lefts[np.append(forward[0], backward[1])], rights[np.append(forward[1], backward[0])]
        result = doubtful.union(propose(source, target, *found, scores))

        sources, targets = source.rows(result.sources), target.rows(result.targets)
        encoded = np.isin(sources, lefts) & np.isin(targets, rights)
        cosines = np.full(len(result), np.nan)
        rows = np.searchsorted(lefts, sources[encoded]), np.searchsorted(rights, targets[encoded])
        cosines[encoded] = np.einsum("ij,ij->i", left[rows[0]], right[rows[1]]).round(4)
        return result.with_evidence({MEANING: cosines})

    def _affordable(
        self, source: Graph, target: Graph, doubtful: Alignment, certain: Alignment, model: ModelChoice
    ) -> list[Ints]:
        max_tokens = self.max_tokens or (12_000 if model.is_english else 120_000)
        sides = [
            rows[graph.name_table.counts[rows] > 0]
            for graph, rows in zip((source, target), unsettled(source, target, certain), strict=True)
        ]
        if sum(map(len, sides)) > max_tokens and model.is_english:
            return [rows[:0] for rows in sides]
        costs = [
            np.array([estimate_tokens(graph.entities[row].label) for row in rows.tolist()])
            for graph, rows in zip((source, target), sides, strict=True)
        ]
        if sum(cost.sum() for cost in costs) <= max_tokens:
            return sides
        if model.is_english:
            return [rows[:0] for rows in sides]
        pairs = source.rows(doubtful.sources), target.rows(doubtful.targets)
        scores = np.nan_to_num(evidence_column(doubtful, ROUGH_SCORE))
        anchors = with_likely_anchors(certain_anchors(source, target, certain), *pairs, scores)
        picked = []
        for rows, cost, anchored in zip(sides, costs, anchors, strict=True):
            free = ~np.isin(rows, anchored)
            picked.append(rows[free][np.cumsum(cost[free]) <= max_tokens / 2])
        return picked

    def _embed(self, graph: Graph, rows: Ints, model: ModelChoice) -> Floats:
        texts, numbers = number_distinct(readable(graph.entities[row].label) for row in rows.tolist())
        vectors = []
        with progress_bar("Encoding", len(texts), " names") as bar:
            for start in range(0, len(texts), _BATCH_TEXTS):
                reply = model.embed(self.server, texts[start : start + _BATCH_TEXTS])
                vectors.append(np.frombuffer(reply.vectors, "<f4").reshape(-1, reply.width))
                bar.update(len(vectors[-1]))
        return np.concatenate(vectors)[numbers]

    def _nearest(
        self, queries: Floats, query_families: Ints, items: Floats, item_families: Ints
    ) -> tuple[Ints, Ints, Floats]:
        """Compare directly: the token budget bounds both sides."""
        found, k = [], min(self.top_k, len(items))
        for start in range(0, len(queries), _BATCH_TEXTS):
            part = slice(start, start + _BATCH_TEXTS)
            cosines = queries[part] @ items.T * (query_families[part, None] == item_families)
            columns = np.argpartition(-cosines, k - 1, axis=1)[:, :k].ravel()
            rows = np.repeat(np.arange(len(cosines)), k)
            kept = cosines[rows, columns] >= _MIN_COSINE
            found.append((start + rows[kept], columns[kept], cosines[rows, columns][kept]))
        rows, columns, scores = map(np.concatenate, zip(*found, strict=True))
        return rows, columns, scores
