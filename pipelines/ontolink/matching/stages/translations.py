"""`MeaningMatcher`'s work where the names are not all English: a multilingual encoder reads the labels."""

import numpy as np

from ontolink.base.arrays import Floats, Ints, ints, number_distinct
from ontolink.base.progress import progress_bar
from ontolink.base.text import estimate_tokens, readable
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Family, Graph
from ontolink.matching.features.certain import MAX_DOUBTFUL
from ontolink.matching.features.likeness import (
    MEANING,
    ROUGH_SCORE,
    certain_anchors,
    evidence_column,
    with_likely_anchors,
)
from ontolink.matching.model_choice import ModelChoice
from ontolink.matching.stages.neighbour_matcher import NeighbourMatcher
from ontolink.matching.stages.recall import propose, unsettled
from ontolink.search import dense
from ontolink.service.client import Models

MAX_TOKENS = 120_000
"""The encoder reads about this much in half a minute. Beyond it, entities without a likely partner come first."""
_BATCH_TEXTS = 2048
_MIN_COSINE = 0.4


def with_translations(
    server: Models,
    model: ModelChoice,
    source: Graph,
    target: Graph,
    doubtful: Alignment,
    certain: Alignment,
    top_k: int,
    one_to_one: bool,
) -> Alignment:
    """Add each unsettled entity's nearest partners, and record the cosine of every pair whose labels were read."""
    # A first walk over the neighbours settles many entities before the encoder is paid for.
    doubtful = NeighbourMatcher(one_to_one=one_to_one).on_doubtful(source, target, doubtful, certain)
    lefts, rights = _affordable(source, target, doubtful, certain)
    if not len(lefts) or not len(rights):
        return doubtful
    left, right = _embed(server, model, source, lefts), _embed(server, model, target, rights)
    found = []
    for family in Family:
        ones, others = (
            np.flatnonzero(source.families[lefts] == family),
            np.flatnonzero(target.families[rights] == family),
        )
        rows, columns, cosines = dense.nearest(left[ones], right[others], top_k)
        found.append((lefts[ones[rows]], rights[others[columns]], cosines))
        columns, rows, cosines = dense.nearest(right[others], left[ones], top_k)
        found.append((lefts[ones[rows]], rights[others[columns]], cosines))
    sources, targets, cosines = map(np.concatenate, zip(*found, strict=True))
    near = cosines >= _MIN_COSINE
    result = doubtful.union(propose(source, target, sources[near], targets[near], cosines[near].clip(0, MAX_DOUBTFUL)))
    sources, targets = source.rows(result.sources), target.rows(result.targets)
    is_read, recorded = np.isin(sources, lefts) & np.isin(targets, rights), np.full(len(result), np.nan)
    places = np.searchsorted(lefts, sources[is_read]), np.searchsorted(rights, targets[is_read])
    recorded[is_read] = dense.row_cosines(left, places[0], right, places[1]).round(4)
    return result.with_evidence({MEANING: recorded})


def _affordable(source: Graph, target: Graph, doubtful: Alignment, certain: Alignment) -> list[Ints]:
    """Return the entities of each graph whose labels are to be read."""
    graphs, free = (source, target), unsettled(source, target, certain)
    sides = [
        rows[(graph.name_table.counts[rows] > 0) & np.isin(graph.families[rows], np.unique(other.families))]
        for graph, other, rows in zip(graphs, graphs[::-1], free, strict=True)
    ]
    costs = [
        ints(estimate_tokens(graph.entities[row].label) for row in rows.tolist())
        for graph, rows in zip(graphs, sides, strict=True)
    ]
    if sum(cost.sum() for cost in costs) <= MAX_TOKENS:
        return sides
    pairs = source.rows(doubtful.sources), target.rows(doubtful.targets)
    scores = np.nan_to_num(evidence_column(doubtful, ROUGH_SCORE))
    anchors = with_likely_anchors(certain_anchors(source, target, certain), *pairs, scores)
    picked = []
    for rows, cost, anchored in zip(sides, costs, anchors, strict=True):
        is_open = ~np.isin(rows, anchored)
        picked.append(rows[is_open][np.cumsum(cost[is_open]) <= MAX_TOKENS / 2])
    return picked


def _embed(server: Models, model: ModelChoice, graph: Graph, rows: Ints) -> Floats:
    texts, numbers = number_distinct(readable(graph.entities[row].label) for row in rows.tolist())
    vectors = []
    with progress_bar("Encoding", len(texts), " names") as bar:
        for start in range(0, len(texts), _BATCH_TEXTS):
            reply = model.embed(server, texts[start : start + _BATCH_TEXTS])
            vectors.append(np.frombuffer(reply.vectors, "<f4").reshape(-1, reply.width))
            bar.update(len(vectors[-1]))
    return dense.on_grid(np.concatenate(vectors))[numbers]
