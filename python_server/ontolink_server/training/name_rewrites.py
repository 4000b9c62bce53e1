"""Rewrites names in ways whose effect on their meaning is known, to teach what vocabularies seldom state."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ontolink.base.text import FUNCTION_WORDS
from ontolink_server.training.name_examples import BROADER, DIFFERENT, SAME

Example = tuple[str, str, int]
Words = list[str]
_SHORT_WORDS = 3
_MIN_MISSPELT_LETTERS = 6
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_OPPOSED_SIGNS = (("<", ">"), ("<=", ">="), ("<", ">="), ("+", "-"), ("+", ""), ("-", ""))
_TRIES = 30


def _both_ways(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    partners = defaultdict(list)
    for one, other in pairs:
        partners[one].append(other)
        partners[other].append(one)
    return dict(partners)


class NameRewriter:
    """Makes examples from single names, and puts examples into longer phrases."""

    def __init__(
        self,
        names: Sequence[str],
        opposites: Sequence[tuple[str, str]],
        adjectives: Sequence[tuple[str, str]],
        chance: random.Random,
    ) -> None:
        self._names, self._chance = names, chance
        self._short = [name for name in names if name.count(" ") < _SHORT_WORDS - 1] or names
        self._opposites, self._adjectives = _both_ways(opposites), _both_ways(adjectives)
        self._word_pairs = [(*pair, DIFFERENT) for pair in opposites] + [(*pair, SAME) for pair in adjectives]
        known = {word for name in names for word in name.split()}
        self._verbs = [
            (word[:cut] + "s", word)
            for word in sorted(known)
            for cut in (-1, -2)
            if word.endswith("ed") and word[:cut] in known and len(word[:cut]) > _SHORT_WORDS
        ]
        self._rewrites: list[Callable[[Words], Example | None]] = [
            *(self._opposite, self._opposite, self._adjective, self._adjective, self._word_pair, self._word_pair),
            *(self._narrowed, self._other_word, self._other_number, self._same_number, self._negated),
            *(self._respelt, self._reordered, self._property, self._passive),
        ]

    def example(self) -> Example:
        """Apply a random rewrite to a random name that it fits."""
        rewrite = self._chance.choice(self._rewrites)
        for _ in range(_TRIES):
            if example := rewrite((name := self._chance.choice(self._names)).split()):
                return example
        return name, name, SAME

    def in_a_phrase(self, left: str, right: str, relation: int) -> Example:
        """Put one word before or after both names, which leaves their relation as it is."""
        word = self._word()
        if self._chance.random() < 0.5:
            return f"{word} {left}", f"{word} {right}", relation
        return f"{left} {word}", f"{right} {word}", relation

    def _word(self, place: int | None = None) -> str:
        words = self._chance.choice(self._names).split()
        word = self._chance.choice(words) if place is None else words[place]
        return "general" if word in FUNCTION_WORDS else word

    def _replaced(self, words: Words, options: Callable[[str], Sequence[str] | None], relation: int) -> Example | None:
        if not (places := [place for place, word in enumerate(words) if options(word)]):
            return None
        place = self._chance.choice(places)
        new = self._chance.choice(options(words[place]) or ())
        return " ".join(words), " ".join([*words[:place], *new.split(), *words[place + 1 :]]), relation

    def _opposite(self, words: Words) -> Example | None:
        return self._replaced(words, self._opposites.get, DIFFERENT)

    def _adjective(self, words: Words) -> Example | None:
        return self._replaced(words, self._adjectives.get, SAME)

    def _word_pair(self, _words: Words) -> Example | None:
        return self.in_a_phrase(*self._chance.choice(self._word_pairs)) if self._word_pairs else None

    def _narrowed(self, words: Words) -> Example | None:
        modifier = self._word(0)
        return None if modifier in words else (" ".join([modifier, *words]), " ".join(words), BROADER)

    def _other_word(self, words: Words) -> Example | None:
        new = self._word()
        return self._replaced(words, lambda word: None if word in FUNCTION_WORDS or new in words else [new], DIFFERENT)

    def _other_number(self, words: Words) -> Example | None:
        chance, name = self._chance, " ".join(words)
        number = chance.randrange(1, chance.choice((10, 100, 2100)))
        if chance.random() < 0.3:
            one, other = (" ".join(f"{name} {sign} {number}".split()) for sign in chance.choice(_OPPOSED_SIGNS))
            return one, other, DIFFERENT
        return f"{name} {number}", f"{name} {number + chance.randrange(1, 10)}", DIFFERENT

    def _same_number(self, words: Words) -> Example | None:
        number, name = self._chance.randrange(len(_ROMAN)), " ".join(words)
        forms = [f"{name}{link} {written}" for link in ("", " type") for written in (number + 1, _ROMAN[number])]
        one, other = self._chance.sample(forms, 2)
        return one, other, SAME

    def _negated(self, words: Words) -> Example | None:
        return " ".join(words), " ".join([self._chance.choice(("non", "not", "no")), *words]), DIFFERENT

    def _respelt(self, words: Words) -> Example | None:
        """Join two words, add a plural, or make one slip."""
        draw, place = self._chance.random(), self._chance.randrange(len(words))
        word = words[place]
        if not word.isalpha() or not words[-1].isalpha():
            return None
        if draw < 0.3 and place + 1 < len(words):
            changed = [*words[:place], word + words[place + 1], *words[place + 2 :]]
        elif draw < 0.7 or len(word) < _MIN_MISSPELT_LETTERS:
            changed = [*words[:-1], words[-1] + ("es" if words[-1].endswith(("s", "x", "ch")) else "s")]
        else:
            at = self._chance.randrange(2, len(word) - 1)
            slip = self._chance.choice((word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2]))
            changed = [*words[:place], word[:at] + slip + word[at + 2 :], *words[place + 1 :]]
        return " ".join(words), " ".join(changed), SAME

    def _reordered(self, words: Words) -> Example | None:
        """A "birth date" is a "date of birth", and not a "birth of date"."""
        if not 1 < len(words) <= _SHORT_WORDS or not FUNCTION_WORDS.isdisjoint(words):
            return None
        name, modifiers, link = " ".join(words), " ".join(words[:-1]), self._chance.choice(("of", "of the"))
        if self._chance.random() < 0.25:
            return name, f"{modifiers} {link} {words[-1]}", DIFFERENT
        return name, f"{words[-1]} {link} {modifiers}", SAME

    def _property(self, _words: Words) -> Example | None:
        """Properties are named "author" or "has author", and their inverses "author of" or "is author of"."""
        noun = self._chance.choice(self._short)
        forwards, backwards = [noun, f"has {noun}", f"has a {noun}"], [f"{noun} of", f"is {noun} of"]
        return self._two_forms(forwards, backwards)

    def _passive(self, _words: Words) -> Example | None:
        if not self._verbs:
            return None
        present, past = self._chance.choice(self._verbs)
        return self._two_forms([present, present[:-1]], [f"{past} by", f"is {past} by", f"was {past} by"])

    def _two_forms(self, forwards: list[str], backwards: list[str]) -> Example:
        one, other = self._chance.sample(forwards + backwards, 2)
        return one, other, SAME if (one in forwards) == (other in forwards) else DIFFERENT
