"""The names by which entities are compared, where those differ from the labels that their graph gives them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from ontolink.base.text import split_iri, words
from ontolink.data.graph import Entity, Graph, Name, Scope
from ontolink.matching.homonyms import with_qualified_homonyms

# Every code has a digit or is in capitals. Most labels fail this one test, and need none of the slower ones.
_MAY_HOLD_A_CODE = re.compile(r"\d|^\W?[A-Z]+\b|[A-Z]\W?$")
_CODE = r"(?:[A-Za-z]{1,12}:)?(?:[A-Z]++|[A-Za-z]{0,6}\d[A-Za-z\d]*+)(?:[-–./_][A-Z]*+\d[A-Za-z\d]*+){0,6}+"
_LEADING_CODE = re.compile(
    rf"(?P<before>[(\[])?(?P<code>{_CODE})(?P<after>[)\]]?\s*[-–—:|]\s+|[)\].]\s+|[:|](?=\D)|[\s_]+)(?P<rest>.+)"
)
_TRAILING_CODE = re.compile(rf"(?P<before>[(\[]|\s[-–—|]\s)(?P<code>{_CODE})[)\]]?$")
_ONLY_A_CODE = re.compile(rf"{_CODE}|[A-Z\d][A-Z\d\W_]*\d|[A-Za-z]{{1,4}}[-_ ]\d{{2,}}")
_CODE_SHAPE = re.compile(r"(?:[A-Za-z]+:)?(?P<letters>[A-Za-z]*)(?P<digit>\d?)")
_MODEL_CODE = re.compile(r"[A-Z]{2}[^:]*\d")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?:[-–/]\d+)*")
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_\x00-\u052f]")  # Two letters, or one sign of a script such as Chinese.
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")

_NEARLY_ALL = 0.8
_LABELS_SAMPLED = 2000
_MIN_LABELS_FOR_A_HABIT = 3
_MAX_STAND_IN_WORDS = 10  # A longer text describes its entity, and does not name it.
_CODE_PROPERTIES = frozenset({"notation", "code", "id", "identifier"})
_NAME_PROPERTIES = frozenset({"name", "label", "title", "term"})
_PARTS_OF_NAMES = frozenset({"first", "given", "middle", "last", "family", "file", "street"})


class _Shape(NamedTuple):
    """What the codes of one classification have in common."""

    leads: bool
    is_set_apart: bool
    """Whether brackets or punctuation part the code from the rest, and not merely a space."""
    letters: int
    """How many letters come before the first digit. A code without digits counts as none."""
    has_digits: bool


class _CodedName(NamedTuple):
    """A name, split into what may be a code and the rest."""

    code: str
    rest: str
    shape: _Shape


def with_compared_names(graph: Graph) -> Graph:
    """Return the graph with the names to compare its entities by. If those are the names it has, return it as it is.

    A code that only decorates a name is left out, as in "E21 Person" or "Tuberculosis (A15-A19)". It only decorates if
    it repeats the entity's id, local name or notation, or if nearly every label has a code of that shape.
    Where a label is only a code, a name-like value or a short description becomes the preferred name.
    A label that several entities share gains the words that tell their parents apart.
    """
    return with_qualified_homonyms(_without_codes(graph))


def _without_codes(graph: Graph) -> Graph:
    suspects = [entity for entity in graph if not entity.names or _MAY_HOLD_A_CODE.search(entity.label)]
    if not suspects:
        return graph
    sample = graph.entities[:: 1 + len(graph) // _LABELS_SAMPLED]
    names = dict(_names_without_codes(graph, suspects, sample)) | dict(_names_with_stand_ins(suspects, sample))
    if not names:
        return graph
    return graph.with_entities(
        replace(entity, names=names[entity.iri]) if entity.iri in names else entity for entity in graph
    )


def _names_without_codes(
    graph: Graph, suspects: Sequence[Entity], sample: Sequence[Entity]
) -> Iterator[tuple[str, tuple[Name, ...]]]:
    habits = _habits(sample)

    def plain(entity: Entity, name: Name) -> Name:
        for coded in _splits(name.text):
            is_habit = habits and any((group, coded.shape) in habits for group in _groups_of(entity))
            if is_habit or _repeats_own_code(entity, coded):
                return name._replace(text=coded.rest)
        return name

    changed = {
        entity.iri: tuple(dict.fromkeys([label, *(plain(entity, name) for name in entity.names[1:])]))
        for entity in suspects
        if entity.names and (label := plain(entity, entity.names[0])) != entity.names[0]
    }
    uses = Counter(names[0].text for names in changed.values())
    for iri, names in changed.items():
        whole = graph[iri].names[0]
        # The code may be all that tells "1.9 Other" from "2.9 Other", and the other graph may name a product by it.
        is_needed = uses[names[0].text] > 1 or _MODEL_CODE.search(whole.text.replace(names[0].text, ""))
        yield iri, (*names, whole._replace(scope=Scope.EXACT)) if is_needed else names


def _splits(text: str) -> Iterator[_CodedName]:
    """Yield the ways in which a name may be a code and some words."""
    found = []
    if leading := _LEADING_CODE.fullmatch(text):
        found.append((leading["code"], leading["rest"], True, bool(leading["after"].strip(" _"))))
    if not text[-1:].islower() and (trailing := _TRAILING_CODE.search(text)):
        found.append((trailing["code"], text[: trailing.start()].rstrip(), False, True))
    for code, rest, leads, is_set_apart in found:
        start = _CODE_SHAPE.match(code)
        assert start  # Every part of the pattern is optional.
        has_digits = bool(start["digit"])
        # In "HIV infection" and "T cell", the capitals are a word like any other.
        if _WORD.search(rest) and (has_digits or is_set_apart):
            yield _CodedName(code, rest, _Shape(leads, is_set_apart, len(start["letters"]) * has_digits, has_digits))


def _repeats_own_code(entity: Entity, coded: _CodedName) -> bool:
    # Row 2 of a list may be "2 door car" by chance.
    if coded.code.isdigit() and len(coded.code) < 3 and not coded.shape.is_set_apart:
        return False
    notations = (value for predicate, value in entity.values if _last_word(predicate) in _CODE_PROPERTIES)
    own_codes = set(map(_key, (entity.iri, unquote(split_iri(entity.iri)[1]), *notations)))
    # A block of a classification that has one member is numbered "C7B-C7B".
    return _key(coded.code) in own_codes or (not coded.code.isdigit() and 2 * _key(coded.code) in own_codes)


def _groups_of(entity: Entity) -> tuple[tuple[int, str | None], ...]:
    """Name the groups that may label their members alike: an entity's family, and the part of it in its namespace."""
    return (entity.kind.family, None), (entity.kind.family, split_iri(entity.iri)[0])


def _habits(sample: Sequence[Entity]) -> set[tuple[tuple[int, str | None], _Shape]]:
    """Find the groups of entities in which nearly every label has a code of one shape."""
    coded_labels = defaultdict(list)
    for entity in sample:
        for coded in _splits(entity.label):
            for group in _groups_of(entity):
                coded_labels[group, coded.shape].append(coded)
    sizes = Counter(group for entity in sample if coded_labels and entity.names for group in _groups_of(entity))
    return {
        (group, shape)
        for (group, shape), labels in coded_labels.items()
        if len(labels) >= max(_NEARLY_ALL * sizes[group], _MIN_LABELS_FOR_A_HABIT) and _are_a_numbering(labels)
    }


def _are_a_numbering(labels: Sequence[_CodedName]) -> bool:
    """Tell a classification's codes from numbers that mean something: "C1 vertebra", "5 mg dose", "Alien (1979)"."""
    codes, enough = {label.code for label in labels}, _NEARLY_ALL * len(labels)
    if len(codes) < enough or len({label.rest for label in labels}) < enough:
        return False
    if sum(bool(_YEAR.fullmatch(code)) for code in codes) >= enough:
        return False
    if labels[0].shape.is_set_apart or not all(map(str.isdigit, codes)):
        return True
    # House numbers and amounts are scattered. Codes are of one width, or follow each other, or extend each other.
    in_series = sum(str(int(code) - 1) in codes or str(int(code) + 1) in codes or code[:-1] in codes for code in codes)
    return len(set(map(len, codes))) == 1 or in_series >= enough


def _names_with_stand_ins(
    suspects: Sequence[Entity], sample: Sequence[Entity]
) -> Iterator[tuple[str, tuple[Name, ...]]]:
    # Among labels that are words, one in capitals is an acronym such as "URL", whose description is no better a name.
    are_all_codes = sum(bool(_ONLY_A_CODE.fullmatch(entity.label)) for entity in sample) >= _NEARLY_ALL * len(sample)
    offers = [
        (entity, list(_stand_ins(entity, are_all_codes or not entity.label.isalpha())))
        for entity in suspects
        if (entity.values or entity.definitions) and (not entity.names or _ONLY_A_CODE.fullmatch(entity.label))
    ]
    # A text that many entities share, such as "human gene" or a maker's name, names none of them.
    texts_by_origin = defaultdict(list)
    for _, offered in offers:
        for origin, text in offered:
            texts_by_origin[origin].append(text)
    naming = {origin for origin, texts in texts_by_origin.items() if len(set(texts)) >= _NEARLY_ALL * len(texts)}
    for entity, offered in offers:
        if chosen := next((text for origin, text in offered if origin in naming), None):
            yield entity.iri, (Name(chosen), *entity.names)


def _stand_ins(entity: Entity, with_descriptions: bool) -> Iterator[tuple[str, str]]:
    """Yield the texts that could name an entity, best first, each after the property that it comes from."""
    offered = [(predicate, value) for predicate, value in entity.values if _is_name_like(predicate)]
    if with_descriptions:
        offered += [("description", text.removesuffix(".")) for text in entity.definitions[:1]]
    for origin, text in offered:
        is_short = len(text.split(maxsplit=_MAX_STAND_IN_WORDS)) <= _MAX_STAND_IN_WORDS
        if is_short and _WORD.search(text) and "://" not in text and not _ONLY_A_CODE.fullmatch(text):
            yield origin, text


@lru_cache(maxsize=1024)
def _is_name_like(predicate: str) -> bool:
    return _last_word(predicate) in _NAME_PROPERTIES and _PARTS_OF_NAMES.isdisjoint(words(split_iri(predicate)[1]))


@lru_cache(maxsize=1024)
def _last_word(predicate: str) -> str:
    return "".join(words(split_iri(predicate)[1])[-1:])


def _key(code: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", code).casefold()
