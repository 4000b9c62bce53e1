"""The entities and scores in the form that the page's web/catalogue.js reads."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from ontolink.base.text import readable, split_iri
from ontolink.data.graph import Entity, Graph, Name, Scope
from ontolink.formats.alignments.curies import Prefixes, is_iri
from ontolink.review.items import ReviewItems

_SCOPE_NOTES = {Scope.RELATED: "related", Scope.BROAD: "broader", Scope.NARROW: "narrower"}


class ShownEntity(Struct, omit_defaults=True, gc=False):
    """All that a curator is shown of an entity."""

    id: str
    label: str
    kind: str = "class"
    synonyms: tuple[tuple[str, str], ...] = ()
    """Each further name, with a note on its scope and language."""
    definitions: tuple[str, ...] = ()
    links: tuple[tuple[str, int | str], ...] = ()
    """A heading such as "Parents" or "part of", with the other entity's row, or with its name if the graph lacks it."""
    values: tuple[tuple[str, str], ...] = ()


def shown_entities(graph: Graph, side: str, prefixes: Prefixes) -> list[ShownEntity]:
    """Describe every entity of a graph, so that any of them can be picked as a partner."""
    names: dict[str, str] = {}

    def name_of(iri: str) -> str:
        if iri not in names:
            names[iri] = (iri in graph and graph[iri].label) or (readable(split_iri(iri)[1]) if is_iri(iri) else iri)
        return names[iri]

    def links(entity: Entity) -> Iterator[tuple[str, str]]:
        yield from (("Parents", iri) for iri in entity.parents)
        yield from (("Types", iri) for iri in entity.types)
        yield from (("Domain", iri) for iri in entity.domains)
        yield from (("Range", iri) for iri in entity.ranges)
        yield from ((name_of(relation), iri) for relation, iri in entity.relations)

    return [
        ShownEntity(
            prefixes.curie(entity.iri, side),
            entity.label,
            entity.kind.value,
            tuple([(name.text, _note(name, entity.names[0])) for name in entity.names[1:]]),
            entity.definitions,
            tuple([(heading, graph.row_of[iri] if iri in graph else name_of(iri)) for heading, iri in links(entity)]),
            (
                *[(name_of(heading), text) for heading, text in entity.values],
                *[("Cross-references", reference) for reference in entity.cross_references],
            ),
        )
        for entity in graph
    ]


def _note(name: Name, label: Name) -> str:
    scope = _SCOPE_NOTES.get(name.scope, "")
    return scope if name.language in ("", label.language) else f"{scope} {name.language}".strip()


def shown_scores(source: Graph, target: Graph, items: ReviewItems) -> dict[str, Any]:
    """Give the candidates by column, with entities as their rows."""
    candidates = items.candidates
    return {
        "sources": source.rows(candidates.sources).tolist(),
        "targets": target.rows(candidates.targets).tolist(),
        "confidences": candidates.confidences.clip(0, 1).round(3).tolist(),
        # In whole percent, with 0 for none, which keeps the page small.
        "evidence": {
            name: (100 * np.nan_to_num(column)).round().astype(int).tolist()
            for name, column in candidates.evidence.items()
        },
        "listed": items.listed.tolist(),
        "chosen": np.flatnonzero(candidates.among(items.result.pairs())).tolist(),
        "conflicts": [
            (source.row_of[conflict.source], target.row_of[conflict.target], conflict.reason)
            for conflict in items.conflicts
        ],
    }
