"""Proposes the spans of an unmarked text that may be mentions. The linker then tells how likely each is."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress

from msgspec.structs import asdict

from ontolink.base.text import normalise
from ontolink.data.documents import Mention
from ontolink.data.graph import Scope
from ontolink.linking.abbreviations import find_abbreviations
from ontolink.linking.index_cache import restored
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.linking.name_scanning import NameSet, scan, tokens_of
from ontolink.linking.readings import ABBREVIATED_GENUS
from ontolink.linking.word_forms import CLASS_OF, commonness

_WORD_BEFORE = re.compile(r"(?<![\w'’-])([A-Za-z][A-Za-z0-9-]*)[ -]\Z")
_WORD_AFTER = re.compile(r" ([A-Za-z]{3,})(?![\w'’-])")
# "Fig. 2" is no fruit.
_NUMBERED_ABBREVIATION = re.compile(r"[A-Z][a-z]{1,3}\. ?\d")
_LONGEST_WORD = 40
_MAX_WORDS_BEFORE = 2
_MAX_ADDED_COMMONNESS = 5.4
"""More common words, such as "new" and "found", are hardly ever part of a term."""


class Spot(Mention):
    """A span that may be a mention: a name, a form derived from one, or either with the words beside it."""

    added_before: int = 0
    added_after: int = 0
    is_derived: bool = False

    @property
    def is_widened(self) -> bool:
        """Whether it takes in neighbouring words, as "elderly patients" does."""
        return bool(self.added_before or self.added_after)

    @property
    def is_name(self) -> bool:
        """Whether it is just one of the names."""
        return not (self.is_widened or self.is_derived)


def spotted_names(kb: KnowledgeBase) -> NameSet:
    """Return a knowledge base's labels and exact synonyms."""

    def build() -> dict[str, object]:
        table = kb.graph.name_table
        is_wanted = kb.findable[table.owners] & (table.ranks <= Scope.EXACT)
        return vars(NameSet({name.text for name in compress(table.names, is_wanted.tolist())}))

    return restored(NameSet, kb.cache.get("spotted-names", build))


class Spotter:
    """Finds spans, and counts how often the known documents mark each name and word."""

    def __init__(self, kb: KnowledgeBase, known: KnownLinks, names: NameSet | None = None) -> None:
        """Spotters with different known links can share the knowledge base's `spotted_names`."""
        marked = [text.surface(one) for text in known.texts for one in text.mentions or () if one.gold_ids]
        self._kb = kb
        self._sets = [names or spotted_names(kb), *([NameSet({*marked, *known.answers})] if known.aliases else [])]
        self.seen: Counter[str] = Counter()
        """How often each normalised name was found in the known documents."""
        self.marked: Counter[str] = Counter()
        """How many of those spans the documents mark."""
        self.words: Counter[str] = Counter()
        """How often each word, in its `numberless_form`, stands in the known documents."""
        self.marked_words = Counter(token.numberless for surface in marked for token in tokens_of(surface))
        """How often it is part of a mention there."""
        for document in known.texts:
            spans = {(mention.start, mention.end) for mention in document.mentions or () if mention.gold_ids}
            for spot in self._names_in(document.text):
                self.seen[key := normalise(document.surface(spot))] += 1
                self.marked[key] += (spot.start, spot.end) in spans
            self.words.update(token.numberless for token in tokens_of(document.text))

    def spots(self, text: str) -> list[Mention]:
        """Return every span that may be a mention, in order. They may overlap."""
        found = list(self._names_in(text))
        found += [wider for spot in found if not spot.is_derived for wider in _widened(text, spot)]
        distinct = {(spot.start, spot.end): spot for spot in reversed(found)}
        return [distinct[span] for span in sorted(distinct)]

    def _names_in(self, text: str) -> Iterator[Spot]:
        """Find the names, and the short forms that stand for one in this text."""
        short_forms, partly_named, unnamed = [], set(), set()
        for short, long in find_abbreviations(text).items():
            ends = [end for _, end, is_derived in scan(long, self._sets) if not is_derived]
            if not ends:
                unnamed.add(short)
                continue
            short_forms.append(short)
            if len(long) not in ends:
                partly_named.add(short)
        for short_name, initial, species in {
            found[0]: (found[0], *found.groups()) for found in ABBREVIATED_GENUS.finditer(text)
        }.values():
            genera = self._kb.names.genera.get((initial.lower(), species), ())
            if any(f"{genus} {species}" in self._sets[0] for genus in genera):
                short_forms.append(short_name)
        for start, end, is_derived in scan(text, [*self._sets, NameSet(short_forms)]):
            if (surface := text[start:end]) not in unnamed and not _NUMBERED_ABBREVIATION.match(text, start):
                yield Spot(start, end, is_derived=is_derived or surface in partly_named)


def _may_be_added(word: str) -> bool:
    return word.lower() not in CLASS_OF and commonness(word.lower()) < _MAX_ADDED_COMMONNESS


def _widened(text: str, spot: Spot) -> Iterator[Spot]:
    """A name is often only the head of its mention, or stands before the head: "renal tumour", "cheese rind"."""
    start = spot.start
    for count in range(1, 1 + _MAX_WORDS_BEFORE):
        if not (before := _WORD_BEFORE.search(text, max(start - _LONGEST_WORD, 0), start)) or not _may_be_added(
            before[1]
        ):
            break
        yield Spot(start := before.start(), spot.end, added_before=count)
    if (after := _WORD_AFTER.match(text, spot.end)) and _may_be_added(after[1]):
        yield Spot(spot.start, after.end(), added_after=1)


def without_overlaps(linked: list[Mention]) -> list[Mention]:
    """Of linked spots that overlap, keep the likeliest. One without an entity stays only if it is just a name."""
    taken: set[int] = set()
    kept = []
    for spot in sorted(linked, key=lambda spot: -(spot.confidence or 0)):
        is_shown = spot.entity is not None or (isinstance(spot, Spot) and spot.is_name)
        if is_shown and taken.isdisjoint(span := range(spot.start, spot.end)):
            taken.update(span)
            fields = asdict(spot)
            kept.append(Mention(**{name: fields[name] for name in Mention.__struct_fields__}))
    return sorted(kept, key=lambda mention: mention.start)
