"""Matching tasks like a user's short lists: unrelated entities, some with a partner and some with a look-alike.

In a whole ontology, a wrong pair gives itself away by having a better rival. Here it has none, so only what the names
mean can tell. Without such tasks, the model matches any two names that are left over and a little alike.
"""

import random
from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz import fuzz, process

from ontolink.base.text import is_acronym, normalise
from ontolink.data.alignment import Alignment, Correspondence
from ontolink.data.graph import Entity, Graph, Kind, Name, Scope
from ontolink.data.held_out import is_held_out
from ontolink.matching.training.sampled_tasks import SampledTask

_LISTS_PER_GRAPH = 24
_WEIGHT = 1.5
_SIZES = (6, 12, 25, 50, 100)
_MIN_ENTITIES = 200
_MAX_WORDS = 5
_SIBLINGS_COMPARED = 30
# Some lists are matched with a large part of the graph, as a small schema is with a standard.
_AGAINST_MANY_SHARE = 0.3
_MANY_ENTITIES = 800
_SIGNED_SHARE = 0.1
_OPPOSED = (
    ("≥ {}", "≤ {}"),
    ("> {}", "< {}"),
    ("-{}", "{}"),
    ("{}+", "{}-"),
    ("{}-", "{}"),
    ("{}", "{}0"),
    ("(+)", ""),
)


def short_lists(graph: Graph, chance: random.Random, *, is_vocabulary: bool = False) -> Iterator[SampledTask]:
    """Draw lists from a graph. Of a vocabulary that the name model learnt from, only held-out entities are drawn."""
    named = [entity for entity in graph if entity.names and entity.names[0].language in ("", "en")]
    children = defaultdict(list)
    for entity in named:
        for parent in entity.parents:
            children[parent].append(entity)
    pool = [
        entity
        for entity in named
        if _synonyms(entity) and entity.label.count(" ") < _MAX_WORDS and (is_held_out(entity) or not is_vocabulary)
    ]
    for _ in range(_LISTS_PER_GRAPH if len(pool) >= _MIN_ENTITIES else 0):
        matched_share, equal_share = chance.uniform(0.3, 0.95), chance.uniform(0, 0.6)
        sides, reference = (dict[str, str](), dict[str, str]()), []
        for entity in chance.sample(pool, chance.choice(_SIZES)):
            left, right = entity.label, None
            if is_match := chance.random() < matched_share:
                right = left if chance.random() < equal_share else chance.choice(_synonyms(entity))
            elif chance.random() < _SIGNED_SHARE:
                number = chance.randrange(1, 99)
                left, right = (f"{entity.label} {form.format(number)}" for form in chance.choice(_OPPOSED))
            else:
                relatives = [other for parent in entity.parents for other in children[parent][:_SIBLINGS_COMPARED]]
                right = _look_alike(entity, relatives + children[entity.iri][:2])
            # A look-alike may be the partner of another drawn entity.
            if right and not {left, right} & {*sides[0].values(), *sides[1].values()}:
                sides[0][f"0:{entity.iri}"], sides[1][f"1:{entity.iri}"] = left, right
                reference += [Correspondence(f"0:{entity.iri}", f"1:{entity.iri}")] * is_match
        if is_against_many := chance.random() < _AGAINST_MANY_SHARE:
            drawn = [graph[iri[2:]] for iri in sides[0]]
            nearby = [
                other
                for entity in drawn
                for parent in entity.parents
                for other in children[parent][:_SIBLINGS_COMPARED]
            ]
            taken = {*sides[1].values(), *(name.text for entity in drawn for name in entity.names)}
            others = [*nearby, *chance.sample(named, min(len(named), _MANY_ENTITIES))]
            sides[1].update({f"2:{other.iri}": other.label for other in others if other.label not in taken})
        source, target = (
            Graph(Entity(iri, Kind.CONCEPT, (Name(text),)) for iri, text in side.items()) for side in sides
        )
        name = f"short lists of {graph.name}"
        pairs, is_many = Alignment(reference), is_against_many and chance.random() < 0.5
        yield SampledTask(source, target, pairs, pairs, False, name, name, is_many, _WEIGHT)


def _synonyms(entity: Entity) -> list[str]:
    names = (name for name in entity.names if name.scope is Scope.EXACT and name.language in ("", "en"))
    return [name.text for name in names if not is_acronym(name.text)]


def _look_alike(entity: Entity, relatives: list[Entity]) -> str | None:
    own = {normalise(name.text) for name in entity.names}
    labels = [other.label for other in relatives if normalise(other.label) not in own]
    found = process.extractOne(entity.label, labels, scorer=fuzz.token_sort_ratio)
    return found[0] if found else None
