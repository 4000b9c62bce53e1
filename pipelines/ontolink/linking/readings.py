"""The ways to read a mention: as it stands, without its asides, as one of its alternatives, or respelt."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import ints
from ontolink.base.text import normalise
from ontolink.linking.name_index import NameIndex

ABBREVIATED_GENUS = re.compile(r"\b([A-Z])\.\s?([a-z]{3,})\b")

_DENIAL = re.compile(r"(?<=[\s(,])(?:but )?(?:not|no|without|excluding|except|other than)\s([^),;]*)", re.IGNORECASE)
_ASIDE = re.compile(r"(?<=\s)[(\[]([^()\[\]]*)[)\]]")
# Classifications add these to say that a heading is the rest of its group.
_CATCH_ALL = re.compile(
    r"\b(?:NOS|NEC|(?i:(?:other (?:and |or )?)?(?:un)?specified|other|(?:in \w+ )?classified elsewhere))\b"
)
_ALTERNATIVES = re.compile(r"(?<=\w{3})(?:\s?/\s?| or )(?=\w{3})")
_NEEDS_CARE = re.compile("|".join((r"[(\[/.]| or | s\b", _CATCH_ALL.pattern, f"(?i:{_DENIAL.pattern})")))
_MAX_READINGS = 6


class Reading(NamedTuple):
    """One normalised form of a mention."""

    key: str
    share: float = 1.0
    """The share of the mention's words that it keeps."""
    respelt: bool = False
    denies: bool = False
    """Whether it says what the mention is not. It then fits only a name that does so too."""


class Readings:
    """The readings of some distinct names, by column. Each name's first reading is the name as it stands."""

    def __init__(self, names: Sequence[str], searched: Sequence[bool], index: NameIndex) -> None:
        """Only names that are `searched` for in the index are read in more than one way."""
        listed = [
            _read(name, index) if more else [Reading(normalise(name))]
            for name, more in zip(names, searched, strict=True)
        ]
        wanted = [found for found, more in zip(listed, searched, strict=True) if more]
        words = {word for found in wanted for word in found[0].key.split()}
        if corrections := index.speller.corrections(words) if words else {}:
            for found in (found for found in wanted if not corrections.keys().isdisjoint(found[0].key.split())):
                found += [
                    reading._replace(key=key, respelt=True)
                    for reading in found
                    if (key := " ".join(corrections.get(word, word) for word in reading.key.split())) != reading.key
                ]
        readings = [reading for found in listed for reading in found]
        self.names = names
        self.counts = ints(map(len, listed))
        self.starts = np.cumsum(self.counts) - self.counts
        self.owners = np.repeat(np.arange(len(names)), self.counts)
        self.keys = [reading.key for reading in readings]
        self.shares = np.array([reading.share for reading in readings], np.float32)
        self.respelt = np.array([reading.respelt for reading in readings], bool)
        self.denies = np.array([reading.denies for reading in readings], bool)
        self.vectors = index.model.vectors(self.keys, normalised=True)


def denied_words(name: str) -> str:
    """Return what a name says that it is not: "cancer" for "thyroid problem (not cancer)"."""
    return " ".join(_DENIAL.findall(name))


def _read(name: str, index: NameIndex) -> list[Reading]:
    whole = normalise(name)
    if not _NEEDS_CARE.search(name):
        return [Reading(whole)]
    affirmed = _CATCH_ALL.sub("", _DENIAL.sub("", name))
    core = _ASIDE.sub("", affirmed)
    # Exports that drop punctuation leave a possessive as a word: "Crohn s disease".
    texts = [affirmed, core, re.sub(r" s\b", "", core), *_ALTERNATIVES.split(core), *_ASIDE.findall(affirmed)]
    if short := ABBREVIATED_GENUS.search(core):
        genera = index.genera.get((short[1].lower(), short[2]), ())
        texts = [core[: short.start()] + f"{genus} " + core[short.start(2) :] for genus in genera] + texts
    keys = [key for key in dict.fromkeys(map(normalise, texts)) if key and key != whole][: _MAX_READINGS - 1]
    length = whole.count(" ") + 1
    return [
        Reading(whole, denies=bool(keys and _DENIAL.search(name))),
        *(Reading(key, min((key.count(" ") + 1) / length, 1)) for key in keys),
    ]
