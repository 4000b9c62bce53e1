"""Evidence from the meaning of what surrounds two labels: the labels above and below them, and their definitions."""

from functools import cached_property

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, distinct
from ontolink.base.matrices import Matrix, first_cells
from ontolink.data.graph import Family, Graph
from ontolink.matching.features.meaning import Meanings
from ontolink.search.dense import on_grid, row_cosines

_RELATIVES_READ = 8
_CHILDREN_READ = 50
_DEFINITION_CHARACTERS = 150
# How much grandparents and their parents count beside the parents, and all of them beside the label itself.
_ANCESTOR_WEIGHTS = (0.7, 0.5)
_CONTEXT_WEIGHT = 0.5
_PAIRS_AT_ONCE = 30_000
# A relative that is this much further from a label than the partner is, is no rival of it.
_CLEAR_LEAD = 0.3
# Until a task's own likely pairs show how alike their parents are, so many imagined ones have this cosine.
_IMAGINED_PAIRS, _USUAL_PARENTS = 5, 0.5
_NEUTRAL = {
    "meaning.in_context": 0.0,
    "meaning.lead_over_parents": _CLEAR_LEAD,
    "meaning.lead_over_children": _CLEAR_LEAD,
    # A definition fits the right partner's label a little worse than its own.
    "meaning.definition_fit": -0.1,
    "meaning.parents": np.nan,
}
SURROUNDING_FEATURES = tuple(_NEUTRAL)


class _Surroundings:
    """The vectors around some entities of one graph. Where there is nothing to read, a vector is all zeros."""

    def __init__(self, meanings: Meanings, graph: Graph, edges: tuple[Matrix, Matrix], rows: Ints) -> None:
        self._meanings, self._graph = meanings, graph
        self._upward, self._downward = edges
        self._entities, self.places = np.unique(rows, return_inverse=True)
        self.labels = meanings.vectors(graph)[graph.name_table.starts[self._entities]].astype(np.float32)

    def _mean_label(self, edges: Matrix) -> Floats:
        table = self._graph.name_table
        used = distinct(edges.indices.astype(np.int64))
        used = used[table.counts[used] > 0]
        return on_grid(edges[:, used] @ self._meanings.vectors(self._graph)[table.starts[used]].astype(np.float32))

    @cached_property
    def parents(self) -> Floats:
        return self._mean_label(self._upward[self._entities])

    def children(self) -> Floats:
        return self._mean_label(first_cells(self._downward[self._entities], _CHILDREN_READ))

    def in_context(self) -> Floats:
        level = above = self._upward[self._entities]
        for weight in _ANCESTOR_WEIGHTS:
            above = above + weight * (level := first_cells(level @ self._upward, _RELATIVES_READ))
        return on_grid(self.labels + _CONTEXT_WEIGHT * self._mean_label(above.tocsr()))

    def definitions(self) -> Floats:
        entities = map(self._graph.entities.__getitem__, self._entities.tolist())
        texts = {
            place: f"{entity.label} {entity.definitions[0][:_DEFINITION_CHARACTERS]}"
            for place, entity in enumerate(entities)
            if entity.definitions
        }
        vectors = np.zeros_like(self.labels)
        if texts:
            vectors[list(texts)] = self._meanings.model.vectors(list(texts.values()))
        return np.asarray(vectors)

    def cosines(self, vectors: Floats, other: "_Surroundings", others: Floats) -> Floats:
        """Compare each pair's vector on this side with one on the other. NaN stands for nothing to compare."""
        is_read = np.asarray(vectors.any(axis=1))[self.places] & np.asarray(others.any(axis=1))[other.places]
        found = np.full(len(self.places), np.nan, np.float32)
        found[is_read] = row_cosines(vectors, self.places[is_read], others, other.places[is_read])
        return found

    def to_own_label(self, vectors: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", vectors, self.labels)[self.places])


def surrounding_evidence(
    meanings: Meanings, graphs: tuple[Graph, Graph], sources: Ints, targets: Ints, wanted: Bools, is_likely: Bools
) -> dict[str, Floats]:
    """Describe the `wanted` pairs of classes and properties. The likely ones show what is usual among matches."""
    columns = {name: np.full(len(sources), value, np.float32) for name, value in _NEUTRAL.items()}
    is_named = (graphs[0].name_table.counts[sources] > 0) & (graphs[1].name_table.counts[targets] > 0)
    pairs = np.flatnonzero(wanted & is_named & (graphs[0].families[sources] != Family.INSTANCE))
    pairs = pairs[np.argsort(sources[pairs], kind="stable")]
    edges = [_up_and_down(graph) for graph in graphs]
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        part = pairs[start : start + _PAIRS_AT_ONCE]
        left = _Surroundings(meanings, graphs[0], edges[0], sources[part])
        right = _Surroundings(meanings, graphs[1], edges[1], targets[part])
        for name, values in _compare(left, right).items():
            columns[name][part] = np.where(np.isnan(values), _NEUTRAL[name], values)
    parents = columns["meaning.parents"]
    seen = parents[is_likely & ~np.isnan(parents)].astype(np.float64)
    usual = (seen.sum() + _IMAGINED_PAIRS * _USUAL_PARENTS) / (len(seen) + _IMAGINED_PAIRS)
    return columns | {"meaning.parents": np.nan_to_num(parents - usual).clip(max=0)}


def _up_and_down(graph: Graph) -> tuple[Matrix, Matrix]:
    return first_cells((graph.hierarchy + graph.domains).tocsr(), _RELATIVES_READ), graph.hierarchy.T.tocsr()


def _compare(left: _Surroundings, right: _Surroundings) -> dict[str, Floats]:
    labels, sides = left.cosines(left.labels, right, right.labels), ((left, right), (right, left))
    in_context = [own.cosines(own.in_context(), other, other.labels) for own, other in sides]
    to_children = [own.cosines(own.children(), other, other.labels) for own, other in sides]
    fits = [
        own.cosines(read := own.definitions(), other, other.labels) - own.to_own_label(read) for own, other in sides
    ]
    to_parents = np.maximum(left.to_own_label(left.parents), right.to_own_label(right.parents))
    return {
        # How much nearer two labels come if one is read with those above it: "cortex" under "kidney".
        "meaning.in_context": np.maximum(*in_context) - labels,
        # A label that is as near to its own parent as to the other label may only be that one's sibling.
        "meaning.lead_over_parents": (labels - to_parents).clip(max=_CLEAR_LEAD),
        # A label that fits the other's children better than the other itself names something narrower.
        "meaning.lead_over_children": (labels - np.fmax(*to_children)).clip(max=_CLEAR_LEAD),
        "meaning.definition_fit": np.fmax(*fits),
        "meaning.parents": left.cosines(left.parents, right, right.parents),
    }
