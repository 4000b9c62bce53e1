"""Sparse text vectors, and a search for their nearest neighbours that never compares all pairs."""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from ontolink.base.arrays import Floats, Ints, distinct, ints, ranks_within
from ontolink.base.machine import thread_count
from ontolink.base.matrices import Matrix, cell_rows, cells, counted, row_dots, with_values
from ontolink.base.word_table import WordTable
from ontolink.search.both_ways import Neighbours, both_ways

# A query reads its rarest terms' lists up to this many entries in all, so its cost does not grow with the index.
POSTINGS_PER_QUERY = 3000
_SHORTLIST_FACTOR = 3
_QUERIES_AT_ONCE = 50_000
_QUERIES_PER_THREAD = 1000
# In a collection of a few texts, a term that all of them share is not therefore common.
_UNSEEN_TEXTS = 20


class Terms(NamedTuple):
    """The terms of `size` texts: a code for each occurrence, and the text that it is in."""

    rows: Ints
    codes: Ints
    size: int


def trigram_terms(texts: Sequence[str]) -> Terms:
    """Cut normalised texts into runs of three characters."""
    points = np.frombuffer("".join(f" {text} " for text in texts).encode("utf-32-le"), np.uint32).astype(np.int64)
    rows = np.repeat(np.arange(len(texts)), ints(len(text) + 2 for text in texts))
    inside = rows[:-2] == rows[2:]
    return Terms(rows[:-2][inside], (points[:-2] << 42 | points[1:-1] << 21 | points[2:])[inside], len(texts))


@lru_cache(maxsize=1 << 18)
def _word_code(word: str) -> int:
    # Python's own hash differs between runs, and with it the order in which floats would be summed.
    encoded = word.encode("utf-8", "replace")
    return zlib.crc32(encoded) << 31 ^ zlib.adler32(encoded)


def word_terms(texts: Iterable[Sequence[str]]) -> Terms:
    """Take each text's words as its terms."""
    counts, codes = array("q"), array("q")
    for text_words in texts:
        counts.append(len(text_words))
        codes.extend(map(_word_code, text_words))
    return Terms(np.repeat(np.arange(len(counts)), counts), np.array(codes, np.int64), len(counts))


def table_terms(table: WordTable) -> Terms:
    """Do `word_terms` for the texts of a table."""
    return Terms(table.owners, ints(map(_word_code, table.vocabulary))[table.words], len(table.counts))


class TermSpace:
    """The terms of a collection, each weighted by its rarity there."""

    def __init__(self, *collections: Terms) -> None:
        self._codes = distinct(np.concatenate([distinct(terms.codes) for terms in collections]))
        counts = [self.counts(terms) for terms in collections]
        frequency = sum(np.bincount(matrix.indices, minlength=matrix.shape[1]) for matrix in counts)
        self.rarity: Floats = np.log(
            (sum(terms.size for terms in collections) + _UNSEEN_TEXTS) / (frequency + np.float32(0.5))
        )
        self.members = [self._weigh(matrix) for matrix in counts]
        """The `vectors` of each collection that the space was built from."""

    def counts(self, terms: Terms) -> Matrix:
        """Count each text's terms. The last column gathers those that the collection lacks."""
        unknown = len(self._codes)
        columns = np.searchsorted(self._codes, terms.codes)
        columns[np.append(self._codes, -1)[columns] != terms.codes] = unknown
        return counted(terms.rows, columns, (terms.size, unknown + 1))

    def vectors(self, terms: Terms) -> Matrix:
        """Return TF-IDF rows of length 1. Unknown terms lengthen a row but match nothing."""
        return self._weigh(self.counts(terms))

    def _weigh(self, counts: Matrix) -> Matrix:
        rows = cell_rows(counts)
        is_known = counts.indices < len(self._codes)
        weights = np.where(is_known, 1 + np.log(counts.data), np.sqrt(counts.data)) * self.rarity[counts.indices]
        return with_values(counts, is_known * weights / np.sqrt(np.bincount(rows, weights**2))[rows])


class SparseIndex:
    """Finds the rows of a matrix that have the largest dot product with a query."""

    def __init__(self, items: Matrix, transposed: "Matrix | None" = None) -> None:
        self._items = items
        self._postings = csr_matrix(items.T if transposed is None else transposed)

    def nearest(self, queries: Matrix, k: int, factor: int = _SHORTLIST_FACTOR) -> Neighbours:
        """Return up to k items per query. Rare terms shortlist `factor` times as many, and all terms score them."""
        found: list[Neighbours] = [(ints([]), ints([]), np.zeros(0, np.float32))]
        for start in range(0, queries.shape[0], _QUERIES_AT_ONCE):
            part = queries[start : start + _QUERIES_AT_ONCE]
            if (rare := csr_matrix(self._rare_terms(part))).nnz:
                threads = min(thread_count(), 1 + part.shape[0] // _QUERIES_PER_THREAD)
                shortlist = sp_matmul_topn(rare, self._postings, top_n=factor * k, n_threads=threads)
                rows, items, _ = cells(shortlist.sorted_indices())
                scores = row_dots(part, rows, self._items, items)
                kept = ranks_within(rows, scores) < k
                found.append((start + rows[kept], items[kept], scores[kept]))
        rows, items, scores = map(np.concatenate, zip(*found, strict=True))
        return rows, items, scores

    def _rare_terms(self, queries: Matrix) -> Matrix:
        rows = cell_rows(queries)
        costs = np.diff(self._postings.indptr)[queries.indices].astype(np.int64)
        order = np.argsort(rows << 32 | costs, kind="stable")
        running = np.concatenate([[0], np.cumsum(costs[order])])
        spent = np.empty(len(order), np.int64)
        spent[order] = running[1:] - running[queries.indptr[rows]]
        return with_values(queries, queries.data * ((spent <= POSTINGS_PER_QUERY) & (costs > 0)))


def nearest_both_ways(
    left: Matrix, lefts: Ints, right: Matrix, rights: Ints, k: int, *, one_to_one: bool = False
) -> Neighbours:
    """Search `both_ways` among some rows of two matrices."""
    if not (left.nnz and right.nnz and len(lefts) and len(rights)):
        return ints([]), ints([]), np.zeros(0, np.float32)

    def search(asking: Matrix, offered: Matrix, queries: Ints, items: Ints, width: int) -> Neighbours:
        # A wider search is its own shortlist.
        return SparseIndex(offered[items]).nearest(asking[queries], width, 1 if width > k else _SHORTLIST_FACTOR)

    return both_ways(partial(search, left, right), partial(search, right, left), lefts, rights, k, one_to_one)
