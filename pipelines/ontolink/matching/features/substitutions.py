"""Learns from the two graphs themselves which words can replace each other.

Where two names differ in one word, they are synonyms of one entity ("gastric wall", "stomach wall") or names of two
("left lung", "right lung"). Counting both cases tells a harmless difference from a telling one, in any domain.
"""

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints
from ontolink.base.matrices import Matrix, binary, cells, row_dots, sparse
from ontolink.data.graph import Graph
from ontolink.matching.features.term_vectors import word_space

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def substitution_counts(
    source: Graph, target: Graph, anchors: tuple[Ints, Ints], left_words: Ints, right_words: Ints
) -> tuple[Floats, Floats]:
    """Count how often each swap keeps the entity, and how often it changes it.

    Words are columns of the `word_space`, or -1 for no word. Anchored entities count as one.
    """
    left, right = word_space(source, target).members
    target_entities = len(source) + np.arange(len(target))
    target_entities[anchors[1]] = anchors[0]
    sides = [_frames(left, source.name_table.owners), _frames(right, target_entities[target.name_table.owners])]
    vocabulary = left.shape[1]
    swaps, inverse = np.unique(
        np.sort([left_words, right_words], axis=0) % (vocabulary + 1), axis=1, return_inverse=True
    )

    def count(words: Ints, frames: np.ndarray) -> Floats:
        columns = np.unique(frames, return_inverse=True)[1]
        seen = binary(sparse(1, words % (vocabulary + 1), columns, (vocabulary + 1, len(columns) + 1)))
        # The row of "no word" holds every name, so it is multiplied once rather than copied for each pair.
        counts = (seen @ seen[[vocabulary]].toarray()[0])[swaps[1]]
        both = np.flatnonzero(swaps[0] != vocabulary)
        counts[both] = row_dots(seen, swaps[0][both], seen, swaps[1][both])
        return np.asarray(counts[inverse.ravel()])

    words, frames, entities = map(np.concatenate, zip(*sides, strict=True))
    keeping = count(words, frames + entities.astype(np.uint64) * _ODD_MULTIPLIER)
    # Across the graphs, two such names may well be a match that is not yet known, so only each graph's own count.
    changing = sum(
        count(words, frames) - count(words, frames + entities.astype(np.uint64) * _ODD_MULTIPLIER)
        for words, frames, entities in sides
    )
    return keeping, np.maximum(changing, 0)


def recurrences(left_only: Matrix, right_only: Matrix, is_leading: Bools) -> Ints:
    """Count the other leading pairs whose names differ in the same words.

    A difference that recurs is a habit of one graph, such as "muscle" after the name of every muscle.
    """
    codes = np.random.default_rng(0).integers(1, 2**40, (2, left_only.shape[1])).astype(np.float64)
    differences = np.unique(left_only @ codes[0] + right_only @ codes[1], return_inverse=True)[1]
    return np.bincount(differences[is_leading], minlength=len(differences))[differences] - is_leading


def _frames(names: Matrix, entities: Ints) -> tuple[Ints, np.ndarray, Ints]:
    """List each word of each name with a hash of the name's other words, and each whole name with "no word"."""
    rows, words, _ = cells(names)
    hashes = np.random.default_rng(0).integers(0, 2**64, names.shape[1], np.uint64)[words]
    totals = np.zeros(names.shape[0], np.uint64)
    np.add.at(totals, rows, hashes)
    # A name of one word leaves an empty frame, which would make all such names rivals of each other.
    framed = np.bincount(rows, minlength=len(totals))[rows] > 1
    return (
        np.append(words[framed], np.full(len(totals), -1)),
        np.append((totals[rows] - hashes)[framed], totals),
        np.append(entities[rows][framed], entities),
    )
