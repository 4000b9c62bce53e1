"""Finds the abbreviations that a text defines, as in "ataxia-telangiectasia (A-T)"."""

import re

_IN_BRACKETS = re.compile(r"(?<=\s)\(\s?([^\W_][\w/+ -]{0,10}?\w)\s?[),;]")
_CLAUSE_END = re.compile(r"[.;:()\[\]]\s")
_LOOK_BACK_CHARACTERS = 150


def find_abbreviations(text: str) -> dict[str, str]:
    """Map each short form to the words before its first definition."""
    found: dict[str, str] = {}
    for bracket in _IN_BRACKETS.finditer(text):
        short = bracket[1]
        if short not in found and short.count(" ") < 2 and any(map(str.isupper, short)):
            before = text[max(bracket.start() - _LOOK_BACK_CHARACTERS, 0) : bracket.start()]
            if long := _long_form(short, _CLAUSE_END.split(before)[-1].rstrip()):
                found[short] = long
    return found


def _long_form(short: str, before: str) -> str | None:
    """Return the fewest closing words that begin with the short form's first letter and hold the others."""
    letters = [letter for letter in short.casefold() if letter.isalnum()]
    starts = [word.start() for word in re.finditer(r"[^\W_]+", before)][-(len(letters) + 4) :]
    endings = [before[start:] for start in reversed(starts) if len(before) - start > len(short)]
    for ending in endings:
        remaining = iter(ending.casefold())
        if ending.casefold()[0] == letters[0] and all(letter in remaining for letter in letters):
            return ending
    # The initials may come in another order, as in "myotonic dystrophy (DM)".
    for ending in endings:
        if sorted(word[0] for word in re.findall(r"[^\W_]+", ending.casefold())) == sorted(letters):
            return ending
    return None
