"""Evidence from the name model: how near two entities' names are in meaning, and what they are to each other."""

from concurrent.futures import Future, ThreadPoolExecutor
from weakref import WeakKeyDictionary

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, distinct, number_distinct, pair_keys, ranks_within
from ontolink.base.text import FUNCTION_WORDS, stem
from ontolink.base.word_table import shared_words
from ontolink.data.graph import Family, Graph, Scope
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.features.term_vectors import name_words
from ontolink.search import dense
from ontolink.service.name_model import NameModel

# What a cosine loses for a label, an exact synonym, a related one, and a broader or narrower one.
_RANK_PENALTIES = np.array([0, 0.02, 0.04, 0.15], np.float32)
_LEAST_PROBABILITY = 1e-4
# Half precision gives the same cosines in half the memory, but NumPy is slow to convert it.
_NAMES_IN_SINGLE_PRECISION = 150_000
# The names of instances are mostly in no vocabulary, so the head seldom overturns their order.
_RANKS_READ, _INSTANCE_RANKS_READ = 5, 2
_ALWAYS_READ = 0.88
_POSSIBLE = 0.002
_UNLIKELY_LOG_ODDS = -4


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


class NameMeanings:
    """What the name model says of some pairs' names. All are compared by their vectors, and the head reads a few."""

    def __init__(self, meanings: Meanings, names: NamePairs, sources: Ints, targets: Ints) -> None:
        self._model, self._names = meanings.model, names
        self._is_instance = names.graphs[0].families[sources] == Family.INSTANCE
        self._cosines = cosines = meanings.cosines(names)
        self.nearest = self._by_pair(names.best_positions(cosines + 2), cosines)
        """The cosine of each pair's nearest two names."""
        scores = np.maximum(names.best(cosines), names.best(names.likeness))
        worse_rank = np.maximum(*(ranks_within(rows, scores) for rows in (sources, targets)))
        self.has_a_chance: Bools = (worse_rank < np.where(self._is_instance, _INSTANCE_RANKS_READ, _RANKS_READ)) | (
            scores >= _ALWAYS_READ
        )
        """The pairs that are worth the head's time. The others count as different.

        In a large task, most are the nearest partner of an entity that has none, and far down that one's list.
        """

    def _by_pair(self, positions: Ints, values: Floats) -> Floats:
        column = np.zeros(self._names.size, np.float32)
        column[self._names.owners[positions]] = values[positions]
        return column

    def evidence(self) -> dict[str, Floats]:
        """Have the head read the nearest two names of each pair, and the two that are spelt most alike."""
        names, cosines = self._names, self._cosines
        # That an acronym or a broader name is the same says little of the entities, so it reads their other names.
        is_telling = np.maximum(*names.ranks) < Scope.BROAD
        read = distinct(
            np.append(names.best_positions((cosines + 2) * is_telling), names.closest[is_telling[names.closest]])
        )
        read = read[self.has_a_chance[names.owners[read]]]
        relations = self._model.relations(*names.keys(read), normalised=True)
        same, hierarchical, different = np.zeros((3, len(cosines)), np.float32)
        same[read], hierarchical[read] = relations.same, relations.broader + relations.narrower
        different[read] = relations.different
        likeliest = names.best_positions(same)
        is_possible = (same[likeliest] >= _POSSIBLE) & ~self._is_instance[names.owners[likeliest]]
        return {
            "meaning.nearest": self.nearest,
            "meaning.labels": self._by_pair(np.flatnonzero(names.is_preferred), cosines),
            "head.same": log_odds(self._by_pair(likeliest, same)),
            "head.hierarchical": self._by_pair(likeliest, hierarchical),
            "head.contrast": self._by_pair(likeliest, different),
            **self._swapped_words(likeliest[is_possible]),
        }

    def _swapped_words(self, positions: Ints) -> dict[str, Floats]:
        """Compare only the words in which two names differ. Among many shared words, one swap is easily overlooked."""
        names = self._names
        whole = names.words(name_words(*names.graphs), positions)
        sides = [side.only(~side.marked(FUNCTION_WORDS.__contains__)) for side in whole]
        is_shared = shared_words(*(side.rewritten(stem) for side in sides))
        left, right = (side.only(~shared) for side, shared in zip(sides, is_shared, strict=True))
        swaps = np.flatnonzero((left.counts > 0) & (right.counts > 0))
        cosines, same = np.zeros((2, names.size), np.float32)
        if len(swaps):
            texts, numbers = number_distinct([*left.texts(swaps).joined(), *right.texts(swaps).joined()])
            keys, inverse = np.unique(pair_keys(*numbers.reshape(2, -1)), return_inverse=True)
            lefts, rights, pairs = keys >> 32, keys & 0xFFFFFFFF, names.owners[positions[swaps]]
            vectors = self._model.vectors(texts, normalised=True, dtype=np.float16)
            cosines[pairs] = dense.row_cosines(vectors, lefts, vectors, rights)[inverse]
            verdicts = self._model.relations(
                [texts[row] for row in lefts], [texts[row] for row in rights], normalised=True
            )
            same[pairs] = (log_odds(verdicts.same) - _UNLIKELY_LOG_ODDS).clip(0)[inverse]
        return {"meaning.swapped_words": cosines, "head.swapped_words": same}
