"""What annotated documents teach without any training: aliases, counts, and the company that entities keep."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from ontolink.base.arrays import ints
from ontolink.base.text import normalise
from ontolink.data.documents import Document, Relation
from ontolink.linking.abbreviations import find_abbreviations
from ontolink.linking.knowledge_base import KnowledgeBase, Profile
from ontolink.linking.name_index import ListedNames, NameIndex
from ontolink.linking.passages import Passages
from ontolink.linking.word_forms import loose_key

_TOPIC_WORDS = 25


class ContextCounts:
    """How often each word was seen with each key."""

    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._by_key: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
        self._sizes: Counter[Hashable] = Counter()
        self._overall: Counter[str] = Counter()
        self._size = 0

    def add(self, key: Hashable, context: Sequence[str]) -> None:
        """Count one occurrence."""
        self._by_key[key].update(context)
        self._overall.update(context)
        self._sizes[key] += len(context)
        self._size += len(context)

    def fit(self, key: Hashable, context: Sequence[str]) -> float:
        """Return how much likelier these words are with this key than in general, as a mean logarithm."""
        if key not in self._by_key or not context:
            return 0.0
        counts, overall, scale = self._by_key[key], self._overall, self._size / self._smoothing
        gain = sum(math.log1p(counts[word] * scale / (overall[word] + 3)) for word in context if word in counts)
        return gain / len(context) - math.log1p(self._sizes[key] / self._smoothing)


def topic_words(passages: Passages, kb: KnowledgeBase) -> list[str]:
    """Return the stems that say most about a document."""
    counts = passages.stem_counts
    return heapq.nlargest(_TOPIC_WORDS, counts, key=lambda stem: (1 + math.log(counts[stem])) * (1 + kb.rarity(stem)))


def qualifier(profile: Profile, surface_key: str) -> tuple[str, ...]:
    """Return what a label adds to a mention. It generalises: "national football team" is learnt from any country."""
    said = surface_key.split()
    return tuple(word for word in profile.label_words if word not in said and not word.isdigit())


class KnownLinks:
    """Counts from the mentions that have a gold entity."""

    def __init__(self, kb: KnowledgeBase, documents: Iterable[Document] = ()) -> None:
        self._kb = kb
        self.aliases: defaultdict[str, Counter[int]] = defaultdict(Counter)
        """The entities of each normalised mention, and of its long form."""
        self.loose_aliases: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.answers: defaultdict[str, dict[int, Relation]] = defaultdict(dict)
        """The entities of each normalised term. Having no context, a term means the same wherever it stands."""
        self.entity_counts: Counter[int] = Counter()
        self.near, self.collocations, self.topics = ContextCounts(300), ContextCounts(40), ContextCounts(300)
        self.texts: list[Document] = []
        """The documents that are running text."""
        self.unknown_ids = 0
        """The number of mentions whose gold is not in the knowledge base."""
        for document in documents:
            self._add(document)

    @cached_property
    def names(self) -> NameIndex:
        """The aliases, to be searched and compared as the knowledge base's own names are."""
        pairs = sorted((row, alias) for alias, rows in self.aliases.items() for row in rows if alias)
        aliases, kb = [alias for _, alias in pairs], self._kb
        names = ListedNames.of(aliases, aliases, ints(row for row, _ in pairs), np.zeros(len(pairs), np.int64))
        return NameIndex(names, np.ones(len(kb.graph), bool), kb.standing, kb.name_model)

    def _add(self, document: Document) -> None:
        kb, long_forms = self._kb, find_abbreviations(document.text)
        linked = []
        for mention in document.mentions or ():
            rows = [row for row in map(kb.find, mention.gold_ids) if row is not None]
            self.unknown_ids += bool(mention.gold_ids) and not rows
            surface = document.surface(mention)
            self.entity_counts.update(rows)
            for key in map(normalise, dict.fromkeys((surface, long_forms.get(surface, surface)))) if rows else ():
                self.aliases[key].update(rows)
                self.loose_aliases[loose_key(key)].update(rows)
            linked += [(mention, row) for row in rows]
        if document.is_term:
            for mention, row in linked:
                self.answers[normalise(document.text)][row] = "broader" if mention.relation == "broader" else "exact"
            return
        self.texts.append(document)
        passages = Passages(document.text)
        topical: dict[Hashable, None] = {}
        for mention, row in linked:
            near, collocations = passages.near(mention), passages.collocations(mention)
            for counted in (row, qualifier(kb.profile(row), normalise(document.surface(mention)))):
                self.near.add(counted, near)
                self.collocations.add(counted, collocations)
                topical[counted] = None
        topic = topic_words(passages, kb)
        for topical_key in topical:
            self.topics.add(topical_key, topic)
