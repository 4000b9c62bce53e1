"""Compares mentions' names with all the names of their candidates, for whole columns of pairs at once."""

from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from ontolink.base.arrays import Floats, Ints, among, expand_ranges, pair_keys
from ontolink.data.graph import Scope
from ontolink.linking.name_index import NameIndex
from ontolink.linking.readings import Readings
from ontolink.linking.word_alignment import Columns, NameWords, align_words, unmatched_weight
from ontolink.linking.word_forms import loose_key
from ontolink.search.dense import row_cosines


class ClosestNames(NamedTuple):
    """For each pair of a mention's name and an entity: the reading and the entity's name that agree best, and how."""

    readings: Ints
    names: Ints
    closeness: Floats
    features: Columns


def spelling_ratios(lefts: np.ndarray, rights: np.ndarray) -> Floats:
    """Return the share of characters that each pair of texts has in common, in order."""
    return np.asarray(process.cpdist(lefts.tolist(), rights.tolist(), scorer=fuzz.ratio, dtype=np.float32) / 100)


def compare_names(
    index: NameIndex, rarity: dict[str, float], readings: Readings, names: Ints, rows: Ints
) -> ClosestNames:
    """Compare every reading of each name with every name of the entity beside it. There must be at least one pair."""
    pairs, lefts = expand_ranges(readings.starts[names], readings.counts[names])
    positions, entity_names = expand_ranges(index.starts[rows[pairs]], index.counts[rows[pairs]])
    pairs, lefts, keys = pairs[positions], lefts[positions], index.key_numbers[entity_names]
    starts = np.searchsorted(pairs, np.arange(len(names)))

    # The readings and the names that occur are numbered in one list, the readings first.
    used_keys, rights = np.unique(keys, return_inverse=True)
    rights += len(readings.keys)
    texts = np.array([*readings.keys, *index.keys[used_keys].tolist()], object)
    loose = np.array(list(map(loose_key, texts.tolist())), object)
    words = NameWords(texts.tolist(), rarity)

    cosines = row_cosines(readings.vectors, lefts, index.vectors(used_keys), keys)
    ratios = spelling_ratios(loose[lefts], loose[rights])
    is_equal, scopes = texts[lefts] == texts[rights], np.minimum(index.scopes[entity_names], Scope.BROAD)
    is_misread = readings.denies[lefts] & ~words.is_negated[rights]
    # This only chooses which two names the features describe. The model weighs the features.
    closeness = (cosines + ratios) / 2 + 0.2 * (ratios == 1) + 0.1 * is_equal - 0.005 * scopes - is_misread
    closeness -= 0.05 * readings.respelt[lefts] + 0.2 * (1 - readings.shares[lefts])
    best = np.flatnonzero(closeness == np.maximum.reduceat(closeness, starts)[pairs])
    best = best[np.searchsorted(pairs[best], np.arange(len(names)))]

    is_whole = lefts == (readings.starts + readings.denies[readings.starts])[names][pairs]
    left, right, label = lefts[best], rights[best], rights[starts]
    features = align_words(words, left, right, index.model) | {
        "equal": is_equal[best],
        "stems_equal": ratios[best] == 1,
        "label_stems_equal": loose[left] == loose[label],
        "scope": scopes[best],
        "similarity": ratios[best],
        "best_similarity": np.maximum.reduceat(ratios * ~is_misread, starts),
        "cosine": cosines[best],
        "best_cosine": np.maximum.reduceat(cosines * ~is_misread, starts),
        "whole_cosine": np.maximum.reduceat(cosines * is_whole, starts),
        "mean_cosine": np.add.reduceat(cosines * is_whole, starts) / index.counts[rows],
        "uncovered_words": _uncovered_words(words, left, rows, rights, rows[pairs]),
        "reading_share": readings.shares[left],
        "respelt": readings.respelt[left],
    }
    return ClosestNames(left, entity_names[best], closeness[best], features)


def _uncovered_words(words: NameWords, lefts: Ints, rows: Ints, names: Ints, owners: Ints) -> Floats:
    """Weigh the words of each left name that begin unlike every word in all `names` that its entity owns."""
    owned = np.unique(pair_keys(owners, names))
    positions, name_words, _ = words.of(owned & 0xFFFFFFFF)
    pairs, left_words, starts = words.of(lefts)
    is_covered = among(
        pair_keys(rows[pairs], words.beginnings[left_words]),
        pair_keys((owned >> 32)[positions], words.beginnings[name_words]),
    )
    return unmatched_weight(words.weights[left_words] * ~is_covered, starts)
