"""Evidence from the graphs' edges, given pairs of entities that are taken as matched: the anchors."""

from functools import cached_property

import numpy as np

from ontolink.base.arrays import Floats, Ints
from ontolink.base.matrices import Matrix, binary, first_cells, row_dots, row_sums, scale_rows, with_values
from ontolink.data.graph import Graph
from ontolink.search.sparse import nearest_both_ways

_MAX_ANCHORS_COMPARED = 500
_MAX_PARENTS_FOLLOWED = 30


class Anchored:
    """Two graphs, seen through their anchors. An entity's row in a view lists the anchors that it leads to."""

    def __init__(self, source: Graph, target: Graph, anchors: tuple[Ints, Ints]) -> None:
        self._graphs = source, target
        self._anchors = anchors
        degrees = [np.diff(graph.neighbours.indptr)[rows] for graph, rows in zip(self._graphs, anchors, strict=True)]
        # Sharing a hub says little.
        self._weights = (1 / np.log(2 + np.maximum(*degrees))).astype(np.float32)

    def _view(self, left_edges: Matrix, right_edges: Matrix) -> tuple[Matrix, Matrix]:
        # Both sides of a hub keep the anchors with the lowest numbers, so they are compared on the same sample.
        left, right = left_edges[:, self._anchors[0]], right_edges[:, self._anchors[1]]
        return first_cells(left, _MAX_ANCHORS_COMPARED), first_cells(right, _MAX_ANCHORS_COMPARED)

    @cached_property
    def _neighbourhoods(self) -> list[Matrix]:
        """Rows whose dot product is a cosine, damped so that one shared neighbour is not yet a perfect score."""
        views = []
        for view in self._view(*(graph.neighbours for graph in self._graphs)):
            weighted = with_values(view, self._weights[view.indices])
            views.append(scale_rows(with_values(view, np.sqrt(weighted.data)), (row_sums(weighted) + 0.5) ** -0.5))
        return views

    def support(self, sources: Ints, targets: Ints) -> Floats:
        """Return how far each pair's anchored neighbours agree, from 0 to 1."""
        return row_dots(self._neighbourhoods[0], sources, self._neighbourhoods[1], targets)

    def propose(self, sources: Ints, targets: Ints, k: int, one_to_one: bool) -> tuple[Ints, Ints, Floats]:
        """Return the k best supported partners of each of these sources among these targets, and the reverse."""
        left, right = self._neighbourhoods
        return nearest_both_ways(left, sources, right, targets, k, one_to_one=one_to_one)

    def evidence(self, sources: Ints, targets: Ints) -> dict[str, Floats]:
        """For each sort of edge, return the agreement of the anchored entities that it leads to."""
        columns = {"structure.support": self.support(sources, targets)}
        edges = [_edges_by_name(graph) for graph in self._graphs]
        for name in edges[0]:
            left, right = self._view(edges[0][name], edges[1][name])
            shared = row_dots(left, sources, right, targets)
            left_counts, right_counts = row_sums(left)[sources], row_sums(right)[targets]
            columns[name] = shared / np.sqrt((left_counts + 0.5) * (right_counts + 0.5))
            # Two ontologies often place one thing differently, so apart from types only agreement counts.
            if name == "types.types":
                columns[f"{name}_clash"] = np.log1p(np.minimum(np.minimum(left_counts, right_counts) - shared, 10))
        return columns


def _edges_by_name(graph: Graph) -> dict[str, Matrix]:
    def with_parents(edges: Matrix) -> Matrix:
        return binary((edges + edges @ first_cells(graph.hierarchy, _MAX_PARENTS_FOLLOWED)).tocsr())

    return {
        "structure.ancestors": with_parents(with_parents(graph.hierarchy)),
        "structure.children": graph.hierarchy.T.tocsr(),
        "structure.relations": binary((graph.relations + graph.relations.T).tocsr()),
        "ends.domains": with_parents(graph.domains),
        "ends.ranges": with_parents(graph.ranges),
        "types.types": with_parents(graph.typing),
        "instances.instances": graph.typing.T.tocsr(),
    }
