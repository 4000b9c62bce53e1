"""Array types, and the grouped operations that let stages work on whole columns."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]

Item = TypeVar("Item", bound=Hashable)


def ints(values: Iterable[int]) -> Ints:
    """Collect integers into an array."""
    return np.fromiter(values, np.int64)


def number_distinct(items: Iterable[Item]) -> tuple[list[Item], Ints]:
    """Return the distinct items in order of appearance, and each item's place among them."""
    places: defaultdict[Item, int] = defaultdict(count().__next__)
    numbers = ints(map(places.__getitem__, items))
    return list(places), numbers


def distinct(values: Ints) -> Ints:
    """Return the distinct values, sorted. `np.unique` hashes them, which is far slower for millions."""
    ordered = np.sort(values)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def among(values: Ints, others: Ints) -> Bools:
    """Do `np.isin` for hashes and packed keys, whose wide range makes that slow."""
    ordered = np.sort(others)
    if not len(ordered):
        return np.zeros(len(values), bool)
    return np.asarray(ordered[np.searchsorted(ordered[:-1], values)] == values)


def ranks_within(groups: Ints, scores: Floats | Ints) -> Ints:
    """Rank each score within its group, from 0 for the highest. Ties, in single precision, keep their order."""
    # One sort of packed keys is several times quicker than a lexsort. A float's bits rise with its size, apart from
    # those of negative ones, which are turned round.
    bits = (0 - scores.astype(np.float32)).view(np.int32).astype(np.int64)
    order = np.argsort((groups << 32) + np.where(bits < 0, bits ^ 0x7FFFFFFF, bits), kind="stable")
    places, ranks = np.arange(len(order)), np.empty(len(order), np.int64)
    ranks[order] = places - np.maximum.accumulate(places * (np.diff(groups[order], prepend=-1) > 0))
    return ranks


def group_max(groups: Ints, values: Floats, size: int) -> Floats:
    """Return the largest of each group's non-negative values; 0 for an empty group."""
    best = np.zeros(size, values.dtype)
    np.maximum.at(best, groups, values)
    return best


def margins(groups: Ints, scores: Floats) -> Floats:
    """Return each non-negative score's lead over the best other score of its group."""
    size = int(groups.max(initial=0)) + 1
    best = group_max(groups, scores, size)[groups]
    is_best = scores == best
    second = group_max(groups, np.where(is_best, 0, scores), size)[groups]
    is_sole_best = is_best & (np.bincount(groups, is_best)[groups] == 1)
    return np.asarray(scores - np.where(is_sole_best, second, best))


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """List the numbers of every range, each beside the position of its range."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, starts[owners] + np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def pair_keys(left: Ints, right: Ints) -> Ints:
    """Pack pairs of row numbers into integers that sort like the pairs."""
    return np.asarray(left << 32 | right)


def best_per_pair(left: Ints, right: Ints, scores: Floats) -> tuple[Ints, Ints, Floats]:
    """Keep each distinct pair once, in sorted order, with its highest score."""
    keys, groups = np.unique(pair_keys(left, right), return_inverse=True)
    return keys >> 32, keys & 0xFFFFFFFF, group_max(groups, scores, len(keys))


def top_both_ways(left: Ints, right: Ints, scores: Floats, k: int) -> Bools:
    """Mark the pairs that are among the best k of their left or of their right member."""
    return (ranks_within(left, scores) < k) | (ranks_within(right, scores) < k)


def sigmoid(logits: Floats) -> Floats:
    """Turn log-odds into probabilities."""
    return np.asarray(1 / (1 + np.exp(-logits.astype(np.float64).clip(-60, 60))))
