"""The stage that proposes candidate pairs."""

import numpy as np

from ontolink.alignment import Alignment
from ontolink.arrays import Bools, Floats, Ints, best_per_pair, top_both_ways
from ontolink.errors import InputError
from ontolink.graph import Family, Graph
from ontolink.index import SparseIndex, TermSpace, trigram_terms
from ontolink.shared_terms import shared_terms
from ontolink.stages.base import Stage
from ontolink.stages.equal_names import equal_names

CERTAIN = 1.0
MAX_DOUBTFUL = 0.99


def matchable(source: Graph, target: Graph) -> tuple[Bools, Bools]:
    """Mark the entities of each graph that need a partner: all but those whose IRI the other graph has too."""
    return (
        np.fromiter((iri not in target.row_of for iri in source.row_of), bool, len(source)),
        np.fromiter((iri not in source.row_of for iri in target.row_of), bool, len(target)),
    )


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


class RecallMatcher(Stage):
    """Adds each entity's `top_k` most similar partners, in both directions, by the character trigrams of all names.

    A pair gets confidence 1 only for an unambiguous equality of names; any other gets its similarity, at most 0.99.
    """

    def __init__(self, top_k: int = 5, min_similarity: float = 0.2) -> None:
        if top_k < 1:
            raise InputError(f"top_k must be at least 1, not {top_k}")
        self.top_k = top_k
        self.min_similarity = min_similarity

    def __call__(self, source: Graph, target: Graph, alignment: Alignment) -> Alignment:
        equal_sources, equal_targets, is_certain = equal_names(source, target)
        sources, targets, similarities = self._similar_names(source, target)
        found = propose(
            source,
            target,
            np.concatenate([equal_sources, sources]),
            np.concatenate([equal_targets, targets]),
            np.concatenate([np.where(is_certain, CERTAIN, MAX_DOUBTFUL), np.minimum(similarities, MAX_DOUBTFUL)]),
        ).union(identities(source, target))
        return alignment.union(found.rescored(self.name, found.confidences))

    def _similar_names(self, source: Graph, target: Graph) -> tuple[Ints, Ints, Floats]:
        left, right = source.name_table, target.name_table
        left_vectors, right_vectors = TermSpace(trigram_terms(left.keys), trigram_terms(right.keys)).members
        free_sources, free_targets = matchable(source, target)
        found = []
        for family in Family:
            lefts = np.flatnonzero((free_sources & (source.families == family))[left.owners])
            rights = np.flatnonzero((free_targets & (target.families == family))[right.owners])
            queries, items, scores = SparseIndex(right_vectors[rights]).nearest(left_vectors[lefts], self.top_k)
            found.append((left.owners[lefts[queries]], right.owners[rights[items]], scores))
            queries, items, scores = SparseIndex(left_vectors[lefts]).nearest(right_vectors[rights], self.top_k)
            found.append((left.owners[lefts[items]], right.owners[rights[queries]], scores))
        sources, targets, scores = best_per_pair(*map(np.concatenate, zip(*found, strict=True)))
        kept = top_both_ways(sources, targets, scores, self.top_k) & (scores >= self.min_similarity)
        return sources[kept], targets[kept], scores[kept]
