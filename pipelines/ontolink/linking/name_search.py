"""Finds the entities that a name may mean: by spelling, by meaning, by its parts, and above those in the hierarchy."""

from collections.abc import Sequence

import numpy as np

from ontolink.base.arrays import Bools, best_per_pair, group_max, ints, ranks_within
from ontolink.data.graph import Scope
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.name_index import Hits, NameIndex
from ontolink.linking.readings import Readings
from ontolink.linking.word_forms import NEGATIONS, content_words

_KEYS_RETRIEVED = 24
_ENTITIES_BY_SPELLING = 6
_ENTITIES_BY_MEANING = 10
_ENTITIES_BY_PARTS = 5
_ENTITIES_WITH_PARENTS = 3
# Where a name is found as it stands, the far rivals are hardly ever right, and would be most of the work.
_ENTITIES_BESIDE_AN_EQUAL = 6
_MIN_SPELLING = 0.15
_MIN_MEANING = 0.25
_MAX_PART_WORDS = 4
_MAX_WORDS_CUT = 12
# Entities of exactly the mention's name all go on to be told apart by the context; near misses by popularity alone.
_MAX_HOMONYMS = 5000
_MAX_NEAR_HOMONYMS = 30
# What each step away from an exact label takes off a likeness of 1.
_SCOPE_COST, _SAME_WORDS_COST, _RESPELLING_COST, _SHORTENING_COST, _PARENT_COST = 0.01, 0.04, 0.05, 0.15, 0.3


def search_names(kb: KnowledgeBase, indexes: Sequence[NameIndex], names: Sequence[str]) -> Hits:
    """Return each name's position beside the rows of its candidates, in that order, with a likeness from 0 to 1."""
    readings = Readings(names, [True] * len(names), kb.names)
    found = _merged([hits for index in indexes for hits in _search(index, readings)])
    found = _merged([found, _parents(kb, found)])
    has_equal = (
        group_max(found[0], found[2], len(names))[found[0]] >= 1 - _SAME_WORDS_COST - _SCOPE_COST * Scope.RELATED
    )
    return _merged([_best(_only(found, has_equal), _ENTITIES_BESIDE_AN_EQUAL), _only(found, ~has_equal)])


def _search(index: NameIndex, readings: Readings) -> list[Hits]:
    costs = _RESPELLING_COST * readings.respelt + _SHORTENING_COST * (1 - readings.shares)

    def entities(hits: Hits, least: float, most_bearers: int = _MAX_NEAR_HOMONYMS) -> Hits:
        queries, keys, scores = _only(hits, hits[2] >= least)
        # What a mention says that it is not must find only names that deny something too.
        is_misread = readings.denies[queries]
        is_misread[is_misread] = [NEGATIONS.isdisjoint(key.split()) for key in index.keys[keys[is_misread]]]
        queries, keys, scores = _only((queries, keys, scores), ~is_misread)
        positions, rows, scopes = index.bearers(keys, most_bearers)
        likeness = (scores.clip(0, 1) - costs[queries])[positions] - _SCOPE_COST * np.minimum(scopes, Scope.BROAD)
        return best_per_pair(readings.owners[queries[positions]], rows, likeness.clip(0).astype(np.float32))

    queries, keys = index.with_same_words(readings.keys)
    is_equal = np.array(readings.keys, object)[queries] == index.keys[keys]
    return [
        entities((queries, keys, 1 - _SAME_WORDS_COST * ~is_equal), 0, _MAX_HOMONYMS),
        _best(
            entities(index.nearest_in_spelling(readings.keys, _KEYS_RETRIEVED), _MIN_SPELLING), _ENTITIES_BY_SPELLING
        ),
        _best(
            entities(index.nearest_in_meaning(readings.vectors, _KEYS_RETRIEVED), _MIN_MEANING), _ENTITIES_BY_MEANING
        ),
        _best(entities(_named_parts(index, readings), 0), _ENTITIES_BY_PARTS),
    ]


def _named_parts(index: NameIndex, readings: Readings) -> Hits:
    """Find the runs of a reading's words that are names themselves: "patient" in "elderly cirrhotic patients"."""
    parts, owners, shares = [], [], []
    for number, key in enumerate(readings.keys):
        words = content_words(key)[:_MAX_WORDS_CUT]
        for length in range(1, min(len(words), _MAX_PART_WORDS + 1)):
            starts = range(len(words) - length + 1)
            parts += [" ".join(words[start : start + length]) for start in starts]
            owners += [number] * len(starts)
            shares += [length / len(words)] * len(starts)
    positions, keys = index.with_same_words(parts)
    return ints(owners)[positions], keys, 0.4 + 0.4 * np.array(shares)[positions]


def _parents(kb: KnowledgeBase, found: Hits) -> Hits:
    """Where a knowledge base lacks the very thing, its siblings are found, and their parent is the answer."""
    names, rows, likeness = _only(found, ranks_within(found[0], found[2]) < _ENTITIES_WITH_PARENTS)
    positions, parents = kb.parents(rows)
    return names[positions], parents, (likeness[positions] - _PARENT_COST).clip(0)


def _best(hits: Hits, k: int) -> Hits:
    """Keep each name's k best entities, and any that tie with the last of them."""
    names, _, likeness = hits
    least = np.zeros(names.max(initial=0) + 1, np.float32)
    is_last = ranks_within(names, likeness) == k - 1
    least[names[is_last]] = likeness[is_last]
    return _only(hits, likeness >= least[names])


def _only(hits: Hits, kept: Bools) -> Hits:
    return hits[0][kept], hits[1][kept], hits[2][kept]


def _merged(parts: list[Hits]) -> Hits:
    names, rows, likeness = map(np.concatenate, zip(*parts, strict=True))
    return best_per_pair(names, rows, likeness.astype(np.float32))
