"""Entities that have the same IRI in both graphs."""

import re
from collections import Counter
from typing import NamedTuple

from ontolink.base.text import split_iri
from ontolink.data.graph import Graph

_OBO_STYLE_PREFIX = re.compile(r"[A-Za-z]+_(?=\d+$)")


class SharedTerms(NamedTuple):
    """`borrowed` terms come from another vocabulary; `own` ones from an ontology of which both graphs are versions."""

    borrowed: list[str]
    own: list[str]


def shared_iris(source: Graph, target: Graph) -> list[str]:
    """List the IRIs and CURIEs of both graphs. A bare id such as 17 means something else in each term list."""
    return sorted(iri for iri in source.row_of.keys() & target.row_of.keys() if ":" in iri)


def shared_terms(source: Graph, target: Graph) -> SharedTerms:
    """Sort the shared IRIs by whose they are."""
    shared = shared_iris(source, target)
    if not shared or source.iri != target.iri or (home := _home_namespace(source)) != _home_namespace(target):
        return SharedTerms(shared, [])
    return SharedTerms(
        [iri for iri in shared if _namespace(iri) != home], [iri for iri in shared if _namespace(iri) == home]
    )


def _namespace(iri: str) -> str:
    namespace, local_name = split_iri(iri)
    prefix = _OBO_STYLE_PREFIX.match(local_name)
    return namespace + prefix[0] if prefix else namespace


def _home_namespace(graph: Graph) -> str | None:
    counts = Counter(map(_namespace, graph.row_of))
    return next((namespace for namespace, count in counts.items() if count > len(graph) * 2 / 3), None)
