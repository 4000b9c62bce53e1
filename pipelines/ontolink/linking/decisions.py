"""Turns the linker's probabilities into each mention's answer, and settles the terms that need no model."""

import re
from collections import Counter
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from ontolink.base.text import normalise
from ontolink.data.documents import Mention, RankedEntity, Relation
from ontolink.data.vocabulary import obo_iri
from ontolink.linking.candidates import Query
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.service.protocol import Verdicts

DEFAULT_THRESHOLD = 0.05
"""A user can drop a link for its low confidence, so only hopeless ones are withheld."""
DEFAULT_SPOTTING_THRESHOLD = 0.2
"""Most everyday words that happen to be names lie below this, and most real mentions above."""

_MAY_BE_AN_ID = re.compile(r"\S*[\d:]\S*")


class Option(NamedTuple):
    """A possible answer. `place` is its position among the verdicts, if the model scored it."""

    confidence: float
    row: int
    relation: Relation | None = None
    place: int | None = None


def settled_options(kb: KnowledgeBase, known: KnownLinks, term: str) -> list[Option]:
    """Return the entities that an earlier answer, an id or a cross-reference gives a term. They share the certainty."""
    key = normalise(term)
    found = known.answers.get(key) or dict.fromkeys(_identified(kb, term), "exact")
    rows = sorted(found, key=lambda row: (-known.aliases.get(key, Counter())[row], kb.standing[row]))
    return [Option(round(1 / len(rows), 5), row, found[row]) for row in rows]


def _identified(kb: KnowledgeBase, term: str) -> list[int]:
    if not _MAY_BE_AN_ID.fullmatch(term) and term not in kb.graph:
        return []
    # A name goes before an id: "T2" may be both, and some knowledge bases use their labels as ids.
    if len(kb.names.with_same_words([normalise(term)])[0]):
        return []
    if (row := kb.find(term)) is not None:
        return [row]
    if withdrawn := kb.graph.obsolete.get(term) or kb.graph.obsolete.get(obo_iri(term)):
        return [row for row in map(kb.find, withdrawn.replaced_by) if row is not None]
    return kb.cross_referenced(term)


def scored_options(kb: KnowledgeBase, known: KnownLinks, query: Query, verdicts: Verdicts, first: int) -> list[Option]:
    """Return a mention's candidates, best first. Their verdicts begin at `first`."""
    # The model learnt what is broader by comparing names, which says nothing about candidates that the input gave.
    options = [
        Option(
            verdicts.confidences[place], candidate.row, _relation(verdicts, place) if query.is_searched else None, place
        )
        for place, candidate in enumerate(query.candidates, first)
    ]
    options.sort(key=lambda option: -option.confidence)
    if not (options and query.is_searched):
        return options
    key = normalise(query.name)
    if options[0].row not in known.aliases.get(key, ()):
        options = _with_exact_label_first(kb, query, key, options)
        options = _shared_by_popularity(kb, options) if query.is_term else options
    if kb.names.is_exact_name(key, options[0].row):
        options[0] = options[0]._replace(relation="exact")
    return options


def _relation(verdicts: Verdicts, place: int) -> Relation | None:
    return ("broader" if verdicts.broader[place] > 0.5 else "exact") if verdicts.broader else None


def _with_exact_label_first(kb: KnowledgeBase, query: Query, key: str, options: list[Option]) -> list[Option]:
    """Let the entity whose label is the mention win. It takes the best confidence, and the others move down a place.

    In a text, the context may still choose another entity with this name, or one that a longer mention named.
    """
    labelled = [option for option in options if kb.names.label_keys[option.row] == key]
    if len(labelled) > 1:
        labelled = [option for option in labelled if kb.graph.entities[option.row].label == query.name] or labelled
    if not labelled or labelled[0] is options[0]:
        return options
    if not query.is_term:
        is_named = kb.names.has_name(key, options[0].row) or key == kb.profile(options[0].row).bare_label
        if len(labelled) > 1 or query.longer or is_named:
            return options
    reordered = [labelled[0], *(option for option in options if option is not labelled[0])]
    return [new._replace(confidence=old.confidence) for new, old in zip(reordered, options, strict=True)]


def _shared_by_popularity(kb: KnowledgeBase, options: list[Option]) -> list[Option]:
    """A term alone cannot tell entities of one label apart, so their confidence is dealt out by popularity."""
    labels = kb.names.label_keys
    namesakes = [option for option in options if labels[option.row] == labels[options[0].row]]
    if len(namesakes) == 1 or not (most := max(kb.popularity[option.row] for option in namesakes)):
        return options
    weights = {option.row: float(kb.popularity[option.row] / most) for option in namesakes}
    unit = sum(option.confidence for option in namesakes) / sum(weights.values())
    dealt = [
        one._replace(confidence=round(unit * weights[one.row], 5)) if one.row in weights else one for one in options
    ]
    return sorted(dealt, key=lambda option: -option.confidence)


def backed_by_known(known: KnownLinks, seen: Counter[str], query: Query, options: list[Option]) -> list[Option]:
    """Where the model would pass over a proper name that the known texts link every time, go by their count.

    To the model, a name made of everyday words looks like chance, however often a user has linked it.
    """
    key = normalise(query.surface)
    if options and options[0].confidence < DEFAULT_SPOTTING_THRESHOLD:
        linked = known.aliases.get(key, Counter())[options[0].row]
        if linked >= seen[key] > 0 and query.surface.istitle():
            return [options[0]._replace(confidence=round(linked / (linked + 2), 5)), *options[1:]]
    return options


def answered(
    kb: KnowledgeBase, mention: Mention, options: list[Option], verdicts: Verdicts, threshold: float, runners_up: int
) -> Mention:
    """Return a copy of a mention with its answer: the best option, as a mere guess if it is below the threshold."""
    entities = kb.graph.entities
    ranking = [
        RankedEntity(
            entities[row].iri,
            entities[row].label,
            confidence,
            {
                name: score
                for name, scores in verdicts.parts.items()
                if place is not None and (score := scores[place]) is not None
            },
        )
        for confidence, row, _, place in options[: 1 + runners_up]
    ]
    best = ranking[0] if ranking else None
    linked, guessed = (best, None) if best and best.confidence >= threshold else (None, best)
    return replace(
        mention,
        entity=linked.id if linked else None,
        entity_label=linked.label if linked else UNSET,
        confidence=best.confidence if best else 0.0,
        relation=(options[0].relation if options else None) or UNSET,
        best_guess=guessed.id if guessed else UNSET,
        best_guess_label=guessed.label if guessed else UNSET,
        ranking=ranking if runners_up else UNSET,
    )
