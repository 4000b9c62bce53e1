"""What annotated documents teach without any training: aliases, counts, and the company that entities keep."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from ontolink.base.text import content_stems, normalise
from ontolink.data.documents import Document
from ontolink.linking.abbreviations import find_abbreviations
from ontolink.linking.knowledge_base import KnowledgeBase, Profile, beginnings
from ontolink.linking.passages import Passages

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


@lru_cache(maxsize=1 << 12)
def loose_key(text: str) -> str:
    """Return a form of a name that ignores word order and inflection."""
    return " ".join(sorted(content_stems(text)))


class KnownLinks:
    """Counts from the mentions that have a gold entity."""

    def __init__(self, kb: KnowledgeBase, documents: Iterable[Document] = ()) -> None:
        self.aliases: defaultdict[str, Counter[int]] = defaultdict(Counter)
        """The entities of each normalised mention, and of its long form."""
        self.loose_aliases: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.entity_counts: Counter[int] = Counter()
        self.beginnings: dict[int, frozenset[str]] = {}
        """The `beginnings` of the words in each entity's aliases."""
        self.near, self.collocations, self.topics = ContextCounts(300), ContextCounts(40), ContextCounts(300)
        self.documents: list[Document] = []
        self.unknown_ids = 0
        """The number of mentions whose gold is not in the knowledge base."""
        for document in documents:
            self._add(kb, document)

    def _add(self, kb: KnowledgeBase, document: Document) -> None:
        self.documents.append(document)
        passages, long_forms = Passages(document.text), find_abbreviations(document.text)
        topical: dict[Hashable, None] = {}
        for mention in document.mentions or ():
            rows = [row for row in map(kb.find, mention.gold_ids) if row is not None]
            self.unknown_ids += bool(mention.gold_ids) and not rows
            surface = document.surface(mention)
            near, collocations = passages.near(mention), passages.collocations(mention)
            for row in rows:
                self.entity_counts[row] += 1
                for name in dict.fromkeys((surface, long_forms.get(surface, surface))):
                    self.aliases[normalise(name)][row] += 1
                    self.loose_aliases[loose_key(name)][row] += 1
                    self.beginnings[row] = beginnings(content_stems(name)).union(self.beginnings.get(row, ()))
                for key in (row, qualifier(kb.profile(row), normalise(surface))):
                    self.near.add(key, near)
                    self.collocations.add(key, collocations)
                    topical[key] = None
        topic = topic_words(passages, kb)
        for topical_key in topical:
            self.topics.add(topical_key, topic)
