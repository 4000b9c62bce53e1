"""Compares the cells of two columns of records: as numbers or dates where they hold those, and else as text."""

import re
from collections import Counter
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process

from ontolink.base.arrays import Floats, Ints, number_distinct
from ontolink.base.text import normalise

MISSING, UNLIKE, DISTANT, NEAR, EQUAL = range(-1, 4)
"""The levels at which two cells can agree."""
_COMPARED_CHARACTERS = 100
_TEXT_LEVELS = (50, 75, 95)
"""The rapidfuzz scores from which two texts are distant, near and equal."""
_NUMBER_LEVELS = (0.3, 0.05, 1e-9)
"""The relative differences up to which two numbers are distant, near and equal."""
_MIN_NUMERIC_SHARE = 0.8
_MIN_PAIRS_PER_CATEGORY = 8
_NUMBER = re.compile(r"[^\w-]{0,3}(-?\d[\d,.' ]*)(?:\s?[^\W\d]{1,7}\.?|\W{1,2})?")
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: str(number) for number, name in enumerate(_MONTH_NAMES, 1)}
_MONTH_NAME = re.compile(rf"({'|'.join(_MONTHS)})[a-z]*")
_DATE = re.compile(r"(\d{4})[-/. ](\d\d?)[-/. ](\d\d?)(?:[t z+].*)?|(\d\d?)[-/., ]+(\d\d?)[-/., ]+(\d{4})(?: .*)?")


def as_quantity(text: str) -> tuple[float, int]:
    """Read a number as itself and 0, or a date as its year and a code for the day. Anything else gives NaN.

    The code is the same whether the day or the month comes first, since a cell does not say which does.
    """
    if date := _DATE.fullmatch(_MONTH_NAME.sub(lambda month: _MONTHS[month[1]], text[:40].casefold())):
        year, *day = (date[1], date[2], date[3]) if date[1] else (date[6], date[4], date[5])
        low, high = sorted(map(int, day))
        # The first of January is how databases write a bare year.
        return float(year), 0 if high == 1 else 100 * low + high
    if not (number := _NUMBER.fullmatch(text)):
        return np.nan, 0
    # The last mark is a decimal one, unless it sets off three digits and so may group thousands.
    whole, *groups = re.split(r"[,.' ]+", number[1].strip(",.' "))
    is_decimal = groups and (len(groups[-1]) != 3 or whole in ("0", "-0"))
    return float("".join([whole, *groups[:-1], "." if is_decimal else "", *groups[-1:]])), 0


class Column:
    """One property's text for each entity of a graph. Each distinct text is prepared once."""

    def __init__(self, texts: list[str]) -> None:
        self._distinct, numbers = number_distinct(["", *texts])
        self.numbers = numbers[1:]
        """Each entity's text, as its place among the distinct ones; 0 for none."""

    @cached_property
    def keys(self) -> np.ndarray:
        """The distinct texts, normalised."""
        return np.array([normalise(text[:_COMPARED_CHARACTERS]) for text in self._distinct], object)

    @cached_property
    def quantities(self) -> Floats | None:
        """Each distinct text `as_quantity`; None if the column mostly holds other things."""
        sample = self._distinct[1 :: 1 + len(self._distinct) // 50]
        if sum(not np.isnan(as_quantity(text)[0]) for text in sample) < _MIN_NUMERIC_SHARE * max(len(sample), 1):
            return None
        return np.array(list(map(as_quantity, self._distinct)))


class ColumnPair:
    """A column of each graph. `matched` lists entities that are taken to be the same."""

    def __init__(self, left: Column, right: Column, matched: tuple[Ints, Ints]) -> None:
        self._left, self._right = left, right
        # Two sources may have their own words for the same few categories, such as "F" and "female".
        cells = zip(left.numbers[matched[0]].tolist(), right.numbers[matched[1]].tolist(), strict=True)
        counts = Counter(pair for pair in cells if all(pair))
        totals = [Counter[int](), Counter[int]()]
        for pair, count in counts.items():
            totals[0][pair[0]] += count
            totals[1][pair[1]] += count
        self._same_categories = [
            one << 32 | other
            for (one, other), count in counts.items()
            if count >= _MIN_PAIRS_PER_CATEGORY and 2 * count > max(totals[0][one], totals[1][other])
        ]

    def levels(self, sources: Ints, targets: Ints) -> Ints:
        """Return how well the cells of each pair of entities agree."""
        keys, inverse = np.unique(self._left.numbers[sources] << 32 | self._right.numbers[targets], return_inverse=True)
        lefts, rights = keys >> 32, keys & 0xFFFFFFFF
        levels, filled = np.full(len(keys), MISSING), (lefts > 0) & (rights > 0)
        if filled.any():
            levels[filled] = self._compare(lefts[filled], rights[filled])
        levels[np.isin(keys, self._same_categories)] = EQUAL
        return np.asarray(levels[inverse])

    def _compare(self, lefts: Ints, rights: Ints) -> Ints:
        if self._left.quantities is None or self._right.quantities is None:
            scores = process.cpdist(self._left.keys[lefts], self._right.keys[rights], scorer=fuzz.token_set_ratio)
            return np.searchsorted(_TEXT_LEVELS, scores, side="right").astype(np.int64)
        (one, one_day), (other, other_day) = self._left.quantities[lefts].T, self._right.quantities[rights].T
        difference = np.abs(one - other) / np.maximum(np.maximum(np.abs(one), np.abs(other)), 1e-12)
        levels = (difference[:, None] <= _NUMBER_LEVELS).sum(axis=1)
        is_other_day = (one_day != other_day) & (one_day > 0) & (other_day > 0)
        return np.where(np.isnan(difference), MISSING, np.maximum(levels - is_other_day, UNLIKE))
