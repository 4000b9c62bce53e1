"""Gives each mention its candidates: those of the input, or those that its name suggests."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ontolink.base.errors import InputError
from ontolink.base.text import content_stems, normalise
from ontolink.data.documents import Document, Mention
from ontolink.linking.abbreviations import find_abbreviations
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.linking.name_search import search_names
from ontolink.linking.readings import ABBREVIATED_GENUS
from ontolink.linking.spotting import Spot
from ontolink.linking.word_forms import loose_key

MAX_CANDIDATES = 30

_EARLIER_NAMES_KEPT = 3
_WEIGHT_STEEPNESS = 8
"""A candidate's weight falls by a factor of e for each eighth by which its name is less alike."""
_BORROWED_WEIGHT = 0.1
_CHARACTERS_FOR_TIES = 1000


class Candidate(NamedTuple):
    """An entity's row, and its weight before any context is read."""

    row: int
    weight: float
    inherited: bool = False
    """Whether it came from an earlier, longer mention."""


@dataclass(slots=True)
class Query:
    """A mention, the name under which it is looked up, and its candidates, best first."""

    mention: Mention
    surface: str
    name: str
    """The surface, with the document's abbreviations written out."""
    is_term: bool = False
    """Whether it stands on its own, without a context."""
    longer: list["Query"] = field(default_factory=list)
    """Earlier mentions of which this one may be a short form."""
    candidates: list[Candidate] = field(default_factory=list)

    @property
    def is_searched(self) -> bool:
        """Whether its candidates come from its name, and not from the input."""
        return self.mention.candidates is None and not self.mention.decided

    def priors(self) -> list[float]:
        """Return the candidates' weights as shares."""
        total = sum(candidate.weight for candidate in self.candidates)
        return [candidate.weight / total if total else 1 / len(self.candidates) for candidate in self.candidates]


class CandidateFinder:
    """Looks names up in a knowledge base and among known aliases."""

    def __init__(
        self, kb: KnowledgeBase, known: KnownLinks, is_left_out: Callable[[str], bool] = lambda _: False
    ) -> None:
        """A given candidate that is not in `kb` is refused, unless it `is_left_out` by a selection."""
        self._kb = kb
        self._is_left_out = is_left_out
        self._known = known

    def queries(self, documents: Sequence[Document]) -> list[list[Query]]:
        """Return each document's mentions, in their given order."""
        queries = list(map(_name_mentions, documents))
        searched = (query for listed in queries for query in listed if query.is_searched)
        found = self._search(list(dict.fromkeys(name for query in searched for name in (query.name, query.surface))))
        for document, listed in zip(documents, queries, strict=True):
            for query in sorted(listed, key=lambda query: query.mention.start):
                if not query.is_searched:
                    query.candidates = self._in_order(self._given(document, query.mention))
                elif query.name == query.surface and not query.longer:
                    query.candidates = found[query.name]
                else:
                    query.candidates = self._in_order(_merged(query, found[query.name], found[query.surface]))
                if len(query.candidates) > MAX_CANDIDATES:
                    query.candidates = self._cut(query, document.text)
        return queries

    def _in_order(self, candidates: list[Candidate]) -> list[Candidate]:
        """Sort by weight, then popularity. Beyond that, a list that the user gave keeps its order."""
        entities = self._kb.graph.entities
        return sorted(candidates, key=lambda candidate: (-candidate.weight, -entities[candidate.row].popularity))

    def _cut(self, query: Query, text: str) -> list[Candidate]:
        """Keep the best candidates. Of those that tie for the last places, popularity and context each choose half."""
        kb, last = self._kb, query.candidates[MAX_CANDIDATES - 1].weight
        kept = [candidate for candidate in query.candidates if candidate.weight > last]
        tied = [candidate for candidate in query.candidates if candidate.weight == last]
        spare, start = MAX_CANDIDATES - len(kept), max(query.mention.start - _CHARACTERS_FOR_TIES, 0)
        if len(tied) > spare and not query.is_term:
            around = text[start : query.mention.end + _CHARACTERS_FOR_TIES]
            stems = frozenset(content_stems(around)).difference(content_stems(query.name))
            tied[spare // 2 :] = sorted(
                tied[spare // 2 :],
                key=lambda one: (
                    -math.fsum(map(kb.rarity, stems & (kb.profile(one.row).stems | kb.neighbour_stems(one.row))))
                ),
            )
        return kept + tied[:spare]

    def _given(self, document: Document, mention: Mention) -> list[Candidate]:
        given = {str(candidate.id): candidate.prior or 0.0 for candidate in mention.candidates or ()}
        if mention.decided:
            given = {str(mention.entity): 1.0} if isinstance(mention.entity, str | int) else {}
        largest = max(given.values(), default=0.0) or 1.0  # Huge priors would overflow when they are added up.
        weights: dict[int, float] = {}
        for identifier, prior in given.items():
            if (row := self._kb.find(identifier)) is not None:
                weights[row] = prior / largest
            elif not self._is_left_out(identifier):
                raise InputError(f"{document.place}: the candidate {identifier!r} is not in {self._kb.graph.name}")
        return [Candidate(row, weight) for row, weight in weights.items()]

    def _search(self, names: list[str]) -> dict[str, list[Candidate]]:
        if not names:
            return {}
        kb, known = self._kb, self._known
        positions, rows, likeness = search_names(kb, [kb.names, *([known.names] if known.aliases else [])], names)
        order = np.lexsort((kb.standing[rows], -likeness, positions))
        weights = np.exp(_WEIGHT_STEEPNESS * (likeness[order].astype(np.float64) - 1))
        listed = list(map(Candidate, rows[order].tolist(), weights.tolist()))
        bounds = pairwise(np.searchsorted(positions, np.arange(len(names) + 1)).tolist())
        found = {name: listed[start:end] for name, (start, end) in zip(names, bounds, strict=True)}
        for name in names if known.aliases else ():
            if counts := known.loose_aliases.get(loose_key(normalise(name))):
                found[name] = self._in_order([Candidate(row, weight + counts[row]) for row, weight, _ in found[name]])
        return found


def _merged(query: Query, by_name: list[Candidate], by_surface: list[Candidate]) -> list[Candidate]:
    """Add the best candidates of the abbreviation itself, and of the mentions that this one shortens."""
    merged = {candidate.row: candidate for candidate in by_name}
    for row, weight, _ in by_surface[:2]:
        merged.setdefault(row, Candidate(row, min(weight, 1) * _BORROWED_WEIGHT))
    for earlier in query.longer:
        for row, weight, _ in earlier.candidates[:1]:
            merged.setdefault(row, Candidate(row, min(weight, 1) * _BORROWED_WEIGHT, inherited=True))
    return list(merged.values())


def _name_mentions(document: Document) -> list[Query]:
    if document.is_term and document.mentions and not isinstance(document.mentions[0], Spot):
        return [Query(document.mentions[0], document.text, document.text, is_term=True)]
    long_forms = find_abbreviations(document.text)
    genera = {
        (genus[0], species): genus
        for genus, species in re.findall(r"\b([A-Z][a-z]{4,}) (?=([a-z]{3,}))", document.text)
    }
    queries = []
    for mention in document.mentions or ():
        surface = document.surface(mention)
        # A mention that holds its own definition needs no expansion.
        name = surface if "(" in surface else re.sub(r"[^\W_]+", lambda word: long_forms.get(word[0], word[0]), surface)
        name = ABBREVIATED_GENUS.sub(
            lambda short: f"{genera[short[1], short[2]]} {short[2]}" if (short[1], short[2]) in genera else short[0],
            long_forms.get(surface, name),
        )
        queries.append(Query(mention, surface, name))
    _note_longer_mentions(queries)
    return queries


def _note_longer_mentions(queries: list[Query]) -> None:
    """Tell each mention the earlier ones of which it is the beginning, the end or the initials."""
    earlier: defaultdict[str, dict[str, Query]] = defaultdict(dict)
    for query in sorted(queries, key=lambda query: query.mention.start):
        name_words = normalise(query.name).split()
        query.longer = list(earlier.get(" ".join(name_words), {}).values())[-_EARLIER_NAMES_KEPT:]
        if 1 < len(name_words) <= 8 and not (isinstance(query.mention, Spot) and query.mention.is_widened):
            initials = "".join(word[0] for word in name_words)
            cuts = range(1, len(name_words))
            for short in {initials, *(" ".join(part) for cut in cuts for part in (name_words[:cut], name_words[cut:]))}:
                if len(earlier[short]) < 10 * _EARLIER_NAMES_KEPT:
                    earlier[short].setdefault(" ".join(name_words), query)
