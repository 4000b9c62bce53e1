"""Finds a knowledge base's names in a text that has no marked mentions."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ontolink.base.text import FUNCTION_WORDS, is_acronym, normalise
from ontolink.data.documents import Mention
from ontolink.data.graph import Scope
from ontolink.linking.abbreviations import find_abbreviations
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.linking.passages import WORD

_MAX_WORDS = 12
_MIN_SHARE_ANNOTATED = 0.4
_INSIDE_A_NAME = re.compile(r"[^\S\n]*(?:[-,/'’.&–]|\r?\n)?[^\S\n]*")

Key = tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def _form(word: str) -> str:
    """Fold case, accents and the English plural. A full stem would turn too many common words into names."""
    folded = normalise(word).replace(" ", "")
    if len(folded) > 4 and folded.endswith("ies"):
        return folded[:-3] + "y"
    return folded.removesuffix("s") if len(folded) > 3 and not folded.endswith("ss") else folded


def _key(name: str) -> Key:
    return tuple(map(_form, WORD.findall(name)))


class Spotter:
    """Takes the longest name at each place. Names that the known documents mostly leave unmarked are passed over."""

    def __init__(self, kb: KnowledgeBase, known: KnownLinks) -> None:
        table = kb.graph.name_table
        names = [table.names[row] for row in kb.name_rows]
        self._needs_capitals: dict[Key, bool] = {}
        for name in names:
            if name.scope <= Scope.EXACT:
                self._add(name.text)
        annotated: Counter[Key] = Counter()
        for document in known.documents:
            for surface in (document.surface(mention) for mention in document.mentions or () if mention.gold_ids):
                self._add(surface)
                annotated[_key(surface)] += 1
        self._beginnings = {key[:length] for key in self._needs_capitals for length in range(1, len(key))}
        seen = Counter(key for document in known.documents for _, _, key in self._longest(document.text, {}))
        for key, count in seen.items():
            if (annotated[key] + 0.5) / (count + 1) < _MIN_SHARE_ANNOTATED:
                del self._needs_capitals[key]

    def _add(self, name: str) -> None:
        key = _key(name)
        is_trivial = all(word in FUNCTION_WORDS or word.isdigit() for word in key) or (len(name) < 2 and name.isascii())
        if len(key) <= _MAX_WORDS and (not is_trivial or (len(name) > 1 and name.isupper())):
            self._needs_capitals[key] = self._needs_capitals.get(key, True) and is_acronym(name)

    def mentions(self, text: str) -> list[Mention]:
        """Return the spans that name an entity, including abbreviations that the text defines for such a name."""
        defined = {
            _key(short): any(end == len(long) for _, end, _ in self._longest(long, {}))
            for short, long in find_abbreviations(text).items()
        }
        return [Mention(start, end) for start, end, _ in self._longest(text, defined)]

    def _longest(self, text: str, defined: dict[Key, bool]) -> Iterator[tuple[int, int, Key]]:
        tokens = [(word.start(), word.end(), _form(word[0])) for word in WORD.finditer(text)]
        beginnings = {key[:length] for key in defined for length in range(1, len(key))}
        first = 0
        while first < len(tokens):
            start, key, found = tokens[first][0], Key(), None
            for last in range(first, min(first + _MAX_WORDS, len(tokens))):
                if last > first and not _INSIDE_A_NAME.fullmatch(text, tokens[last - 1][1], tokens[last][0]):
                    break
                key += (tokens[last][2],)
                if self._is_name(key, text[start : tokens[last][1]], defined):
                    found = start, tokens[last][1], key
                if key not in self._beginnings and key not in beginnings:
                    break
            first += len(found[2]) if found else 1
            if found:
                yield found

    def _is_name(self, key: Key, surface: str, defined: dict[Key, bool]) -> bool:
        if key in defined and is_acronym(surface):
            return defined[key]
        return key in self._needs_capitals and (not self._needs_capitals[key] or is_acronym(surface))
