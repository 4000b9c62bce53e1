"""The named features of each candidate of a mention in text. The part before the dot is the feature's group."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ontolink.base.text import content_stems, is_acronym, normalise
from ontolink.linking.candidates import Candidate, Query
from ontolink.linking.knowledge_base import KnowledgeBase, Profile
from ontolink.linking.known import KnownLinks, loose_key, qualifier, topic_words
from ontolink.linking.name_features import Features, key_stems, name_features, unmatched_weight
from ontolink.linking.passages import Passages

COMPARED_WITH_RIVALS = (
    *("prior.log", "names.similarity", "names.retrieval", "names.shared_words", "entity.popularity", "entity.degree"),
    *("names.uncovered_words", "known.uncovered_words", "names.unexplained_words"),
    *("entity.described", "known.alias_count", "known.entity_count", "known.similarity", "known.near"),
    *("known.collocations", "known.topic", "known.qualifier_near", "known.qualifier_collocations"),
    *("known.qualifier_topic", "context.description_near", "context.description_document", "context.neighbours_near"),
    *("context.neighbours_document", "context.other_mentions", "context.qualifier_in_document", "links.weighted"),
    *("links.outgoing", "links.count", "links.nearby", "links.shared", "links.same_qualifier", "links.same_entity"),
)
"""The features whose lead over the mention's other candidates is a feature too."""

_NEARBY_MENTIONS = 4
_MAX_SHARED_DEGREE = 300


class DocumentEvidence:
    """Works out the features of one document. Its tables are built once, so the cost grows with its length."""

    def __init__(self, kb: KnowledgeBase, known: KnownLinks, passages: Passages, queries: list[Query]) -> None:
        self._kb, self._known, self._passages, self._queries = kb, known, passages, queries
        self._topic = topic_words(passages, kb)
        self._keys = [normalise(query.name) for query in queries]
        self._beliefs = [self._first_guess(query, key) for query, key in zip(queries, self._keys, strict=True)]
        # Each distinct name votes once, however often it is repeated.
        self._votes = dict(zip(self._keys, self._beliefs, strict=True))
        self._mention_stems = frozenset(stem for key in self._votes for stem in content_stems(key))
        self._support: defaultdict[int, float] = defaultdict(float)
        self._second_hand: defaultdict[int, float] = defaultdict(float)
        self._qualifiers: Counter[tuple[str, ...]] = Counter()
        for key, beliefs in self._votes.items():
            self._qualifiers.update({qualifier(kb.profile(row), key) for row in beliefs} - {()})
            for row, belief in beliefs.items():
                self._support[row] += belief
                for other in self._specific_neighbours(row, belief):
                    self._second_hand[other] += belief
        self._supported = frozenset(self._support)
        self._per_name: dict[tuple[str, int], Features] = {}

    def _first_guess(self, query: Query, key: str) -> dict[int, float]:
        counts = self._known.aliases.get(key, Counter())
        weights = {c.row: prior + counts[c.row] for c, prior in zip(query.candidates, query.priors(), strict=True)}
        return {row: weight / sum(weights.values()) for row, weight in weights.items()}

    def _specific_neighbours(self, row: int, belief: float) -> frozenset[int]:
        is_telling = belief >= 0.3 and self._kb.degrees[row] <= _MAX_SHARED_DEGREE
        return self._kb.profile(row).neighbours if is_telling else frozenset()

    def rows(self) -> Iterator[tuple[Features, str]]:
        """Yield the features of every candidate of every mention, with the entity's name that is closest."""
        for position, query in enumerate(self._queries):
            key, near = self._keys[position], self._passages.near(query.mention)
            collocations = self._passages.collocations(query.mention)
            around = range(max(position - _NEARBY_MENTIONS, 0), min(position + _NEARBY_MENTIONS + 1, len(self._keys)))
            nearby: defaultdict[int, float] = defaultdict(float)
            for beliefs in (self._beliefs[other] for other in around if self._keys[other] != key):
                for row, belief in beliefs.items():
                    nearby[row] += belief
            of_mention = self._of_mention(query, key)
            alias_counts = (
                self._known.aliases.get(key, Counter()),
                self._known.loose_aliases.get(loose_key(key), Counter()),
            )
            totals = [
                sum(counts[c.row] for c in query.candidates) for counts in (*alias_counts, self._known.entity_counts)
            ]
            for rank, (candidate, prior) in enumerate(zip(query.candidates, query.priors(), strict=True)):
                row, profile = candidate.row, self._kb.profile(candidate.row)
                names, closest = self._kb.remembered(name_features, query.name, row)
                if (key, row) not in self._per_name:
                    self._per_name[key, row] = self._in_document(key, row, profile)
                label_adds = qualifier(profile, key)
                yield (
                    {
                        "prior.prior": prior,
                        "prior.log": math.log(prior + 1e-5),
                        "prior.rank": 1 / (1 + rank),
                        **of_mention,
                        **names,
                        **self._per_name[key, row],
                        **_of_retrieval(query, candidate),
                        "known.alias_count": math.log1p(alias_counts[0][row]),
                        "known.alias_share": alias_counts[0][row] / (totals[0] + 1),
                        "known.loose_share": alias_counts[1][row] / (totals[1] + 1),
                        "known.alias_total": math.log1p(totals[1]),
                        "known.entity_share": self._known.entity_counts[row] / (totals[2] + 1),
                        "known.near": self._known.near.fit(row, near),
                        "known.collocations": self._known.collocations.fit(row, collocations),
                        "known.qualifier_near": self._known.near.fit(label_adds, near),
                        "known.qualifier_collocations": self._known.collocations.fit(label_adds, collocations),
                        "context.description_near": self._overlap(profile.stems.intersection(near), key),
                        "context.neighbours_near": self._overlap(self._kb.neighbour_stems(row).intersection(near), key),
                        "links.nearby": math.log1p(
                            math.fsum(nearby[other] for other in profile.neighbours.intersection(nearby))
                        ),
                    },
                    candidate.known_alias
                    if candidate.known_similarity > max(candidate.similarity, 0.5)
                    else closest.text,
                )

    def _of_mention(self, query: Query, key: str) -> Features:
        return {
            "mention.candidates": math.log(len(query.candidates) or 1),
            "mention.given": query.mention.candidates is not None,
            "mention.words": math.log1p(key.count(" ")),
            "mention.acronym": is_acronym(query.surface),
            "mention.capitalised": query.surface[0].isupper(),
            "mention.expanded": query.name != query.surface,
            "mention.shortened": bool(query.longer),
            "mention.company": math.log(len(self._votes)),
            "known.present": bool(self._known.entity_counts),
        }

    def _overlap(self, stems: Iterable[str], key: str) -> float:
        """Weigh shared words by rarity, leaving out the mention's own. fsum makes a set's order irrelevant."""
        own = key_stems(key)
        return math.log1p(math.fsum(self._kb.rarity(stem) ** 2 for stem in stems if stem not in own))

    def _in_document(self, key: str, row: int, profile: Profile) -> Features:
        """Return the features that are the same for every mention of one name."""
        kb, known, own_votes, in_text = self._kb, self._known, self._votes[key], self._passages.stem_counts.keys()
        label_adds, entity = qualifier(profile, key), kb.graph.entities[row]
        added_stems = profile.names[0].stems - key_stems(key)
        support = {
            other: self._support[other] - own_votes.get(other, 0) for other in profile.neighbours & self._supported
        }
        own_second_hand = [
            (self._specific_neighbours(other, belief), belief) for other, belief in own_votes.items() if belief >= 0.3
        ]
        shared = math.fsum(
            (self._second_hand[other] - sum(belief for near, belief in own_second_hand if other in near))
            / math.log(2 + kb.degrees[other])
            for other in self._specific_neighbours(row, 1.0)
            if other in self._second_hand
        )
        neighbour_stems = kb.neighbour_stems(row)
        return {
            "entity.popularity": math.log1p(entity.popularity) / 3,
            "entity.degree": math.log1p(kb.degrees[row]),
            "entity.described": bool(entity.definitions),
            "entity.names": math.log(len(profile.names)),
            "known.entity_count": math.log1p(known.entity_counts[row]),
            "known.topic": known.topics.fit(row, self._topic),
            "known.qualifier_topic": known.topics.fit(label_adds, self._topic),
            "context.description_document": self._overlap(filter(in_text.__contains__, profile.stems), key),
            "context.description_length": math.log1p(len(profile.stems)),
            "context.neighbours_document": self._overlap(filter(in_text.__contains__, neighbour_stems), key),
            "context.other_mentions": self._overlap(profile.stems & self._mention_stems, key),
            "context.qualifier_in_document": sum(stem in in_text for stem in added_stems) / (len(added_stems) or 1),
            "context.label_is_mentioned": profile.bare_label != key and profile.bare_label in self._votes,
            "links.weighted": math.log1p(max(math.fsum(support.values()), 0)),
            "links.outgoing": math.log1p(
                max(math.fsum(support[other] for other in support.keys() & profile.outgoing), 0)
            ),
            "links.count": math.log1p(len(support.keys() - own_votes.keys())),
            "links.from_rivals": math.fsum(
                belief for other, belief in own_votes.items() if row in kb.profile(other).outgoing
            ),
            "links.to_rivals": math.fsum(belief for other, belief in own_votes.items() if other in profile.outgoing),
            "known.uncovered_words": unmatched_weight(
                key_stems(key), profile.name_beginnings | known.beginnings.get(row, frozenset()), kb
            ),
            "links.among_rivals": math.log1p(len(support.keys() & own_votes.keys())),
            "links.shared": math.log1p(max(shared, 0) / math.sqrt(1 + kb.degrees[row])),
            "links.same_qualifier": math.log(max(self._qualifiers[label_adds], 1)),
            "links.same_entity": min(self._support.get(row, 0) - own_votes.get(row, 0), 2),
        }


def _of_retrieval(query: Query, candidate: Candidate) -> Features:
    return {
        "names.retrieval": candidate.similarity,
        "known.similarity": candidate.known_similarity,
        "links.inherited": candidate.inherited,
        "links.best_of_longer": any(c.row == candidate.row for earlier in query.longer for c in earlier.candidates[:1]),
    }
