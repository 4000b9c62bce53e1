"""Entities that have the same IRI in both graphs."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ontolink.base.text import split_iri
from ontolink.data.graph import Graph
from ontolink.data.vocabulary import OBO

_OBO_STYLE_PREFIX = re.compile(r"[A-Za-z]+_(?=\d+$)")
_IRI_OR_CURIE = re.compile(r"[A-Za-z][\w.+-]*:\S")  # Not a name that stands in for an id, such as "Diabetes: type 2".
_DOMINANT_SHARE = 2 / 3


class SharedTerms(NamedTuple):
    """`borrowed` terms come from another vocabulary; `own` ones from an ontology of which both graphs are versions."""

    borrowed: list[str]
    own: list[str]


def shared_iris(source: Graph, target: Graph) -> list[str]:
    """List the IRIs and CURIEs of both graphs. A bare id such as 17 means something else in each term list."""
    return sorted(filter(_IRI_OR_CURIE.match, source.row_of.keys() & target.row_of.keys()))


def shared_terms(source: Graph, target: Graph) -> SharedTerms:
    """Sort the shared IRIs by whose they are."""
    shared = shared_iris(source, target)
    homes = _common_homes(source, target) if shared else set()
    if not homes:
        return SharedTerms(shared, [])
    return SharedTerms(
        [iri for iri in shared if _namespace(iri) not in homes], [iri for iri in shared if _namespace(iri) in homes]
    )


def _common_homes(source: Graph, target: Graph) -> set[str]:
    """Return the namespaces of the ontology of which both graphs are versions, if they are."""
    left, right = (Counter(map(_namespace, graph.row_of)) for graph in (source, target))
    named = _named_by(source.iri, left), _named_by(target.iri, right)
    if source.iri and target.iri:
        if source.iri == target.iri:
            return named[0] or set(left)
        return named[0] if named[0] == named[1] else set()
    # A table has no header. Two different ontologies would each have a namespace that the other lacks.
    homes = named[0] or _dominant(left), named[1] or _dominant(right)
    if left.keys() == right.keys():
        return named[0] or named[1] or set(left)
    return homes[0] & homes[1]


def _namespace(iri: str) -> str:
    namespace, local_name = split_iri(iri)
    prefix = _OBO_STYLE_PREFIX.match(local_name)
    return namespace + prefix[0] if prefix else namespace


def _named_by(ontology: str, namespaces: Iterable[str]) -> set[str]:
    """Return the namespaces that lie under an ontology's IRI. That of obo/envo.owl is obo/ENVO_."""
    if ontology.startswith(OBO):
        stem = OBO + re.split(r"[/.-]", ontology.removeprefix(OBO))[0]
    else:
        stem = re.sub(r"(?:\.(?:owl|rdf|ttl))?[/#]?$", "", ontology)
    under = re.compile(re.escape(stem) + r"(?:\.\w+)?[/#_:]", re.IGNORECASE)
    return set(filter(under.match, namespaces)) if ontology else set()


def _dominant(counts: Counter[str]) -> set[str]:
    return {namespace for namespace, count in counts.items() if count > counts.total() * _DOMINANT_SHARE}
