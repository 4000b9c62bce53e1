"""Finds the entity that an id names, however each is spelt: as an IRI, as a CURIE, or under another namespace."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from urllib.parse import unquote

from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.formats.alignments.curies import Prefixes, merged_prefixes

_SEPARATOR = re.compile(r"[\W_]")


def same_terms(wanted: Iterable[str], known: Collection[str], prefixes: Prefixes, side: str) -> dict[str, str]:
    """Map each wanted id to the known id of the same term, if there is one. An equal id comes first.

    `side` is the side of the alignment on which the wanted ids stand, "source" or "target".
    """
    distinct = set(wanted) - {""}
    found = {identifier: identifier for identifier in distinct if identifier in known}
    if missing := distinct - found.keys():
        # All spellings of a term end alike, and that is far quicker to compare than their namespaces.
        endings = set(map(_ending, missing))
        candidates = sorted((other for other in known if _ending(other) in endings), reverse=True)
        by_term = {prefixes.term(other, side): other for other in candidates}
        for identifier in missing if by_term else ():
            if (other := by_term.get(prefixes.term(identifier, side))) is not None:
                found[identifier] = other
    return found


def with_entities_of(alignment: Alignment, source: Graph | None, target: Graph | None) -> Alignment:
    """Attach the entities and the prefixes of either graph to an alignment."""
    declared = merged_prefixes(*(graph.prefixes for graph in (source, target) if graph))
    prefixes = Prefixes(alignment.mapping_set.prefixes, declared)
    sides = (
        ("source", source, alignment.sources, alignment.source_entities),
        ("target", target, alignment.targets, alignment.target_entities),
    )
    left, right = (
        {own: graph[iri] for own, iri in same_terms(ids, graph.row_of, prefixes, side).items()} if graph else known
        for side, graph, ids, known in sides
    )
    return alignment.described_by(left, right).with_mapping_set(replace(alignment.mapping_set, graph_prefixes=declared))


def _ending(identifier: str) -> str:
    backwards = (unquote(identifier) if "%" in identifier else identifier)[::-1]
    return _SEPARATOR.split(backwards, 1)[0]
