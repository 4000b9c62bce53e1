"""A document's words and sentences, and the ones around each mention."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from itertools import pairwise

import regex

from ontolink.base.text import FUNCTION_WORDS, stem
from ontolink.data.documents import Mention

_TOKEN = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]+|\S", regex.V1)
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
        self.forms = ["0" if token[0].isdigit() else token[0].casefold() for token in tokens]
        """Each word or mark in lower case; every number is "0"."""
        self._stems = [stem(form) if form[0].isalpha() and form not in FUNCTION_WORDS else "" for form in self.forms]
        self.stem_counts = Counter(filter(None, self._stems))

    def near(self, mention: Mention) -> list[str]:
        """Return the distinct stems around a mention, in order."""
        first, last = self.bounds(mention)
        around = self._stems[max(first - _NEAR_TOKENS, 0) : first] + self._stems[last : last + _NEAR_TOKENS]
        return list(dict.fromkeys(filter(None, around)))

    def collocations(self, mention: Mention) -> list[str]:
        """Return the tokens next to a mention, and its own spelling, each marked with its position."""
        first, last = self.bounds(mention)
        before, after = ["", "", *self.forms[max(first - 2, 0) : first]][-2:], [*self.forms[last : last + 2], "", ""]
        return [
            f"-2 {before[0]}",
            f"-1 {before[1]}",
            f"0 {self._text[mention.start : mention.end][-3:]}",
            f"1 {after[0]}",
            f"2 {after[1]}",
            f"-1,1 {before[1]} {after[0]}",
        ]

    def bounds(self, mention: Mention) -> tuple[int, int]:
        """Return the places among `forms` of a mention's first token, and of the one after its last."""
        return max(bisect_right(self._starts, mention.start) - 1, 0), bisect_left(self._starts, mention.end)

    def is_capital_inside_sentence(self, place: int) -> bool:
        """Tell whether there is a token at a place that begins with a capital, though it begins no sentence."""
        if not 0 < place < len(self._starts) or not self._text[start := self._starts[place]].isupper():
            return False
        return self.forms[place - 1] not in '.!?:"' and "\n" not in self._text[self._starts[place - 1] : start]

    def around(self, mention: Mention) -> str:
        """Return the text on both sides of a mention, without the mention."""
        first, last = self.bounds(mention)
        return " ".join(self.forms[max(first - _NEAR_TOKENS, 0) : first] + self.forms[last : last + _NEAR_TOKENS])

    def sample(self, most: int) -> list[str]:
        """Return passages from all over the text."""
        passages = [self._text[start:end] for start, end in pairwise(self._cuts)]
        return passages[:: 1 + len(passages) // most]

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
