"""Compares instances column with column, where a column is a table's own or a property of a knowledge graph.

The clearest pairs show which columns correspond, whatever they are called, and how much agreement in each says.
This is Fellegi and Sunter's model of record linkage, with those pairs standing in for labelled ones.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import Floats, Ints, among, pair_keys
from ontolink.base.text import normalise, split_iri
from ontolink.data.graph import Family, Graph, Kind
from ontolink.matching.features.cells import EQUAL, MISSING, Column, ColumnPair
from ontolink.matching.features.likeness import Anchors
from ontolink.matching.features.term_vectors import once_per_pair

_MAX_COLUMNS = 16
_PAIRS_FOR_ALIGNING = 300
_PAIRS_FOR_WEIGHING = 5000
_MIN_CORRESPONDENCE = 0.15
# Columns under one heading correspond unless the cells show otherwise. This matters in a table of a few rows.
_SAME_HEADING_PAIRS = 3
# How often each level of agreement is expected among matches, and among others, before any have been counted.
_PRIOR_OF_MATCHES = np.array([0.1, 0.1, 0.2, 2.6])
_PRIOR_OF_OTHERS = np.array([1.2, 0.8, 0.6, 0.4])


class ColumnWeights(NamedTuple):
    """For each pair of entities, the log-odds from the columns that speak for it, and from those against."""

    agreement: Floats
    conflict: Floats


@once_per_pair
def _tables(source: Graph, target: Graph) -> tuple[dict[str, Column], dict[str, Column]]:
    """Return each graph's most used columns, or none unless both have some."""
    counts = [
        Counter(name for entity in graph if entity.kind is Kind.INSTANCE for name, _ in entity.values)
        for graph in (source, target)
    ]
    if not all(counts):
        return {}, {}
    return _table(source, counts[0]), _table(target, counts[1])


def _table(graph: Graph, counts: Counter[str]) -> dict[str, Column]:
    cells = {name: [""] * len(graph) for name in sorted(counts, key=lambda name: (-counts[name], name))[:_MAX_COLUMNS]}
    for row, entity in enumerate(graph):
        for name, text in entity.values if entity.kind is Kind.INSTANCE else ():
            # The names have features of their own.
            if name in cells and text != entity.label:
                cells[name][row] = f"{cells[name][row]}, {text}" if cells[name][row] else text
    return {name: Column(texts) for name, texts in cells.items() if any(texts)}


def _spread(pairs: Anchors, most: int) -> Anchors:
    """Take an even sample, in an order that is the same whichever graph is the source."""
    order = np.lexsort((np.maximum(*pairs), pairs[0] + pairs[1]))[:: 1 + len(pairs[0]) // most]
    return pairs[0][order], pairs[1][order]


def _at_random(pairs: Anchors) -> Anchors:
    """Pair each entity with the partner of one half the sample away, in both directions."""
    shift = len(pairs[0]) // 2
    return np.append(pairs[0], np.roll(pairs[0], shift)), np.append(np.roll(pairs[1], shift), pairs[1])


def _aligned_columns(source: Graph, target: Graph, matched: Anchors) -> list[ColumnPair]:
    """Pair the columns, one to one, whose cells agree more in matched records than in random ones."""
    lefts, rights = _tables(source, target)
    sample, scored = _spread(matched, _PAIRS_FOR_ALIGNING), []
    for left, right in ((left, right) for left in lefts for right in rights):
        pair = ColumnPair(lefts[left], rights[right], sample)
        alike, chance = (
            levels[levels != MISSING] for levels in (pair.levels(*sample), pair.levels(*_at_random(sample)))
        )
        assumed = _SAME_HEADING_PAIRS * (normalise(split_iri(left)[1]) == normalise(split_iri(right)[1]))
        gain = (alike.sum() - len(alike) * chance.sum() / max(len(chance), 1)) / EQUAL
        scored.append(((gain + assumed) / (len(alike) + _SAME_HEADING_PAIRS), left, right))
    aligned, taken = [], set[tuple[int, str]]()
    for score, left, right in sorted(scored, key=lambda entry: (-round(entry[0], 6), *sorted(entry[1:]))):
        if score >= _MIN_CORRESPONDENCE and taken.isdisjoint(ends := ((0, left), (1, right))):
            taken.update(ends)
            aligned.append(ColumnPair(lefts[left], rights[right], matched))
    return aligned


def column_weights(source: Graph, sources: Ints, target: Graph, targets: Ints, anchors: Anchors) -> ColumnWeights:
    """Weigh the cells of some pairs. `anchors` are the pairs that are taken as matched."""
    weights = ColumnWeights(*np.zeros((2, len(sources)), np.float32))
    rows = np.flatnonzero(source.families[sources] == Family.INSTANCE)
    if not len(rows) or not _tables(source, target)[0]:
        return weights
    is_instance = source.families[anchors[0]] == Family.INSTANCE
    matched = _spread((anchors[0][is_instance], anchors[1][is_instance]), _PAIRS_FOR_WEIGHING)
    sources, targets = sources[rows], targets[rows]
    # What must be told from a match is a rival that looks like one. Random pairs stand in where there are few.
    is_rival = ~among(pair_keys(sources, targets), pair_keys(*anchors))
    for columns in _aligned_columns(source, target, matched):
        levels = columns.levels(sources, targets)
        others = np.append(levels[is_rival], columns.levels(*_at_random(matched)))
        log_odds = np.log(_shares(columns.levels(*matched), _PRIOR_OF_MATCHES) / _shares(others, _PRIOR_OF_OTHERS))
        of_pairs = np.append(log_odds, 0)[levels]
        weights.agreement[rows] += of_pairs.clip(min=0)
        weights.conflict[rows] -= of_pairs.clip(max=0)
    return weights


def _shares(levels: Ints, prior: Floats) -> Floats:
    counts = np.bincount(levels[levels != MISSING], minlength=len(prior)) + prior
    return np.asarray(counts / counts.sum())
