from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolink.search import both_ways, dense, sparse
from ontolink.search.sparse import SparseIndex, TermSpace, trigram_terms


@given(*[st.lists(st.text("abc ", max_size=8), min_size=1, max_size=12)] * 2)
def test_the_index_finds_what_all_pairs_would(items, queries):
    space = TermSpace(trigram_terms(items))
    vectors = space.vectors(trigram_terms(queries))
    rows, _, scores = SparseIndex(space.members[0]).nearest(vectors, 1)
    found = np.zeros(len(queries))
    found[rows] = scores
    assert found == pytest.approx((vectors @ space.members[0].T).toarray().max(axis=1), abs=1e-6)


def test_past_its_budget_the_index_goes_by_the_rare_terms():
    random = np.random.default_rng(0)
    rare = ["".join(random.choice(list("bcdfghjklm"), 8)) for _ in range(sparse.POSTINGS_PER_QUERY + 500)]
    space = TermSpace(trigram_terms([f"syndrome {word}" for word in rare]))
    queries = space.vectors(trigram_terms(["syndrome", *(f"syndrome {word}s" for word in rare[:200])]))
    rows, items, scores = SparseIndex(space.members[0]).nearest(queries, 1)
    assert rows.tolist() == list(range(1, 201)), "a query of common terms alone must read nothing"
    assert items.tolist() == list(range(200))
    assert scores == pytest.approx((queries @ space.members[0].T).toarray().max(axis=1)[1:], abs=1e-6)


@given(st.integers(1, 40), st.integers(1, 400), st.integers(1, 11), st.integers(0, 99))
def test_nearest_vectors_equal_a_full_sort(queries, items, k, seed):
    random = np.random.default_rng(seed)
    left, right = (dense.on_grid(random.normal(size=(size, 8))) for size in (queries, items))
    rows, columns, cosines = dense.nearest(left, right, k)
    assert cosines.tolist() == dense.row_cosines(left, rows, right, columns).tolist()
    assert np.sort(cosines.reshape(queries, -1)).tolist() == np.sort(left @ right.T)[:, -k:].tolist()


def test_clusters_find_near_copies_whatever_the_threads(monkeypatch):
    random = np.random.default_rng(0)
    items = dense.on_grid(random.normal(size=(12_000, 32)))
    queries = dense.on_grid(items[:1000] + 0.05 * random.normal(size=(1000, 32)))
    exact = dense.nearest(queries, items, 5)
    monkeypatch.setattr(dense, "MAX_EXACT_COMPARISONS", 0)
    found = []
    for threads in "14":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(set(zip(*dense.nearest(queries, items, 5), strict=True)))
    assert found[0] == found[1] != set(zip(*exact, strict=True))
    assert sum(query == item for query, item, _ in found[0]) >= 990


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 99))
def test_a_search_from_one_side_keeps_every_mutual_best_pair(height, width, seed):
    scores = np.random.default_rng(seed).random((height, width), np.float32)

    def search(table, queries, items, k):
        columns = np.argsort(-table[queries][:, items])[:, :k]
        rows = np.arange(len(queries)).repeat(columns.shape[1])
        return rows, columns.ravel(), table[queries[rows], items[columns.ravel()]]

    sides = partial(search, scores), partial(search, scores.T), np.arange(height), np.arange(width)
    with patch.object(both_ways, "MAX_SEARCHING", 0):
        lefts, rights, found = both_ways.both_ways(*sides, 1, one_to_one=True)
    assert found.tolist() == scores[lefts, rights].tolist()
    mutual = {(row, column) for row, column in enumerate(scores.argmax(1)) if scores[:, column].argmax() == row}
    assert mutual <= set(zip(lefts, rights, strict=True))
