"""The stage that proposes candidate pairs."""

import numpy as np
from scipy.sparse import hstack

from ontolink.base.arrays import Bools, Floats, Ints, best_per_pair, top_both_ways
from ontolink.base.errors import InputError
from ontolink.base.machine import in_background
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Family, Graph
from ontolink.matching.features.certain import (
    CERTAIN,
    MAX_DOUBTFUL,
)
from ontolink.matching.features.equal_names import equal_names
from ontolink.matching.features.shared_terms import shared_iris, shared_terms
from ontolink.matching.features.term_vectors import Sides, spelling_vectors, word_space
from ontolink.matching.stages.base import SymmetricStage
from ontolink.search.sparse import nearest_both_ways

_WORD_SHARE = 0.2


def matchable(source: Graph, target: Graph) -> tuple[Bools, Bools]:
    """Mark the entities of each graph that need a partner: all but those whose IRI the other graph has too."""
    sources, targets, shared = np.ones(len(source), bool), np.ones(len(target), bool), shared_iris(source, target)
    sources[source.rows(shared)] = targets[target.rows(shared)] = False
    return sources, targets


def unsettled(source: Graph, target: Graph, certain: Alignment) -> tuple[Ints, Ints]:
    """Return the matchable entities of each graph that are in no certain pair."""
    sources, targets = matchable(source, target)
    sources[source.rows(certain.sources)] = targets[target.rows(certain.targets)] = False
    return np.flatnonzero(sources), np.flatnonzero(targets)


def nearest_names(
    source: Graph, target: Graph, vectors: Sides, wanted: tuple[Bools, Bools], k: int, one_to_one: bool = False
) -> tuple[Ints, Ints, Floats]:
    """Pair the names of the wanted entities with their k nearest of a compatible kind, as rows of the name tables."""
    found = []
    for family in Family:
        lefts, rights = (
            np.flatnonzero((marked & (graph.families == family))[graph.name_table.owners])
            for graph, marked in zip((source, target), wanted, strict=True)
        )
        found.append(nearest_both_ways(vectors[0], lefts, vectors[1], rights, k, one_to_one=one_to_one))
    lefts, rights, scores = map(np.concatenate, zip(*found, strict=True))
    return lefts, rights, scores


def propose(source: Graph, target: Graph, sources: Ints, targets: Ints, scores: Floats) -> Alignment:
    """Turn scored entity rows into an alignment, without the pairs that can never be matched."""
    sources, targets, scores = best_per_pair(sources, targets, scores)
    free_sources, free_targets = matchable(source, target)
    allowed = free_sources[sources] & free_targets[targets] & (source.families[sources] == target.families[targets])
    return Alignment.from_columns(source.iris[sources[allowed]], target.iris[targets[allowed]], scores[allowed])


def identities(source: Graph, target: Graph) -> Alignment:
    """Pair the terms that two versions of one ontology have in common."""
    own = np.array(shared_terms(source, target).own, dtype=object)
    return Alignment.from_columns(own, own, np.full(len(own), CERTAIN))


class RecallMatcher(SymmetricStage):
    """Adds each entity's `top_k` most similar partners, in both directions, by the trigrams and words of all names.

    A pair gets confidence 1 only for an unambiguous equality of names; any other gets its similarity, at most 0.99.
    Without `keep_rivals`, the entities of such a pair are left out of the search.
    """

    def __init__(self, top_k: int = 5, min_similarity: float = 0.2, keep_rivals: bool = True) -> None:
        if top_k < 1:
            raise InputError(f"top_k must be at least 1, not {top_k}")
        self.top_k = top_k
        self.min_similarity = min_similarity
        self.keep_rivals = keep_rivals

    def in_order(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        equal_sources, equal_targets, is_certain = equal_names(source, target)
        wanted = matchable(source, target)
        if not self.keep_rivals:
            is_settled = is_certain & wanted[0][equal_sources] & wanted[1][equal_targets]
            wanted[0][equal_sources[is_settled]] = wanted[1][equal_targets[is_settled]] = False
        sources, targets, similarities = self._similar_names(source, target, wanted)
        found = propose(
            source,
            target,
            np.concatenate([equal_sources, sources]),
            np.concatenate([equal_targets, targets]),
            np.concatenate([np.where(is_certain, CERTAIN, MAX_DOUBTFUL), np.minimum(similarities, MAX_DOUBTFUL)]),
        ).union(identities(source, target))
        return alignment.union(found.rescored(self.name, found.confidences))

    def _similar_names(self, source: Graph, target: Graph, wanted: tuple[Bools, Bools]) -> tuple[Ints, Ints, Floats]:
        # Among a million names every trigram is common, and only whole words are rare enough to search by.
        spelt, worded = in_background(lambda: spelling_vectors(source, target)), word_space(source, target).members
        left, right = (
            hstack([spelling * (1 - _WORD_SHARE) ** 0.5, wording * _WORD_SHARE**0.5], "csr")
            for spelling, wording in zip(spelt.result(), worded, strict=True)
        )
        lefts, rights, scores = nearest_names(source, target, (left, right), wanted, self.top_k, not self.keep_rivals)
        sources, targets, scores = best_per_pair(
            source.name_table.owners[lefts], target.name_table.owners[rights], scores
        )
        kept = top_both_ways(sources, targets, scores, self.top_k) & (scores >= self.min_similarity)
        return sources[kept], targets[kept], scores[kept]
