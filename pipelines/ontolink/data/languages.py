"""Finds the language of a graph's labels, and whether two graphs need the multilingual encoder."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from ontolink.base.text import readable, script_of
from ontolink.data.graph import Entity, Family, Graph, Scope
from ontolink.data.word_frequencies import LOWEST_FREQUENCY, ListSize, has_list, zipf_frequencies

ENGLISH = "en"
UNKNOWN = "unknown"
"""Stands for a language that is not written in Latin letters."""

_ENTITIES_SAMPLED = 500
# Shorter words are mostly initials, units and the particles of names, such as "de" and "van".
_WORD = re.compile(r"[^\W\d_]{4,}")

# These share the most words with English, and are the only ones tried if half of the words are English ones.
_CLOSE_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
_OTHER_LANGUAGES = (
    *("ca", "cs", "da", "fi", "hu", "id", "is", "lt", "lv"),
    *("nb", "pl", "ro", "sh", "sk", "sl", "sv", "tr"),
)
_FOREIGN_WORD_GAP = 2.1
"""How much higher a word's Zipf frequency must be than in English. Names such as Müller and García stay below it."""
_ENGLISH_WORD_GAP = 1.0
_MIN_FOREIGN_LABELS = 0.2


def needs_multilingual(source: Graph, target: Graph) -> bool:
    """Tell whether the entities that can match are, in either graph, mostly not named in English."""
    return main_language(source, target) != ENGLISH or main_language(target, source) != ENGLISH


def main_language(graph: Graph, other: Graph | None = None) -> str:
    """Return "en" if most named entities have an English label, else the commonest language's tag, or "unknown".

    Labels without a tag are judged together, by their words. With `other`, only the entities of the kinds that it has
    too are looked at, since no others can match.
    """
    rows = np.flatnonzero(np.isin(graph.families, list(Family) if other is None else np.unique(other.families)))
    sample = (graph.entities[row] for row in rows[:: 1 + len(rows) // _ENTITIES_SAMPLED].tolist())
    named = [entity for entity in sample if entity.names]
    if 2 * sum(ENGLISH in _label_languages(entity) for entity in named) >= len(named):
        return ENGLISH
    untagged = _language_of(tuple(entity.label for entity in named if not entity.names[0].language))
    counts = Counter(tag for entity in named for tag in {tag or untagged for tag in _label_languages(entity)})
    if 2 * counts[ENGLISH] >= len(named):
        return ENGLISH
    return min(counts, key=lambda tag: (-counts[tag], tag), default=ENGLISH)


def _label_languages(entity: Entity) -> set[str]:
    return {name.language for name in entity.names if name.scope is Scope.LABEL}


@lru_cache(maxsize=4)  # One match asks several times.
def _language_of(labels: tuple[str, ...]) -> str:
    """Judge labels by their words. Those that belong to no language, such as names and taxa, count as English."""
    if 2 * sum(map(_is_in_another_script, labels)) > len(labels):
        return UNKNOWN
    texts = (unicodedata.normalize("NFC", readable(label)).casefold() for label in labels)
    phrases = [set(found) for text in texts if (found := _WORD.findall(text))]
    words = set[str]().union(*phrases)
    if not words:
        return ENGLISH
    common = zipf_frequencies(words, ENGLISH, "small").keys()
    total = sum(map(len, phrases))
    english_share = sum(len(phrase & common) for phrase in phrases) / total
    # Up to half of the words of French labels are English words too. The margin is two standard errors of the share.
    if english_share >= 0.5 + 1 / math.sqrt(total):
        return ENGLISH

    # The small lists load in milliseconds. They pick the one language whose large list is worth loading.
    is_half_english = english_share >= 0.5
    support = {
        language: _count_with(phrases, zipf_frequencies(words - common, language, "small").keys())
        for language in _CLOSE_LANGUAGES + (() if is_half_english else _OTHER_LANGUAGES)
    }
    best = max(support, key=support.__getitem__)
    if is_half_english and support[best] < _MIN_FOREIGN_LABELS * len(phrases):
        return ENGLISH
    return best if _outweighs_english(phrases, words, best) else ENGLISH


def _outweighs_english(phrases: Sequence[set[str]], words: set[str], language: str) -> bool:
    """Tell whether enough phrases hold a word that belongs to `language`, and fewer hold one that is English."""
    size: ListSize = "large" if has_list(language, "large") else "small"
    foreign, english = zipf_frequencies(words, language, size), zipf_frequencies(words, ENGLISH, "large")
    rarest = LOWEST_FREQUENCY["large"]
    foreign_words = {
        word
        for word, frequency in foreign.items()
        # A rare word, such as a German compound, is foreign if it is a hundred times in a billion and never English.
        if (frequency - english[word] > _FOREIGN_WORD_GAP if word in english else frequency >= rarest + 1)
    }
    lowest = LOWEST_FREQUENCY[size]
    english_words = {word for word, zipf in english.items() if zipf - foreign.get(word, lowest) > _ENGLISH_WORD_GAP}
    foreign_labels = _count_with(phrases, foreign_words)
    return foreign_labels >= _MIN_FOREIGN_LABELS * len(phrases) and foreign_labels > _count_with(phrases, english_words)


def _count_with(phrases: Sequence[set[str]], words: Collection[str]) -> int:
    return sum(any(word in words for word in phrase) for phrase in phrases)


def _is_in_another_script(label: str) -> bool:
    """Tell whether a label's letters are mostly not Latin ones. Those of "TNF-alpha" are, even with a Greek alpha."""
    if label.isascii():
        return False
    letters = [letter for letter in label if letter.isalpha()]
    others = sum(script_of(letter) != "LATIN" for letter in letters)
    is_a_symbol = others == 1 and any(script_of(letter) == "GREEK" for letter in letters)
    return 2 * others > len(letters) and not is_a_symbol
