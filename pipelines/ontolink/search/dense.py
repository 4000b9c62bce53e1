"""Finds the nearest vectors by cosine: exactly in small collections, and cluster by cluster in large ones."""

from itertools import pairwise

import numpy as np

from ontolink.base.arrays import Floats, Ints, ints, ranks_within
from ontolink.base.machine import in_threads

Neighbours = tuple[Ints, Ints, Floats]
"""Rows of the queries, rows of the items, and their cosines."""

MAX_EXACT_COMPARISONS = 300_000_000
"""Up to this many queries times items are all compared, which takes a core about two seconds."""
_CLUSTERS_SEARCHED = 8
_ITEMS_PER_CLUSTER = 400
_CLUSTERING_ROUNDS = 3
_SAMPLES_PER_CLUSTER = 20
# Blocks of this size stay in the processor's cache.
_COSINES_AT_ONCE = 1_000_000
_MIN_QUERIES_AT_ONCE = 128
_QUERIES_AT_ONCE = 100_000
_FEW = 8
_GROUP = 16
_STEPS = 2048


def on_grid(vectors: Floats) -> Floats:
    """Scale rows to length 1, and round them to multiples of 1/2048.

    Such numbers fit in half precision, and their dot products are exact in single precision. So a cosine does not
    depend on the order in which it is summed, and thus not on the batch, the threads or the processor.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.asarray(np.rint(vectors * (_STEPS / np.maximum(lengths, 1e-9))) / _STEPS, np.float32)


def row_cosines(left: Floats, lefts: Ints, right: Floats, rights: Ints) -> Floats:
    """Return the dot product of each listed pair of rows."""
    parts = np.array_split(np.arange(len(lefts)), 1 + len(lefts) * left.shape[1] // _COSINES_AT_ONCE)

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
    starts = range(0, len(queries), _QUERIES_AT_ONCE)
    return _joined([_shifted(clusters.nearest(queries[at : at + _QUERIES_AT_ONCE], k), at) for at in starts])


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
        self._members = self._by_cluster(items, 1)

    def _by_cluster(self, vectors: Floats, k: int) -> list[Ints]:
        rows, clusters, _ = _compare_all(vectors, self._centres, k)
        order = np.argsort(clusters, kind="stable")
        bounds = np.searchsorted(clusters[order], np.arange(len(self._centres) + 1))
        return [rows[order[start:end]] for start, end in pairwise(bounds)]

    def nearest(self, queries: Floats, k: int) -> Neighbours:
        def search(cluster: tuple[Ints, Ints]) -> Neighbours:
            asking, members = cluster
            rows, columns, cosines = _compare_all(queries[asking], self._items[members], k)
            return asking[rows], members[columns], cosines

        clusters = zip(self._by_cluster(queries, _CLUSTERS_SEARCHED), self._members, strict=True)
        rows, columns, cosines = _joined(in_threads(search, [pair for pair in clusters if all(map(len, pair))]))
        kept = ranks_within(rows, cosines) < k
        return rows[kept], columns[kept], cosines[kept]
