"""Finds the nearest vectors by cosine: exactly in small collections, and cluster by cluster in large ones."""

from itertools import pairwise

import numpy as np

from ontolink.base.arrays import Floats, Ints, ints
from ontolink.base.machine import in_threads
from ontolink.search.both_ways import Neighbours

MAX_EXACT_COMPARISONS = 300_000_000
"""Up to this many queries times items are all compared, which takes a core about two seconds."""
_CLUSTERS_SEARCHED = 8
_ITEMS_PER_CLUSTER = 400
_CLUSTERING_ROUNDS = 3
_SAMPLES_PER_CLUSTER = 20
# Blocks of this size stay in the processor's cache.
_COSINES_AT_ONCE = 1_000_000
_MIN_QUERIES_AT_ONCE = 256
_QUERIES_AT_ONCE = 100_000
_NUMBERS_AT_ONCE = 200_000
_FEW = 9
_GROUP = 16
_STEPS = 2048


def on_grid(vectors: Floats) -> Floats:
    """Scale rows to length 1, and round them to multiples of 1/2048.

    Such numbers fit in half precision, and their dot products are exact in single precision. So a cosine does not
    depend on the order in which it is summed, and thus not on the batch, the threads or the processor.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    steps = vectors * (_STEPS / np.maximum(lengths, 1e-9))
    np.rint(steps, out=steps)
    steps /= _STEPS
    return np.asarray(steps, np.float32)


def row_cosines(left: Floats, lefts: Ints, right: Floats, rights: Ints) -> Floats:
    """Return the dot product of each listed pair of rows."""
    parts = np.array_split(np.arange(len(lefts)), 1 + len(lefts) * left.shape[1] // _NUMBERS_AT_ONCE)

    def multiply(part: Ints) -> Floats:
        ones, others = (
            left[lefts[part]].astype(np.float32, copy=False),
            right[rights[part]].astype(np.float32, copy=False),
        )
        return np.asarray(np.einsum("ij,ij->i", ones, others))

    return np.concatenate(in_threads(multiply, parts))


def nearest(queries: Floats, items: Floats, k: int) -> Neighbours:
    """Return up to k items for each query, in no particular order. All rows must have length 1."""
    if not len(queries) or not len(items):
        return ints([]), ints([]), np.zeros(0, np.float32)
    if len(queries) * len(items) <= MAX_EXACT_COMPARISONS:
        return _compare_all(queries, items, k)
    clusters = _Clusters(items)
    return _joined(
        [
            _shifted(clusters.nearest(queries[at : at + _QUERIES_AT_ONCE].astype(np.float32, copy=False), k), at)
            for at in range(0, len(queries), _QUERIES_AT_ONCE)
        ]
    )


def _joined(parts: list[Neighbours]) -> Neighbours:
    rows, columns, cosines = map(np.concatenate, zip(*parts, strict=True))
    return rows, columns, cosines


def _shifted(found: Neighbours, first_row: int) -> Neighbours:
    return found[0] + first_row, found[1], found[2]


def _compare_all(queries: Floats, items: Floats, k: int) -> Neighbours:
    if len(queries) <= _MIN_QUERIES_AT_ONCE and items.dtype != np.float32 and items.size > _COSINES_AT_ONCE:
        # For a few queries, a whole copy of the items in single precision would be most of the time.
        parts, asked = np.array_split(items, items.size // _COSINES_AT_ONCE), queries.astype(np.float32)
        return _largest(np.hstack(in_threads(lambda part: asked @ part.astype(np.float32).T, parts)), k)
    items, step = items.astype(np.float32, copy=False), max(_COSINES_AT_ONCE // len(items), _MIN_QUERIES_AT_ONCE)

    def compare(start: int) -> Neighbours:
        return _shifted(_largest(queries[start : start + step].astype(np.float32, copy=False) @ items.T, k), start)

    return _joined(in_threads(compare, range(0, len(queries), step)))


def _largest(cosines: Floats, k: int) -> Neighbours:
    """Pick the k largest of each row. They lie in the k groups with the largest maxima, which are quicker to find."""
    height, width = cosines.shape
    rows, groups = np.arange(height)[:, None], width // _GROUP
    if k <= min(_FEW, width):
        return _largest_in_turn(cosines, k)
    columns = np.broadcast_to(np.arange(width), cosines.shape)
    if groups > 2 * k:
        maxima = cosines[:, : groups * _GROUP].reshape(height, _GROUP, groups).max(axis=1)
        best = np.argpartition(maxima, -k)[:, -k:, None] + groups * np.arange(_GROUP)
        columns = np.hstack([best.reshape(height, -1), columns[:, groups * _GROUP :]])
    if columns.shape[1] > k:
        columns = columns[rows, np.argpartition(cosines[rows, columns], -k)[:, -k:]]
    return rows.repeat(columns.shape[1]), columns.ravel(), cosines[rows, columns].ravel()


def _largest_in_turn(cosines: Floats, k: int) -> Neighbours:
    """Take each row's maximum k times, overwriting it. For a small k, that beats any partial sort."""
    rows, found = np.arange(len(cosines)), []
    for _ in range(k):
        columns = cosines.argmax(axis=1)
        found.append((columns, cosines[rows, columns]))
        cosines[rows, columns] = -np.inf
    columns, largest = (np.stack(part, axis=1).ravel() for part in zip(*found, strict=True))
    return rows.repeat(k), columns, largest


class _Clusters:
    """Items sorted by k-means. A query is compared with the members of its nearest clusters only.

    All queries of one cluster are answered by one product of matrices. The usual index libraries answer one query at a
    time, which suits a few queries and not a million.
    """

    def __init__(self, items: Floats) -> None:
        self._items = items
        count = max(len(items) // _ITEMS_PER_CLUSTER, 1)
        order = np.random.default_rng(0).permutation(len(items))
        sample = items[order[: count * _SAMPLES_PER_CLUSTER]].astype(np.float32)
        self._centres = sample[:count]
        for _ in range(_CLUSTERING_ROUNDS):
            sums = np.zeros_like(self._centres)
            np.add.at(sums, _compare_all(sample, self._centres, 1)[1], sample)
            self._centres = on_grid(sums)
        self._members = self._by_cluster(_compare_all(items, self._centres, 1)[1])

    def _by_cluster(self, clusters: Ints) -> list[Ints]:
        """List the positions at which each cluster's number stands."""
        order = np.argsort(clusters, kind="stable")
        bounds = np.searchsorted(clusters[order], np.arange(len(self._centres) + 1))
        return [order[start:end] for start, end in pairwise(bounds)]

    def nearest(self, queries: Floats, k: int) -> Neighbours:
        # Each query has a row of k places for each cluster that it visits.
        visitors, visited, _ = _compare_all(queries, self._centres, _CLUSTERS_SEARCHED)
        items, cosines = np.zeros((len(visitors), k), np.int32), np.full((len(visitors), k), -np.inf, np.float32)

        def search(cluster: tuple[Ints, Ints]) -> None:
            visits, members = cluster
            block = self._items[members].astype(np.float32, copy=False).T
            for part in np.array_split(visits, 1 + len(visits) * len(members) // _COSINES_AT_ONCE):
                _, columns, found = _largest(queries[visitors[part]] @ block, k)
                width = min(k, len(members))
                items[part, :width], cosines[part, :width] = (
                    column.reshape(-1, width) for column in (members[columns], found)
                )

        clusters = zip(self._by_cluster(visited), self._members, strict=True)
        in_threads(search, [pair for pair in clusters if all(map(len, pair))])
        rows, places, best = _largest(cosines.reshape(len(queries), -1), k)
        is_found = np.isfinite(best)
        return rows[is_found], items.reshape(len(queries), -1)[rows, places][is_found].astype(np.int64), best[is_found]
