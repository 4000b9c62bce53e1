"""Gives each mention its candidates: those of the input, or those that its name suggests."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ontolink.base.errors import InputError
from ontolink.base.text import normalise
from ontolink.data.documents import Document, Mention
from ontolink.data.graph import Scope
from ontolink.linking.abbreviations import find_abbreviations
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks, loose_key
from ontolink.search.sparse import SparseIndex, TermSpace, trigram_terms

MAX_CANDIDATES = 30

_NAMES_RETRIEVED = 30
_CANDIDATES_BY_NAME = 15
_NAMES_REMEMBERED = 4096
_MIN_SIMILARITY = 0.15
_EARLIER_NAMES_KEPT = 3


@dataclass(slots=True)
class Candidate:
    """An entity's row, with what speaks for it so far."""

    row: int
    weight: float
    similarity: float = 0.0
    """The trigram cosine of the name that retrieved it."""
    known_similarity: float = 0.0
    known_alias: str = ""
    inherited: bool = False
    """Whether it came from an earlier, longer mention."""


@dataclass(slots=True)
class Query:
    """A mention, the name under which it is looked up, and its candidates."""

    mention: Mention
    surface: str
    name: str
    """The surface, with the document's abbreviations written out."""
    longer: list["Query"]
    """Earlier mentions of which this one may be a short form."""
    candidates: list[Candidate] = field(default_factory=list)

    def priors(self) -> list[float]:
        """Return the candidates' weights as shares."""
        total = sum(candidate.weight for candidate in self.candidates)
        return [candidate.weight / total if total else 1 / len(self.candidates) for candidate in self.candidates]


class _NameIndex:
    def __init__(self, keys: Sequence[str]) -> None:
        self._space = TermSpace(trigram_terms(keys))
        self._index = SparseIndex(self._space.members[0])

    def search(self, keys: Sequence[str]) -> list[list[tuple[int, float]]]:
        found: list[list[tuple[int, float]]] = [[] for _ in keys]
        if not self._space.members[0].nnz:
            return found
        queries, items, scores = self._index.nearest(self._space.vectors(trigram_terms(keys)), _NAMES_RETRIEVED)
        for query, item, score in zip(queries.tolist(), items.tolist(), scores.tolist(), strict=True):
            if score >= _MIN_SIMILARITY:
                found[query].append((item, score))
        return found


class CandidateFinder:
    """Looks names up in a knowledge base and among known aliases. Indexes are built only if some mention needs them."""

    def __init__(self, kb: KnowledgeBase, known: KnownLinks, valid_ids: Container[str] = ()) -> None:
        """Given candidates among `valid_ids` are passed over, not refused, if a selection left them out of `kb`."""
        self._kb = kb
        self._valid_ids = valid_ids
        self._known = known
        self._recent: dict[str, list[Candidate]] = {}

    @cached_property
    def _kb_index(self) -> _NameIndex:
        keys = self._kb.graph.name_table.keys
        return _NameIndex([keys[row] for row in self._kb.name_rows])

    @cached_property
    def _known_index(self) -> tuple[list[str], _NameIndex]:
        aliases = list(self._known.aliases)
        return aliases, _NameIndex(aliases)

    @cached_property
    def _loose_names(self) -> dict[str, list[int]]:
        table, rows = self._kb.graph.name_table, defaultdict(list)
        for row in self._kb.name_rows:
            rows[loose_key(table.keys[row])].append(row)
        return rows

    def queries(self, documents: Sequence[Document]) -> list[list[Query]]:
        """Return each document's mentions, in their given order, with candidates."""
        queries = [_name_mentions(document) for document in documents]
        open_queries = [query for listed in queries for query in listed if _needs_search(query.mention)]
        found = self._look_up(name for query in open_queries for name in (query.name, query.surface))
        for document, listed in zip(documents, queries, strict=True):
            for query in sorted(listed, key=lambda query: query.mention.start):
                if _needs_search(query.mention):
                    query.candidates = _merged(query, found[query.name], found[query.surface])
                else:
                    query.candidates = self._given(document, query.mention)
                query.candidates.sort(key=lambda candidate: (-candidate.weight, candidate.row))
                del query.candidates[MAX_CANDIDATES:]
        return queries

    def _look_up(self, names: Iterable[str]) -> dict[str, list[Candidate]]:
        """Search for all new names at once. Texts repeat their names, so recent results are kept."""
        recent = self._recent if len(self._recent) < _NAMES_REMEMBERED else {}
        self._recent = recent
        if new := list(dict.fromkeys(name for name in names if name not in recent)):
            recent.update(zip(new, self._search(new), strict=True))
        return recent

    def _given(self, document: Document, mention: Mention) -> list[Candidate]:
        given = {str(candidate.id): candidate.prior for candidate in mention.candidates or ()}
        if mention.decided:
            given = {str(mention.entity): 1.0} if isinstance(mention.entity, str | int) else {}
        weights: dict[int, float] = {}
        for identifier, prior in given.items():
            if (row := self._kb.find(identifier)) is not None:
                weights[row] = prior or 0.0
            elif identifier not in self._valid_ids:
                raise InputError(f"{document.place}: the candidate {identifier!r} is not in {self._kb.graph.name}")
        return [Candidate(row, weight) for row, weight in weights.items()]

    def _search(self, names: list[str]) -> list[list[Candidate]]:
        table, keys = self._kb.graph.name_table, [normalise(name) for name in names]
        aliases, known_index = self._known_index
        results = []
        for key, in_kb, in_known in zip(keys, self._kb_index.search(keys), known_index.search(keys), strict=True):
            found: dict[int, Candidate] = {}
            hits = [(self._kb.name_rows[item], score) for item, score in in_kb]
            for name_row, score in hits + [
                (row, 0.95) for row in self._loose_names.get(loose_key(key), ())[:MAX_CANDIDATES]
            ]:
                candidate = found.setdefault(row := int(table.owners[name_row]), Candidate(row, 0.0))
                candidate.similarity = max(
                    candidate.similarity, score - 0.01 * min(table.scopes[name_row], Scope.BROAD)
                )
            for item, score in in_known:
                for row in self._known.aliases[aliases[item]]:
                    candidate = found.setdefault(row, Candidate(row, 0.0))
                    if score > candidate.known_similarity:
                        candidate.known_similarity, candidate.known_alias = score, aliases[item]
            counts = self._known.loose_aliases.get(loose_key(key), Counter())
            for row in counts:
                found.setdefault(row, Candidate(row, 0.0))
            for row, candidate in found.items():
                closest = max(candidate.similarity, candidate.known_similarity)
                candidate.weight = math.exp(8 * (closest - 1)) + counts[row]
            results.append(
                sorted(found.values(), key=lambda candidate: (-candidate.weight, candidate.row))[:_CANDIDATES_BY_NAME]
            )
        return results


def _needs_search(mention: Mention) -> bool:
    return mention.candidates is None and not mention.decided


def _merged(query: Query, by_name: list[Candidate], by_surface: list[Candidate]) -> list[Candidate]:
    """Add the best candidates of the abbreviation itself, and of the mentions that this one shortens."""
    merged = {candidate.row: candidate for candidate in by_name}
    for candidate in by_surface[:2]:
        merged.setdefault(candidate.row, Candidate(candidate.row, min(candidate.weight, 1) / 10))
    for earlier in query.longer:
        for candidate in earlier.candidates[:1]:
            merged.setdefault(candidate.row, Candidate(candidate.row, min(candidate.weight, 1) / 10, inherited=True))
    return list(merged.values())


def _name_mentions(document: Document) -> list[Query]:
    long_forms = find_abbreviations(document.text)
    queries = []
    for mention in document.mentions or ():
        surface = document.surface(mention)
        written_out = re.sub(r"[^\W_]+", lambda word: long_forms.get(word[0], word[0]), surface)
        # A mention that holds its own definition needs no expansion.
        queries.append(Query(mention, surface, long_forms.get(surface, surface if "(" in surface else written_out), []))
    earlier: defaultdict[str, dict[str, Query]] = defaultdict(dict)
    for query in sorted(queries, key=lambda query: query.mention.start):
        name_words = normalise(query.name).split()
        query.longer = list(earlier.get(" ".join(name_words), {}).values())[-_EARLIER_NAMES_KEPT:]
        if 1 < len(name_words) <= 8:
            initials = "".join(word[0] for word in name_words)
            cuts = range(1, len(name_words))
            for short in {initials, *(" ".join(part) for cut in cuts for part in (name_words[:cut], name_words[cut:]))}:
                if len(earlier[short]) < 10 * _EARLIER_NAMES_KEPT:
                    earlier[short].setdefault(" ".join(name_words), query)
    return queries
