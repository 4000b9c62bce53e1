"""The simplest matchers, against which ontolink's figures are read. Both compare labels within a family of kinds."""

from collections import defaultdict

import numpy as np

from ontolink import Alignment, Correspondence, Graph, stages
from ontolink.base.text import normalise
from ontolink.data.graph import Family
from ontolink.search.sparse import TermSpace, nearest_both_ways, trigram_terms

MIN_COSINE = 0.5
CANDIDATES = 5


def equal_labels(source: Graph, target: Graph) -> Alignment:
    """Pair all entities whose labels are equal apart from case, accents and punctuation."""
    bearers = defaultdict(list)
    for entity in target:
        bearers[entity.kind.family, normalise(entity.label)].append(entity.iri)
    return Alignment(
        Correspondence(entity.iri, other)
        for entity in source
        if normalise(entity.label)
        for other in bearers[entity.kind.family, normalise(entity.label)]
        if other != entity.iri or ":" not in other
    )


def trigram_tf_idf(source: Graph, target: Graph) -> Alignment:
    """Take the best one-to-one set of the pairs whose labels' trigram cosine is at least 0.5."""
    graphs = source, target
    left, right = TermSpace(*(trigram_terms([normalise(entity.label) for entity in graph]) for graph in graphs)).members
    found = Alignment()
    for family in Family:
        lefts, rights = (np.flatnonzero(graph.families == family) for graph in graphs)
        sources, targets, cosines = nearest_both_ways(left, lefts, right, rights, CANDIDATES)
        pairs = Alignment.from_columns(source.iris[sources], target.iris[targets], cosines)
        found = found.extended(pairs.select((cosines >= MIN_COSINE) & (pairs.sources != pairs.targets)))
    return stages.MaxWeightExtractor()(source, target, found)
