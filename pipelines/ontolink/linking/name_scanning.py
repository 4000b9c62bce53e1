"""Scans a text for names, however their signs, brackets, hyphens, numerals and plurals are written."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from ontolink.base.text import FUNCTION_WORDS, is_acronym, normalise
from ontolink.linking.word_forms import numberless_form, plain_form, root_form

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_KATAKANA = r"\p{Katakana}ーｰﾞﾟ"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}{_KATAKANA}]]"
# Where a script has no spaces, or joins particles to its words, a name may end after any character.
# A hyphen is a sign, as in "CD4- T cell", where it ends a word and does not join it to the next.
_TOKEN = regex.compile(
    rf"({_LETTER}+|[{_KATAKANA}]+|[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*"
    r"|(?<=\S)[+#⁺⁻−]|(?<=[\w(])-(?=[ )/]|$))(?:['’]s\b)?",
    regex.V1,
)
_SIGNS = {"+": "+", "⁺": "+", "#": "#", "-": "-", "⁻": "-", "−": "-"}
_BETWEEN_TOKENS = regex.compile(r"(?:['’]s)?[^\S\n]*(?:[-‐‑–,/'’′.&:_·・\u00ad()\[\]]{1,3}|-?\r?\n)?[^\S\n]*")
_SENTENCE_BREAK = regex.compile(r"\w{4}\.\s+\p{Lu}")
_HANGUL_PAIR = regex.compile(r"\p{Hangul}{2}")
_BRACKETS = (("(", ")"), ("[", "]"))
_MAX_TOKENS = 30


class Token(NamedTuple):
    """A word or a sign. A word ends before its possessive."""

    start: int
    end: int
    plain: str
    numberless: str
    root: str
    is_sign: bool


class Found(NamedTuple):
    """A span that is a name, or whose last word `is_derived` from a name's, as "small intestinal" is."""

    start: int
    end: int
    is_derived: bool


@lru_cache(maxsize=1 << 16)
def _forms(token: str) -> tuple[str, str, str, bool]:
    if sign := _SIGNS.get(token):
        return sign, sign, sign, True
    folded = normalise(token).replace(" ", "") or token
    return plain_form(folded), (numberless := numberless_form(folded)), root_form(numberless), False


def tokens_of(text: str) -> list[Token]:
    """Cut a text into words and signs."""
    return [Token(found.start(), found.end(1), *_forms(found[1])) for found in _TOKEN.finditer(text)]


class _Keys(NamedTuple):
    """The forms of a run of tokens. They have no spaces or hyphens, so that IL-6, IL 6 and IL6 agree."""

    numberless: str = ""
    """With every word's plural ending taken off."""
    compound: str = ""
    """With only the last word's, since "trans-" in trans-membrane is no plural."""
    root: str = ""
    plain: str = ""

    def then(self, token: Token) -> "_Keys":
        # Two numbers must not run into one.
        gap = " " if self.plain[-1:].isdigit() and token.plain[0].isdigit() else ""
        numberless, plain = self.numberless + gap, self.plain + gap
        return _Keys(
            numberless + token.numberless, plain + token.numberless, numberless + token.root, plain + token.plain
        )


def _keys_of(name: str) -> _Keys:
    keys = _Keys()
    for token in tokens_of(name):
        keys = keys.then(token)
    return keys


class NameSet:
    """Some names, ready to be looked for."""

    def __init__(self, names: Iterable[str]) -> None:
        self._needs_capitals: dict[str, bool] = {}
        # These two are sets, in a form that the index cache can keep.
        self._phrases: dict[str, None] = {}
        self.roots: dict[str, None] = {}
        for name in names:
            words = name.casefold().replace("-", " ").split()
            is_trivial = all(word in FUNCTION_WORDS or word.isdigit() for word in words) or (
                len(name) < 2 and name.isascii()
            )
            if is_trivial and not (len(name) > 1 and name.isupper()):
                continue
            keys, acronym = _keys_of(name), is_acronym(name)
            for key in (keys.numberless, keys.compound):
                self._needs_capitals[key] = self._needs_capitals.get(key, True) and acronym
                if len(words) > 1:
                    self._phrases[key] = None
            if name[-1].islower() and not acronym:
                self.roots[keys.root] = None
        self._sorted = sorted(self._needs_capitals)

    def _has_beginning(self, beginning: str) -> bool:
        place = bisect_left(self._sorted, beginning)
        return place < len(self._sorted) and self._sorted[place].startswith(beginning)

    def may_continue(self, keys: _Keys) -> bool:
        """Tell whether some name begins with this run of tokens."""
        return self._has_beginning(keys.numberless) or self._has_beginning(keys.plain)

    def has(self, keys: _Keys, surface: str) -> bool:
        """Tell whether a run of tokens is a name. An acronym must be in capitals, and "a trophy" is no atrophy."""
        return any(
            key in self._needs_capitals
            and (not self._needs_capitals[key] or is_acronym(surface) or sum(map(str.isupper, surface)) > 1)
            and (" " not in surface or key in self._phrases or FUNCTION_WORDS.isdisjoint(surface.casefold().split()))
            for key in (keys.numberless, keys.compound)
        )

    def __contains__(self, name: str) -> bool:
        return self.has(_keys_of(name), name)


def scan(text: str, sets: Sequence[NameSet]) -> Iterator[Found]:
    """Yield the longest name at each place. A longer, derived form comes as well, and may overlap what follows."""
    tokens, first = tokens_of(text), 0
    # Most words begin no name, and are passed over with one look-up.
    may_begin = {
        token.plain: any(
            names.may_continue(keys) or keys.root in names.roots for keys in [_Keys().then(token)] for names in sets
        )
        for token in {token.plain: token for token in tokens}.values()
    }
    while first < len(tokens):
        token, name, derived, following = tokens[first], None, None, first + 1
        if (
            may_begin[token.plain]
            and not token.is_sign
            and not (token.start and _HANGUL_PAIR.match(text, token.start - 1))
        ):
            for last, keys in _runs(text, tokens, first, sets):
                if not (span := _whole_span(text, token.start, tokens[last].end)):
                    continue
                if any(names.has(keys, text[slice(*span)]) for names in sets):
                    name, derived, following = Found(*span, False), None, last + 1
                elif any(keys.root in names.roots for names in sets):
                    derived = Found(*span, True)
            yield from filter(None, (name, derived))
        first = following


def _runs(text: str, tokens: list[Token], first: int, sets: Sequence[NameSet]) -> Iterator[tuple[int, _Keys]]:
    """Yield each token at which a name that begins at `first` may end, with the keys of the run up to it."""
    keys = _Keys()
    for last in range(first, min(first + _MAX_TOKENS, len(tokens))):
        if last > first:
            end, start = tokens[last - 1].end, tokens[last].start
            if not _BETWEEN_TOKENS.fullmatch(text, end, start) or _SENTENCE_BREAK.match(text, max(end - 4, 0)):
                return
        yield last, (keys := keys.then(tokens[last]))
        if not any(names.may_continue(keys) for names in sets):
            return


def _whole_span(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Take in the brackets that a span leaves open. Return None if it is only part of a word, as C is of C++."""
    if text[end : end + 1] in ("+", "#"):
        return None
    for opening, closing in _BRACKETS:
        unclosed = text.count(opening, start, end) - text.count(closing, start, end)
        if unclosed > 0 and text.startswith(closing * unclosed, end):
            end += unclosed
        elif unclosed < 0 and text.endswith(opening * -unclosed, 0, start):
            start += unclosed
        elif unclosed:
            return None
    return start, end
