"""The forms under which the words of two names agree, though they are written differently."""

import re
from functools import lru_cache

from ontolink.base.text import FUNCTION_WORDS, stem

PREPOSITIONS = frozenset(
    {"of", "in", "on", "at", "by", "for", "from", "with", "without", "to", "into", "due", "during", "after", "between"}
)
NEGATIONS = frozenset({"not", "no", "non", "without", "excluding", "except", "than"})

# The closed classes of English words show what part of speech their neighbour is, and where a phrase ends.
WORD_CLASSES = {
    "determiner": "a an the this that these those each every some any no all both its their his her our my your",
    "preposition": " ".join(sorted(PREPOSITIONS - {"of", "to"}))
    + " as against among within through than about over under above across along around before behind below beside"
    + " beyond despite near onto past per since throughout toward towards until upon via",
    "of": "of",
    "to": "to",
    "conjunction": "and or but nor which who when where while if because",
    "pronoun": "i we you he she it they not",
    "auxiliary": "is are was were be been being has have had do does did",
    "modal": "can could may might must shall should will would",
    "stop": '. , ; : ! ? ( ) [ ] "',
    "hyphen": "- /",
    "number": "0",
}
CLASS_OF = {word: name for name, words in WORD_CLASSES.items() for word in words.split()} | {"": "stop"}

_ROMAN_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv")
_SAME_WORDS = {numeral: str(number) for number, numeral in enumerate(_ROMAN_NUMERALS, 1)} | {
    "men": "man",
    "women": "woman",
    "children": "child",
    "people": "person",
    "mice": "mouse",
    "lice": "louse",
    "geese": "goose",
    "feet": "foot",
    "teeth": "tooth",
    "leaves": "leaf",
    "calves": "calf",
}
_BRITISH_LETTERS = re.compile(r"[ao](?=e\w\w)|(?<=\w{3}o)u(?=rs?$)")
_DERIVING_ENDING = re.compile(r"(?<=[a-z]{5})(?:icity|ic|i?al|ar|ous|[ae]n(?:ce|t)|us|i?a|e|y)$")
_ENDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w\w)ies$", "y"),
        (r"(?<=\w{3})(?<![su])s$", ""),
        (r"(?<=\w\w[sx]|\w[cs]h)e$|(?<=\w{3}s)i$", ""),  # abscess(es), metastas(is), metastas(es)
        (r"(?<=\w{4})i$", "us"),  # nuclei
        (r"(?<=\w{4})(?:ae|um)$", "a"),  # larvae, bacterium
    )
]


@lru_cache(maxsize=1 << 17)
def plain_form(word: str) -> str:
    """Fold a normalised word that is a Roman numeral, an irregular plural or a British spelling."""
    return _SAME_WORDS.get(word) or (_BRITISH_LETTERS.sub("", word) if len(word) > 5 else word)


@lru_cache(maxsize=1 << 17)
def numberless_form(word: str) -> str:
    """Return a form that a word's singular and plural share. It need not be a word itself."""
    word = plain_form(word)
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word


def root_form(word: str) -> str:
    """Return what a noun shares with its adjective: "duoden" for duodenum and duodenal, "virul" for virulence."""
    return _DERIVING_ENDING.sub("", word)


@lru_cache(maxsize=1 << 17)
def word_stem(word: str) -> str:
    """Return the stem of a normalised word's plain form."""
    return stem(plain_form(word))


def content_words(key: str) -> list[str]:
    """Return the words of a normalised name that carry meaning. After such a word "a" does: vitamin a deficiency."""
    words = key.split()
    if FUNCTION_WORDS.isdisjoint(words):
        return words
    return [
        word
        for before, word in zip(["of", *words], words, strict=False)
        if word not in FUNCTION_WORDS or (word == "a" and before not in FUNCTION_WORDS)
    ] or words


@lru_cache(maxsize=1 << 17)
def loose_key(key: str) -> str:
    """Return a form of a normalised name that ignores word order and inflection."""
    return " ".join(sorted(map(word_stem, content_words(key))))


def head_word(key: str) -> str:
    """Guess the word that says what sort of thing a name is: "rind" in "cheese rind" and in "rind of cheese"."""
    words = key.split()
    if not PREPOSITIONS.isdisjoint(words[1:]):
        words = words[: next(place for place, word in enumerate(words) if place and word in PREPOSITIONS)]
    return next((word for word in reversed(words) if len(word) > 2 and word.isalpha()), words[-1] if words else "")


@lru_cache(maxsize=1 << 16)
def commonness(word: str) -> float:
    """Return how common a word is in English: 0 if it is unheard of, 3 for once in a million words, 7 for "of"."""
    import wordfreq  # It takes a fifth of a second, and only running text needs it.

    return wordfreq.zipf_frequency(word, "en")
