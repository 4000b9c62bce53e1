"""The grouped operations, against plain Python."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from ontolink.base.arrays import among, distinct, ints, ranks_within
from ontolink.base.matrices import first_cells, row_dots
from ontolink_server.runtime.tokens import batches_by_length

SCORES = st.floats(allow_nan=False, width=32) | st.sampled_from([0.0, -0.0, 1.0])
KEYS = st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 3))
TABLES = st.lists(st.lists(st.integers(0, 3), min_size=4, max_size=4), min_size=3, max_size=3)


@given(st.lists(st.tuples(st.integers(0, 3), SCORES)))
def test_ranks_count_the_better_and_the_earlier_equal_scores(rows):
    expected = [
        sum(g == group and (s > score or (s == score and p < place)) for p, (g, s) in enumerate(rows))
        for place, (group, score) in enumerate(rows)
    ]
    assert ranks_within(ints(g for g, _ in rows), np.array([s for _, s in rows])).tolist() == expected


@given(KEYS, KEYS)
def test_among_and_distinct_agree_with_sets(values, others):
    assert among(ints(values), ints(others)).tolist() == [value in others for value in values]
    assert distinct(ints(values)).tolist() == sorted(set(values))


@given(TABLES, TABLES, st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2))))
def test_row_dots_and_first_cells_agree_with_dense_rows(left, right, pairs):
    lefts, rights = ints(a for a, _ in pairs), ints(b for _, b in pairs)
    dots = row_dots(csr_array(np.float32(left)), lefts, csr_array(np.float32(right)), rights)
    assert dots.tolist() == [np.dot(left[a], right[b]) for a, b in pairs]
    expected = np.array(left) * (np.cumsum(np.array(left) > 0, axis=1) <= 2)
    assert (first_cells(csr_array(np.float32(left)), 2).toarray() == expected).all()


@given(st.lists(st.integers(1, 64), max_size=200))
def test_batches_hold_every_text_once_within_their_size(lengths):
    batches = list(batches_by_length(lengths, 128))
    assert sorted(position for batch in batches for position in batch) == list(range(len(lengths)))
    assert all(len(batch) * max(lengths[position] for position in batch) <= 128 for batch in batches)
