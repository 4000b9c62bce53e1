"""Limits matching or linking to part of a graph."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ontolink.base.arrays import Bools
from ontolink.base.errors import InputError
from ontolink.data.graph import Graph, Kind
from ontolink.data.vocabulary import obo_iri


@dataclass(frozen=True)
class Selection:
    """The part of a graph to work on, for `only=`: `Selection(kinds=(Kind.CLASS,), branches=("heart",))`.

    An empty field sets no limit.
    """

    kinds: tuple[Kind, ...] = ()
    prefixes: tuple[str, ...] = ()
    """Beginnings of IRIs."""
    branches: tuple[str, ...] = ()
    """Terms, as IRIs, OBO CURIEs or labels. Each stands for itself and everything under it."""
    instance_types: tuple[str, ...] = ()
    """IRIs of classes. An instance is wanted only if it belongs to one of them."""
    excluded_instance_types: tuple[str, ...] = ()
    """IRIs of classes whose instances are not wanted."""

    def narrow(self, *graphs: Graph) -> list[Graph]:
        """Cut the graphs down to the prefixes and branches. Each limits the graphs that have it, and one must."""
        with_prefix = [
            {p: [row for row, e in enumerate(graph) if e.iri.startswith(p)] for p in self.prefixes} for graph in graphs
        ]
        roots = [{term: _find(graph, term) for term in self.branches} for graph in graphs]
        names = " or ".join(graph.name for graph in graphs)
        for what, found in (("no IRI begins with", with_prefix), ("there is no term", roots)):
            if missing := [key for key in found[0] if not any(side[key] for side in found)]:
                raise InputError(f"{names}: {what} {missing[0]!r}")
        narrowed = []
        for graph, prefixed, rooted in zip(graphs, with_prefix, roots, strict=True):
            wanted = np.ones(len(graph), bool)
            if rows := [row for listed in prefixed.values() for row in listed]:
                wanted &= np.isin(np.arange(len(graph)), rows)
            if rows := [row for listed in rooted.values() for row in listed]:
                wanted &= _under(graph, rows)
            narrowed.append(graph if wanted.all() else graph.only(wanted))
        return narrowed

    def has_wanted_kind(self, graph: Graph) -> Bools:
        """Mark the entities of the wanted kinds and instance types. The others still serve as evidence."""
        wanted = np.ones(len(graph), bool)
        if self.kinds and graph.origin.states_kinds:
            wanted[:] = [entity.kind in self.kinds for entity in graph]
        is_instance = (graph.families == Kind.INSTANCE.family) & graph.origin.states_kinds
        for types, is_wanted in ((self.instance_types, True), (self.excluded_instance_types, False)):
            if types:
                wanted &= ~is_instance | (_under(graph, graph.rows(iri for iri in types if iri in graph)) == is_wanted)
        return wanted


def _find(graph: Graph, term: str) -> list[int]:
    for iri in (term, obo_iri(term)):
        if iri in graph:
            return [graph.row_of[iri]]
    return [row for row, entity in enumerate(graph) if entity.label.casefold() == term.casefold()]


def _under(graph: Graph, roots: Iterable[int]) -> Bools:
    """Mark the roots, their descendants, and the instances of all these."""
    below = (graph.hierarchy + graph.typing).T.tocsr()
    reached, pending = np.zeros(len(graph), bool), list(roots)
    while pending:
        if not reached[row := pending.pop()]:
            reached[row] = True
            pending += below.indices[below.indptr[row] : below.indptr[row + 1]].tolist()
    return reached
