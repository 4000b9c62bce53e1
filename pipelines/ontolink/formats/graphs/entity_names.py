"""Gathers the names and definitions of an RDF graph's entities."""

import re
from collections.abc import Collection, Iterator
from operator import itemgetter

from ontolink.base.text import name_from_iri, normalise, split_iri
from ontolink.data.graph import Name, Scope
from ontolink.data.vocabulary import RDF, Role
from ontolink.formats.graphs.statements import Statements

_ENGLISH = ("en", "")
_WORDS_ONLY = re.compile(r"(?:[A-Z]?[a-z]{2,}+[_-]?|[A-Z]{2,}+[_-]?)++")
_SCOPE_THEN_TEXT, _LANGUAGE = itemgetter(1, 0), itemgetter(2)


def names_of(statements: Statements, iris: Collection[str]) -> dict[str, tuple[Name, ...]]:
    """Return each entity's names, the preferred one first."""
    for scope in Scope:
        for iri, nodes in statements.links[scope].items():
            held = [Name(name.text, scope, name.language) for node in nodes for name in _held_by(statements, node)]
            statements.names[iri] += held
    names, unlabelled, not_english = {}, list[str](), []
    for iri in iris:
        stated = statements.names.get(iri, [])
        if len(stated) == 1 and stated[0].scope is Scope.LABEL:
            ordered = stated
        else:
            ordered = _in_order(iri, stated)
            if not ordered or ordered[0].scope is not Scope.LABEL:
                ordered = [*_stand_in_label(statements, iri, unlabelled), *ordered]
        if ordered and ordered[0].language not in _ENGLISH:
            not_english.append(iri)
        names[iri] = tuple(ordered)
    statements.notes.add_all("entities without a label named after their IRI", set(unlabelled))
    # Where only a few local names look like words, they are random codes that do so by chance.
    worded = [iri for iri in not_english if _WORDS_ONLY.fullmatch(split_iri(iri)[1])]
    for iri in worded if 2 * len(worded) > len(not_english) else ():
        names[iri] = with_local_name(iri, names[iri])
    return names


def with_local_name(iri: str, names: tuple[Name, ...]) -> tuple[Name, ...]:
    """Add an IRI's local name as a synonym, if it consists of words and is new."""
    local = split_iri(iri)[1]
    if not _WORDS_ONLY.fullmatch(local) or normalise(local) in {normalise(name.text) for name in names}:
        return names
    return tuple(sorted((*names, Name(local, Scope.EXACT)), key=lambda name: name.scope))


def texts_of(statements: Statements, iri: str, role: Role) -> list[str]:
    """Return the literals of one role, and the texts of the nodes that stand in for them, English first."""
    texts, nodes = statements.texts[role].get(iri, []), statements.links[role].get(iri, [])
    if len(texts) == 1 and not nodes:
        return [texts[0].text]
    found = [*texts, *(name for node in nodes for name in _held_by(statements, node))]
    return [text for _, text in sorted({(name.language not in _ENGLISH, name.text) for name in found})]


def _held_by(statements: Statements, node: str) -> Iterator[Name]:
    yield from statements.names.get(node, ())
    for predicate, text, language in statements.values.get(node, ()):
        if predicate == RDF + "value":
            yield Name(text, Scope.LABEL, language)


def _in_order(iri: str, stated: Collection[Name]) -> list[Name]:
    names = sorted(set(stated), key=_SCOPE_THEN_TEXT)
    has_two_labels = len(names) > 1 and names[1].scope is Scope.LABEL
    if has_two_labels or len(set(map(_LANGUAGE, names))) > 1:
        # Among several labels, the one that the IRI repeats is the preferred one.
        repeated = has_two_labels and normalise(name_from_iri(iri) or "")
        names.sort(
            key=lambda name: (
                name.scope,
                name.language not in _ENGLISH,
                bool(repeated) and normalise(name.text) != repeated,
                name.language,
            )
        )
    return names


def _stand_in_label(statements: Statements, iri: str, unlabelled: list[str]) -> list[Name]:
    """Take a title out of an entity's values, as a table's column of that name would be. Else use the local name."""
    values = statements.values.get(iri, [])
    if titles := [value for value in values if value[0].endswith(("/title", "#title"))]:
        statements.values[iri] = [value for value in values if value not in titles]
        return _in_order(iri, [Name(text, Scope.LABEL, language) for _, text, language in titles])
    if local_name := name_from_iri(iri):
        unlabelled.append(iri)
        return [Name(local_name)]
    return []
