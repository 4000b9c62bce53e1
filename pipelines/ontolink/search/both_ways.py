"""Finds the nearest partners of two collections' members, whichever index does the search."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ontolink.base.arrays import Floats, Ints, best_per_pair, top_both_ways

Neighbours: TypeAlias = tuple[Ints, Ints, Floats]
"""Rows of the queries, rows of the items, and how alike the two are."""
Search: TypeAlias = Callable[[Ints, Ints, int], Neighbours]
"""Takes rows that ask, rows to search among, and k. It returns positions among those rows."""

# Where only one collection searches, it looks so many times as far. A short list can afford more.
_WIDER_SEARCH, _WIDEST_SEARCH, _LOPSIDED_RATIO = 3, 6, 4
MAX_SEARCHING = 5000
"""Up to this size, a collection's own search costs too little to be worth saving."""


def both_ways(forward: Search, backward: Search, lefts: Ints, rights: Ints, k: int, one_to_one: bool) -> Neighbours:
    """Pair each of the rows `lefts` with its k nearest among the rows `rights`, and the reverse.

    With `one_to_one`, the larger collection does not search if it is large, and its members choose among those that
    found them. A member that nobody comes near to finding could not win a partner anyway.
    """
    sizes = len(lefts), len(rights)
    if not one_to_one or max(sizes) <= MAX_SEARCHING:
        (rows, columns, scores), back = forward(lefts, rights, k), backward(rights, lefts, k)
        return best_per_pair(
            lefts[np.append(rows, back[1])], rights[np.append(columns, back[0])], np.append(scores, back[2])
        )
    width = k * (_WIDEST_SEARCH if max(sizes) > _LOPSIDED_RATIO * min(sizes) else _WIDER_SEARCH)
    if len(lefts) <= len(rights):
        rows, columns, scores = forward(lefts, rights, width)
    else:
        columns, rows, scores = backward(rights, lefts, width)
    rows, columns, scores = best_per_pair(rows, columns, scores)
    kept = top_both_ways(rows, columns, scores, k)
    return lefts[rows[kept]], rights[columns[kept]], scores[kept]
