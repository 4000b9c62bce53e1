"""How common words are in each language, from the lists that the package `wordfreq` ships.

Importing that package takes longer than matching two small graphs, so its files are read directly. Their format is
the one that `wordfreq.read_cBpack` documents: gzipped MessagePack, a header and then one list of words per frequency.
"""

import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import msgspec

ListSize = Literal["small", "large"]

LOWEST_FREQUENCY: dict[ListSize, float] = {"small": 3.0, "large": 1.0}
"""Where each size of list ends, on the Zipf scale."""


def has_list(language: str, size: ListSize) -> bool:
    """Tell whether there is a list of this size for a language."""
    return _list_path(language, size).exists()


def zipf_frequencies(words: set[str], language: str, size: ListSize) -> dict[str, float]:
    """Give the case-folded words that a list holds their Zipf frequency: log10 of the uses in a billion words."""
    return {word: frequency for frequency, band in _bands(language, size) for word in words.intersection(band)}


@cache
def english_words(least_frequency: float) -> frozenset[str]:
    """Return the words that have at least this Zipf frequency."""
    return frozenset().union(*(band for frequency, band in _bands("en", "large") if frequency >= least_frequency))


def _bands(language: str, size: ListSize) -> list[tuple[float, list[str]]]:
    _header, *bands = msgspec.msgpack.decode(gzip.decompress(_list_path(language, size).read_bytes()))
    # Band n holds the words whose share of all text is 10 ** (-n / 100).
    return [(9 - number / 100, band) for number, band in enumerate(bands)]


def _list_path(language: str, size: ListSize) -> Path:
    package = find_spec("wordfreq")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'wordfreq'", name="wordfreq")
    return Path(package.origin).parent / "data" / f"{size}_{language}.msgpack.gz"
