"""Evidence from the name model: how near two entities' names are in meaning, and what they are to each other."""

from concurrent.futures import Future, ThreadPoolExecutor
from weakref import WeakKeyDictionary

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, distinct, ranks_within
from ontolink.base.matrices import first_cells, sparse
from ontolink.data.graph import Graph, Scope
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.search import dense
from ontolink.service.name_model import NameModel

# What a cosine loses for a label, an exact synonym, a related one, and a broader or narrower one.
_RANK_PENALTIES = np.array([0, 0.02, 0.04, 0.15], np.float32)
_LEAST_PROBABILITY = 1e-4
# Half precision gives the same cosines in half the memory, but NumPy is slow to convert it.
_NAMES_IN_SINGLE_PRECISION = 150_000
_RANKS_READ = 5
_ALWAYS_READ = 0.88
_PARENTS_READ = 8
# How much grandparents and their parents count beside the parents, and all of them beside the label itself.
_ANCESTOR_WEIGHTS = (0.7, 0.5)
_CONTEXT_WEIGHT = 0.5
_PAIRS_AT_ONCE = 100_000


class Meanings:
    """Asks the name model about graphs, and keeps each graph's vectors for as long as the graph lives."""

    def __init__(self, model: NameModel) -> None:
        self.model = model
        self._vectors: WeakKeyDictionary[Graph, Future[Floats]] = WeakKeyDictionary()
        self._asking = ThreadPoolExecutor(1)

    def ask_ahead(self, graph: Graph) -> None:
        """Have the server work out a graph's vectors while this process does something else."""
        if graph not in self._vectors:
            keys = graph.name_table.keys
            precision = np.float16 if len(keys) > _NAMES_IN_SINGLE_PRECISION else np.float32
            self._vectors[graph] = self._asking.submit(self.model.vectors, keys, normalised=True, dtype=precision)

    def vectors(self, graph: Graph) -> Floats:
        """Return one row for each row of a graph's name table."""
        self.ask_ahead(graph)
        return self._vectors[graph].result()

    def cosines(self, names: NamePairs) -> Floats:
        """Return the cosine of each pair of names."""
        left, right = map(self.vectors, names.graphs)
        penalties = _RANK_PENALTIES[names.ranks[0]] + _RANK_PENALTIES[names.ranks[1]]
        return dense.row_cosines(left, names.left, right, names.right) - penalties


def log_odds(probabilities: Floats) -> Floats:
    """Turn probabilities into log-odds, within the range in which the head's are meaningful."""
    bounded = probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.asarray(np.log(bounded / (1 - bounded)))


def meaning_evidence(meanings: Meanings, names: NamePairs, sources: Ints, targets: Ints) -> dict[str, Floats]:
    """Compare all names by their vectors. The head reads the nearest two of each pair, and the two spelt most alike."""
    cosines = meanings.cosines(names)
    nearest = names.best_positions(cosines + 2)
    # That an acronym or a broader name is the same says little of the entities, so the head reads their other names.
    is_telling = np.maximum(*names.ranks) < Scope.BROAD
    read = distinct(
        np.append(names.best_positions((cosines + 2) * is_telling), names.closest[is_telling[names.closest]])
    )
    read = read[_has_a_chance(names, cosines, sources, targets)[names.owners[read]]]
    lefts, rights = (
        list(map(graph.name_table.keys.__getitem__, rows[read].tolist()))
        for graph, rows in zip(names.graphs, (names.left, names.right), strict=True)
    )
    relations = meanings.model.relations(lefts, rights, normalised=True)
    same, hierarchical, different = np.zeros((3, len(cosines)), np.float32)
    same[read], hierarchical[read] = relations.same, relations.broader + relations.narrower
    different[read] = relations.different
    likeliest = names.best_positions(same)

    def by_pair(positions: Ints, values: Floats) -> Floats:
        column = np.zeros(names.size, np.float32)
        column[names.owners[positions]] = values[positions]
        return column

    return {
        "meaning.nearest": by_pair(nearest, cosines),
        "meaning.labels": by_pair(np.flatnonzero(names.is_preferred), cosines),
        "meaning.in_context": _gain_in_context(meanings, names.graphs, sources, targets),
        "head.same": log_odds(by_pair(likeliest, same)),
        "head.hierarchical": by_pair(likeliest, hierarchical),
        "head.contrast": by_pair(likeliest, different),
    }


def _has_a_chance(names: NamePairs, cosines: Floats, sources: Ints, targets: Ints) -> Bools:
    """Mark the pairs that are worth the head's time. The others count as different.

    Most candidates in a large task are the nearest partner of an entity that has none, and far down that one's list.
    """
    scores = np.maximum(names.best(cosines), names.best(names.likeness))
    worse_rank = np.maximum(*(ranks_within(rows, scores) for rows in (sources, targets)))
    return np.asarray((worse_rank < _RANKS_READ) | (scores >= _ALWAYS_READ))


def _gain_in_context(meanings: Meanings, graphs: tuple[Graph, Graph], sources: Ints, targets: Ints) -> Floats:
    """Return how much nearer two labels come if one is read with those above it: "cortex" under "kidney"."""
    gains = np.zeros((2, len(sources)), np.float32)
    named = np.flatnonzero((graphs[0].name_table.counts[sources] > 0) & (graphs[1].name_table.counts[targets] > 0))
    for gain, (graph, rows), (other, other_rows) in zip(
        gains, sides := list(zip(graphs, (sources, targets), strict=True)), sides[::-1], strict=True
    ):
        parents = first_cells((graph.hierarchy + graph.typing + graph.domains).tocsr(), _PARENTS_READ)
        to_labels = sparse(
            graph.name_table.counts > 0,
            np.arange(len(graph)),
            graph.name_table.starts,
            (len(graph), len(graph.name_table.keys) + 1),
        )
        placed = named[np.diff(parents.indptr)[rows[named]] > 0]
        for part in np.array_split(placed, 1 + len(placed) // _PAIRS_AT_ONCE):
            entities, inverse = np.unique(rows[part], return_inverse=True)
            level = above = parents[entities]
            for weight in _ANCESTOR_WEIGHTS:
                above = above + weight * (level := first_cells(level @ parents, _PARENTS_READ))
            above = (above @ to_labels).tocsr()
            used = distinct(above.indices.astype(np.int64))
            vectors = meanings.vectors(graph)
            own = vectors[graph.name_table.starts[entities]].astype(np.float32)
            context = dense.on_grid(above[:, used] @ vectors[used].astype(np.float32))
            shift = dense.on_grid(own + _CONTEXT_WEIGHT * context) - own
            gain[part] = dense.row_cosines(
                shift, inverse, meanings.vectors(other), other.name_table.starts[other_rows[part]]
            )
    return np.asarray(gains.max(axis=0))
