"""A document's words and sentences, and the ones around each mention."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property

import regex

from ontolink.base.text import FUNCTION_WORDS, stem
from ontolink.data.documents import Mention

WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]+", regex.V1)

_TOKEN = regex.compile(WORD.pattern + r"|\S", regex.V1)
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n+")
_NEAR_TOKENS = 12
_PASSAGE_CHARACTERS = 220
_SHORT_SENTENCE_CHARACTERS = 60


class Passages:
    """One text, tokenised once."""

    def __init__(self, text: str) -> None:
        self._text = text
        tokens = list(_TOKEN.finditer(text))
        self._starts = [token.start() for token in tokens]
        self._forms = ["0" if token[0].isdigit() else token[0].casefold() for token in tokens]
        self._stems = [stem(form) if form[0].isalpha() and form not in FUNCTION_WORDS else "" for form in self._forms]
        self.stem_counts = Counter(filter(None, self._stems))

    def near(self, mention: Mention) -> list[str]:
        """Return the distinct stems around a mention, in order."""
        first, last = self._bounds(mention)
        around = self._stems[max(first - _NEAR_TOKENS, 0) : first] + self._stems[last : last + _NEAR_TOKENS]
        return list(dict.fromkeys(filter(None, around)))

    def collocations(self, mention: Mention) -> list[str]:
        """Return the tokens next to a mention, and its own spelling, each marked with its position."""
        first, last = self._bounds(mention)
        before, after = ["", "", *self._forms[max(first - 2, 0) : first]][-2:], [*self._forms[last : last + 2], "", ""]
        return [
            f"-2 {before[0]}",
            f"-1 {before[1]}",
            f"0 {self._text[mention.start : mention.end][-3:]}",
            f"1 {after[0]}",
            f"2 {after[1]}",
            f"-1,1 {before[1]} {after[0]}",
        ]

    def _bounds(self, mention: Mention) -> tuple[int, int]:
        return max(bisect_right(self._starts, mention.start) - 1, 0), bisect_left(self._starts, mention.end)

    @cached_property
    def _cuts(self) -> list[int]:
        """Where passages begin: at sentences, with short ones joined and long ones divided."""
        cuts = [0]
        for end in [*(found.end() for found in _SENTENCE_END.finditer(self._text)), len(self._text)]:
            start = cuts[-1]
            pieces = -(-(end - start) // _PASSAGE_CHARACTERS)
            for piece in range(1, pieces):
                place = start + piece * (end - start) // pieces
                cuts.append(max(self._text.rfind(" ", place - 20, place) + 1, place - 20))
            if end - start >= _SHORT_SENTENCE_CHARACTERS:
                cuts.append(end)
        return [*cuts, len(self._text)]

    def context(self, mention: Mention) -> tuple[str, int]:
        """Return a mention's passage and its offset there. Mentions share a passage, so it is encoded once."""
        cuts = self._cuts
        start, end = cuts[bisect_right(cuts, mention.start) - 1], cuts[bisect_left(cuts, mention.end)]
        return self._text[start:end], mention.start - start
