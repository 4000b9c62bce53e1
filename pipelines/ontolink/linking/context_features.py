"""The features of a candidate that come from the text around its mention, and from the text's other mentions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ontolink.base.text import content_stems, normalise
from ontolink.linking.candidates import Query
from ontolink.linking.knowledge_base import KnowledgeBase, Profile
from ontolink.linking.known import KnownLinks, qualifier, topic_words
from ontolink.linking.passages import Passages

CONTEXT_FEATURES = (
    # Of one name and one entity, wherever the name stands in the document:
    *("known.topic", "known.qualifier_topic", "context.description_document", "context.description_length"),
    *("context.neighbours_document", "context.other_mentions", "context.qualifier_in_document"),
    *("context.label_is_mentioned", "names.undescribed_words", "links.weighted", "links.outgoing", "links.count"),
    *("links.shared", "links.same_qualifier", "links.same_entity", "mention.company"),
    # Of one mention and one entity:
    *("known.near", "known.collocations", "known.qualifier_near", "known.qualifier_collocations"),
    *("context.description_near", "context.neighbours_near", "links.nearby", "links.best_of_longer"),
)

_NEARBY_MENTIONS = 4
_MAX_SHARED_DEGREE = 300
_MIN_TELLING_BELIEF = 0.3


class _InDocument(NamedTuple):
    """What is the same for every mention of one name."""

    features: tuple[float, ...]
    label_adds: tuple[str, ...]


@lru_cache(maxsize=1 << 14)
def _key_stems(key: str) -> frozenset[str]:
    return frozenset(content_stems(key))


class DocumentEvidence:
    """Works out the features of one document. Its tables are built once, so the cost grows with its length."""

    def __init__(self, kb: KnowledgeBase, known: KnownLinks, passages: Passages, queries: list[Query]) -> None:
        self._kb, self._known, self._passages, self._queries = kb, known, passages, queries
        self._topic = topic_words(passages, kb) if known.texts else []
        self._keys = [normalise(query.name) for query in queries]
        self._beliefs = [self._first_guess(query, key) for query, key in zip(queries, self._keys, strict=True)]
        # Each distinct name votes once, however often it is repeated.
        self._votes = dict(zip(self._keys, self._beliefs, strict=True))
        self._mention_stems = frozenset(stem for key in self._votes for stem in _key_stems(key))
        self._text_stems = frozenset(passages.stem_counts)
        self._support: defaultdict[int, float] = defaultdict(float)
        self._second_hand: defaultdict[int, float] = defaultdict(float)
        self._own_second_hand: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        self._qualifiers: Counter[tuple[str, ...]] = Counter()
        for key, beliefs in self._votes.items():
            self._qualifiers.update({qualifier(kb.profile(row), key) for row in beliefs} - {()})
            for row, belief in beliefs.items():
                self._support[row] += belief
                for other in self._specific_neighbours(row) if belief >= _MIN_TELLING_BELIEF else ():
                    self._second_hand[other] += belief
                    self._own_second_hand[key][other] += belief
        self._supported, self._second_hand_rows = frozenset(self._support), frozenset(self._second_hand)
        self._per_name: dict[tuple[str, int], _InDocument] = {}

    def _first_guess(self, query: Query, key: str) -> dict[int, float]:
        counts = self._known.aliases.get(key, Counter())
        weights = {c.row: prior + counts[c.row] for c, prior in zip(query.candidates, query.priors(), strict=True)}
        total = sum(weights.values())
        return {row: weight / total for row, weight in weights.items()}

    def _specific_neighbours(self, row: int) -> frozenset[int]:
        return self._kb.profile(row).neighbours if self._kb.degrees[row] <= _MAX_SHARED_DEGREE else frozenset()

    def rows(self) -> Iterator[tuple[float, ...]]:
        """Yield the `CONTEXT_FEATURES` of every candidate of every mention."""
        kb, known = self._kb, self._known
        for position, query in enumerate(self._queries):
            key, near = self._keys[position], self._passages.near(query.mention)
            near_stems, collocations = frozenset(near), self._passages.collocations(query.mention)
            around = range(max(position - _NEARBY_MENTIONS, 0), min(position + _NEARBY_MENTIONS + 1, len(self._keys)))
            nearby: defaultdict[int, float] = defaultdict(float)
            for beliefs in (self._beliefs[other] for other in around if self._keys[other] != key):
                for row, belief in beliefs.items():
                    nearby[row] += belief
            nearby_rows = frozenset(nearby)
            best_of_longer = {candidate.row for earlier in query.longer for candidate in earlier.candidates[:1]}
            for row, _, _ in query.candidates:
                profile = kb.profile(row)
                if (key, row) not in self._per_name:
                    self._per_name[key, row] = self._in_document(key, row, profile)
                in_document, label_adds = self._per_name[key, row]
                yield (
                    *in_document,
                    known.near.fit(row, near),
                    known.collocations.fit(row, collocations),
                    known.near.fit(label_adds, near),
                    known.collocations.fit(label_adds, collocations),
                    self._overlap(profile.stems & near_stems, key),
                    self._overlap(kb.neighbour_stems(row) & near_stems, key),
                    _log_sum(map(nearby.__getitem__, profile.neighbours & nearby_rows)),
                    row in best_of_longer,
                )

    def _overlap(self, stems: frozenset[str], key: str) -> float:
        """Weigh shared words by rarity, leaving out the mention's own."""
        return _log_sum(self._kb.rarity(stem) ** 2 for stem in stems - _key_stems(key)) if stems else 0.0

    def _in_document(self, key: str, row: int, profile: Profile) -> _InDocument:
        kb, known, own_votes, in_text = self._kb, self._known, self._votes[key], self._text_stems
        label_adds, added_stems = qualifier(profile, key), profile.label_stems - _key_stems(key)
        support = {
            other: self._support[other] - own_votes.get(other, 0) for other in profile.neighbours & self._supported
        }
        own_second_hand = self._own_second_hand[key]
        shared = math.fsum(
            (self._second_hand[other] - own_second_hand.get(other, 0)) / math.log(2 + kb.degrees[other])
            for other in self._specific_neighbours(row) & self._second_hand_rows
        )
        features = (
            known.topics.fit(row, self._topic),
            known.topics.fit(label_adds, self._topic),
            self._overlap(profile.stems & in_text, key),
            math.log1p(len(profile.stems)),
            self._overlap(kb.neighbour_stems(row) & in_text, key),
            self._overlap(profile.stems & self._mention_stems, key),
            len(added_stems & in_text) / (len(added_stems) or 1),
            profile.bare_label != key and profile.bare_label in self._votes,
            min(math.fsum(map(kb.rarity, _key_stems(key) - profile.stems)), 3),
            _log_sum(support.values()),
            _log_sum(support[other] for other in support.keys() & profile.outgoing),
            math.log1p(len(support.keys() - own_votes.keys())),
            _log_sum([shared / math.sqrt(1 + kb.degrees[row])]),
            math.log(max(self._qualifiers[label_adds], 1)),
            min(self._support.get(row, 0) - own_votes.get(row, 0), 2),
            math.log(len(self._votes)),
        )
        return _InDocument(features, label_adds)


def _log_sum(values: Iterable[float]) -> float:
    """fsum makes the order of a set irrelevant, and with it Python's random hashes."""
    return math.log1p(max(math.fsum(values), 0))
