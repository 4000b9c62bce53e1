import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ontolink.base.matrices import counted
from ontolink.base.text import normalise, stems, words
from ontolink.base.word_table import WordTable, shared_words, stem_table

KEYS = st.lists(st.sampled_from(["a", "of", "the", "cell", "cells", "2", "+", "wall"]), max_size=5).map(" ".join)


@given(st.lists(KEYS, max_size=8))
def test_a_table_gives_back_its_texts_and_stems_them_as_one_text_is(keys):
    table = WordTable.of(keys)
    assert table.joined() == keys
    assert table.texts(np.arange(len(keys))[::-1]).joined("") == [key.replace(" ", "") for key in keys[::-1]]
    assert stem_table(table).joined() == [" ".join(stems(key.split())) for key in keys]
    assert table.without_repeats().joined() == [" ".join(dict.fromkeys(key.split())) for key in keys]


@given(st.lists(st.tuples(KEYS, KEYS), min_size=1, max_size=8))
def test_shared_words_agree_with_sets(pairs):
    table = WordTable.of([key for pair in pairs for key in pair])
    left, right = (table.texts(np.arange(side, 2 * len(pairs), 2)) for side in (0, 1))
    own = left.only(~shared_words(left, right)[0]).joined()
    assert own == [" ".join(word for word in one.split() if word not in other.split()) for one, other in pairs]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), max_size=30))
def test_counted_cells_agree_with_a_dense_count(listed):
    rows, columns = np.array(listed, np.int64).reshape(-1, 2).T
    expected = np.zeros((4, 5))
    np.add.at(expected, (rows, columns), 1)
    assert counted(rows, columns, (4, 5)).toarray().tolist() == expected.tolist()


def test_a_hyphen_is_a_sign_unless_its_word_goes_on_later():
    assert words("CD8- T cell") == ["cd", "8", "-", "t", "cell"]
    assert (
        normalise("Micro- AND macro-economics")
        == normalise("micro– and macro economics")
        == "micro and macro economics"
    )
