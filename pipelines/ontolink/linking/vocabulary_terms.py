"""Draws terms with known answers from a vocabulary, so that the linker can learn from one that nobody annotated.

A term is one of four things: a name that is then taken off its entity; a name that stays, perhaps miswritten; the
name of an entity that is taken out whole, so that its parent is the answer, and is only broader; or a label in which
one word gives way to a narrower one.
"""

import random
import string
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ontolink.base.text import is_acronym, normalise
from ontolink.data.documents import Document, Identifier, Mention, Relation
from ontolink.data.graph import Entity, Family, Graph, Name, Scope
from ontolink.linking.word_forms import loose_key

# Of the entities that are drawn:
_REMOVED_SHARE = 0.25
_HIDDEN_NAME_SHARE = 0.55
# In a vocabulary that is coarser than its users' terms, an entity's siblings are missing too.
_REMOVED_FAMILY_SHARE = 0.15
_VARIED_SHARE = 0.2
_VARIED_SHARE_OF_KEPT_NAMES = 0.6
_REORDERED_SHARE = 0.35
_SPECIALISED_SHARE = 0.08
_MAX_PARENTS = 4
_CATCH_ALLS = (
    "{}, unspecified",
    "{} unspecified",
    "Unspecified {}",
    "{} NOS",
    "Other {}",
    "{}, not elsewhere classified",
)
_DENIALS = ("{} (not {})", "{}, not {}", "{} excluding {}", "{} without {}")
_SHORT_LIST_ENTITIES = (3, 10, 30, 100)


class DrawnTerms(NamedTuple):
    """Terms, and the vocabulary without what would give their answers away."""

    graph: Graph
    terms: list[Document]


def as_hierarchy(graph: Graph) -> list[Entity]:
    """Return the entities that terms can name. In a graph without parents, its links are taken for them."""
    entities = [entity for entity in graph if entity.label and entity.kind.family != Family.PROPERTY]
    if any(entity.parents for entity in entities):
        return entities
    return [replace(entity, parents=tuple(other for _, other in entity.relations), relations=()) for entity in entities]


def draw_terms(
    entities: list[Entity], name: str, may_draw: Callable[[Entity], bool], count: int, chance: random.Random
) -> DrawnTerms:
    """Draw up to `count` terms, each from another entity. Siblings are drawn together."""
    by_id = {entity.iri: entity for entity in entities}
    families = defaultdict(list)
    for entity in filter(may_draw, entities):
        families[min(entity.parents, default=entity.iri)].append(entity)
    removed: dict[str, Entity] = {}
    drawn: list[tuple[str, Entity, list[Entity]]] = []
    # Most of the vocabulary must stay, to be told apart from.
    count = min(count, max(len(entities) // 3, 1))
    for family in chance.sample(list(families.values()), len(families)):
        is_family_removed = chance.random() < _REMOVED_FAMILY_SHARE
        for entity in chance.sample(family, min(len(family), 20, count - len(drawn))):
            names = [one.text for one in entity.names if one.scope <= Scope.EXACT and not is_acronym(one.text)]
            term, roll = chance.choice(names or [entity.label]), chance.random()
            if entity.parents and (is_family_removed or roll < _REMOVED_SHARE):
                removed[entity.iri] = by_id.pop(entity.iri)
            elif roll < _REMOVED_SHARE + _HIDDEN_NAME_SHARE:
                if not (rest := _without_name(entity, term, chance)):
                    continue
                by_id[entity.iri] = replace(entity, names=rest)
            elif chance.random() < _VARIED_SHARE_OF_KEPT_NAMES:
                term = _varied(term, entity, family, chance)
            drawn.append((term, entity, family))

    def kept_parents(entity: Entity, depth: int = 0) -> list[str]:
        above = (
            kept_parents(removed[iri], depth + 1) if iri in removed and depth < 10 else [iri] for iri in entity.parents
        )
        return list(dict.fromkeys(iri for listed in above for iri in listed if iri in by_id))

    kept = [
        entity if removed.keys().isdisjoint(entity.parents) else replace(entity, parents=tuple(kept_parents(entity)))
        for entity in by_id.values()
    ]
    owners = defaultdict(set)
    for entity in kept:
        for one in entity.names:
            owners[one.text.casefold()].add(entity.iri)
    terms = []
    for term, entity, family in drawn:
        # A term that has become another entity's name alone would teach that equal names are wrong.
        varied = _varied(term, entity, family, chance) if chance.random() < _VARIED_SHARE else term
        if any(entity.iri not in owners.get(text.casefold(), [entity.iri]) for text in (term, varied)):
            continue
        if entity.iri not in removed:
            terms.append(_term(varied, [entity.iri], "exact", chance))
            continue
        parents = kept_parents(entity)
        if len(parents) <= _MAX_PARENTS and any(_shares_a_word(term, by_id[iri]) for iri in parents):
            terms.append(_term(varied, [*parents], "broader", chance))
    specialised = [(text, iri) for text, iri in _specialised(kept, may_draw, chance) if text.casefold() not in owners]
    for text, iri in chance.sample(specialised, min(len(specialised), round(_SPECIALISED_SHARE * len(terms)))):
        terms.insert(chance.randrange(len(terms)), _term(text, [iri], "broader", chance))
    return DrawnTerms(Graph(kept, name=name), terms)


def _specialised(
    entities: list[Entity], may_draw: Callable[[Entity], bool], chance: random.Random
) -> Iterator[tuple[str, str]]:
    """Yield terms such as "femur marrow" with the entity "bone marrow": they are no kind of what they begin with."""
    labels, children = {entity.iri: entity.label for entity in entities}, defaultdict(list)
    for entity in (entity for entity in entities if entity.label.count(" ") < 2):
        for iri in filter(labels.__contains__, entity.parents):
            children[labels[iri].casefold()].append(entity.label)
    for entity in filter(may_draw, entities):
        modifier, _, head = entity.label.rpartition(" ")
        if kinds := [kind for kind in children.get(modifier.casefold(), ()) if head.casefold() not in kind.casefold()]:
            yield f"{chance.choice(kinds)} {head}", entity.iri


def _shares_a_word(term: str, parent: Entity) -> bool:
    """A parent that shares no word with a term cannot be told from it, and would teach guessing vaguely."""
    stems = set(loose_key(normalise(term)).split())
    return any(stems.intersection(loose_key(normalise(name.text)).split()) for name in parent.names)


def draw_short_list(
    entities: list[Entity], name: str, may_draw: Callable[[Entity], bool], chance: random.Random
) -> DrawnTerms:
    """Draw a knowledge base of a few entities, as users write them, with terms that it has and terms that it lacks."""
    eligible = list(filter(may_draw, entities))
    sample = chance.sample(eligible, min(2 * chance.choice(_SHORT_LIST_ENTITIES), len(eligible)))
    listed, others = sample[0::2], sample[1::2]
    above = {iri for entity in others for iri in entity.parents}
    listed = [replace(entity, parents=(), relations=()) for entity in listed if entity.iri not in above]
    terms = []
    for place, entity in enumerate(listed):
        term = chance.choice([one.text for one in entity.names if one.scope <= Scope.EXACT] or [entity.label])
        if chance.random() < _HIDDEN_NAME_SHARE and (rest := _without_name(entity, term, chance)):
            listed[place] = replace(entity, names=rest)
        if chance.random() < _VARIED_SHARE:
            term = _varied(term, entity, listed, chance)
        terms.append(_term(term, [entity.iri], "exact", chance))
    drawn = {entity.iri for entity in sample}
    parents = {entity.iri: entity for entity in entities if entity.iri in above and entity.iri not in drawn}
    added = {
        iri: replace(parents[iri], parents=(), relations=())
        for entity in others[0::2]
        for iri in entity.parents[:1]
        if iri in parents and _shares_a_word(entity.label, parents[iri])
    }
    for entity in others:
        gold: list[Identifier] = [iri for iri in entity.parents if iri in added]
        terms.append(_term(entity.label, gold, "broader" if gold else "exact", chance))
    return DrawnTerms(Graph([*listed, *added.values()], name=name), terms)


def _without_name(entity: Entity, term: str, chance: random.Random) -> tuple[Name, ...]:
    """Take a name off an entity with its reorderings, and often other synonyms too, as most vocabularies have few."""
    form, kept_share = loose_key(normalise(term)), chance.choice([0.0, 0.5, 1.0, 1.0])
    rest = [one for one in entity.names if loose_key(normalise(one.text)) != form]
    if not rest or rest[0].scope > Scope.EXACT or is_acronym(rest[0].text):
        return ()
    return (rest[0]._replace(scope=Scope.LABEL), *(one for one in rest[1:] if chance.random() < kept_share))


def _varied(term: str, entity: Entity, family: Sequence[Entity], chance: random.Random) -> str:
    """Write a term as people do: reordered, or with a slip, a catch-all, a denial, a second name or a word less."""
    if " " in term and chance.random() < _REORDERED_SHARE:
        term = _reordered(term, chance)
        if chance.random() < 0.5:
            return term
    own = set(term.casefold().split())
    contrast = [word for word in chance.choice(family).label.casefold().split() if word not in own]
    synonym, roll = chance.choice(entity.names).text, chance.random()
    if roll < 0.25:
        return chance.choice(_CATCH_ALLS).format(term)
    if roll < 0.45 and contrast:
        return chance.choice(_DENIALS).format(term, " ".join(contrast[:2]))
    if roll < 0.55 and synonym != term:
        return chance.choice(("{}/{}", "{} / {}", "{} ({})")).format(term, synonym)
    if roll < 0.62:
        return term.removesuffix("s") if term.endswith("s") else term + "s"
    if roll < 0.72 and len(words := term.split()) > 2:
        del words[chance.randrange(1, len(words))]
        return " ".join(words)
    return _misspelt(term, chance)


def _reordered(term: str, chance: random.Random) -> str:
    """Turn "fracture of the pelvis" or "pelvis fracture" into the other, or into "fracture pelvis"."""
    head, _, rest = term.replace(" of the ", " of ").partition(" of ")
    if not rest:
        rest, _, head = term.rpartition(" ")
    return chance.choice(("{0} {1}", "{1} {0}", "{0} of {1}", "{0}s of {1}", "{0}, {1}")).format(head, rest)


def _misspelt(term: str, chance: random.Random) -> str:
    places = [place for place in range(2, len(term) - 2) if term[place - 2 : place + 3].isalpha()]
    if not places:
        return term
    place, letter = chance.choice(places), chance.choice(string.ascii_lowercase)
    one, two, three = list(term[place : place + 3])
    slips = (two + three, two + one + three, two + three + one, letter + two + three, one + letter + two + three)
    return term[:place] + chance.choice(slips) + term[place + 3 :]


def _term(text: str, gold: list[Identifier], relation: Relation, chance: random.Random) -> Document:
    text = chance.choice((text, text.lower(), text[:1].upper() + text[1:]))
    return Document(text, mentions=[Mention(0, len(text), gold, relation=relation)])
