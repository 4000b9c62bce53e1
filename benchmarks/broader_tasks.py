"""Makes tasks with known broader targets from a vocabulary with a hierarchy."""

import random
from dataclasses import replace
from typing import NamedTuple

from ontolink import Alignment, Correspondence, Graph, Kind
from ontolink.data.graph import Entity, Name
from ontolink.data.held_out import is_held_out

_SOURCES = 300
_STRANGERS = 100
_MAX_TARGETS = 12_000
_MATCHED_SHARE = 0.5
_MISPLACED_SHARE = 0.3


class BroaderTask(NamedTuple):
    """Two graphs, their exact pairs, and the right broader targets of some sources."""

    source: Graph
    target: Graph
    exact: Alignment
    broader: set[tuple[str, str]]


def vocabulary_task(vocabulary: Graph, *, is_flat: bool, seed: int) -> BroaderTask:
    """Take terms that the name model has not seen out of a vocabulary. Their nearest remaining ancestors are right.

    The source is a flat list of those terms, or has a hierarchy that differs from the target's as another ontology's
    would: some terms hang under an uncle or a grandparent, and only half of the rest are matched.
    """
    chance = random.Random(seed)
    unseen = [entity.iri for entity in vocabulary if is_held_out(entity) and _parents(vocabulary, entity.iri)]
    asked = set(chance.sample(unseen, min(_SOURCES, len(unseen) // 2)))
    others = chance.sample(list(vocabulary.row_of), min(_MAX_TARGETS, len(vocabulary)))
    kept = _with_ancestors(vocabulary, {*asked, *others})
    in_target = kept - asked

    def nearest(iri: str, among: set[str]) -> tuple[str, ...]:
        above = ([parent] if parent in among else nearest(parent, among) for parent in _parents(vocabulary, iri))
        return tuple(sorted(set().union(*above)))

    def concept(iri: str, parents: tuple[str, ...]) -> Entity:
        return replace(vocabulary[iri], kind=Kind.CONCEPT, parents=parents)

    target = Graph(concept(iri, nearest(iri, in_target)) for iri in in_target)
    children: dict[str, list[str]] = {}
    for iri in sorted(kept):
        for parent in _parents(vocabulary, iri):
            children.setdefault(parent, []).append(iri)

    def own_term(iri: str) -> Entity:
        parents = [] if is_flat else _parents(vocabulary, iri)[:1]
        if parents and chance.random() < _MISPLACED_SHARE and (above := _parents(vocabulary, parents[0])):
            parents = [chance.choice([above[0], chance.choice(children[above[0]])])]
        # Another ontology often prefers another of the names.
        name = Name(chance.choice(vocabulary[iri].names).text) if chance.random() < 0.3 else vocabulary[iri].names[0]
        return Entity(f"own:{iri}", Kind.CONCEPT, (name,), parents=tuple(f"own:{parent}" for parent in parents))

    source = Graph(map(own_term, sorted(asked if is_flat else kept)))
    matched = [] if is_flat else [iri for iri in sorted(in_target) if chance.random() < _MATCHED_SHARE]
    exact = Alignment(Correspondence(f"own:{iri}", iri) for iri in matched)
    return BroaderTask(source, target, exact, {(f"own:{iri}", up) for iri in asked for up in nearest(iri, in_target)})


def with_strangers(task: BroaderTask, other: Graph) -> BroaderTask:
    """Add sources from a vocabulary on another subject. They teach that some sources have no broader target."""
    chosen = random.Random(0).sample(other.entities, _STRANGERS)
    strangers = [Entity(f"stranger:{entity.iri}", Kind.CONCEPT, entity.names[:1]) for entity in chosen]
    return task._replace(
        source=Graph([*task.source, *strangers]), broader=task.broader | {(entity.iri, "") for entity in strangers}
    )


def _parents(vocabulary: Graph, iri: str) -> list[str]:
    return [parent for parent in vocabulary[iri].parents if parent in vocabulary]


def _with_ancestors(vocabulary: Graph, iris: set[str]) -> set[str]:
    level = iris
    while level := {parent for iri in level for parent in _parents(vocabulary, iri)} - iris:
        iris = iris | level
    return iris
