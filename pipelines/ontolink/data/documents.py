"""Texts, and the mentions in them."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from ontolink.base.errors import InputError

Identifier = str | int
Relation = Literal["exact", "broader"]
"""How an entity stands to a mention: it means the same, or it is only the closest more general one."""

_QUOTES_AND_SPACES = re.compile(r"[\s\"'‘’“”]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BATCH_MENTIONS = 500
_TERMS_PER_MENTION = 3
"""A term is so much less work than a mention with a context."""
_CHARACTERS_PER_MENTION = 100
_BATCH_CHARACTERS = 1_000_000


class Candidate(Struct, omit_defaults=True):
    """An entity that a mention may refer to. Priors are weights: they need not add up to 1."""

    id: Identifier
    prior: Annotated[float, Meta(ge=0)] | None = None


class RankedEntity(Struct):
    """A candidate with the linker's verdict."""

    id: str
    label: str
    confidence: float
    scores: Annotated[dict[str, float], Meta(description="The score of each part of the model that looked at it.")]


class Mention(Struct, omit_defaults=True):
    """A span of a text, in Unicode code points. Linking sets `entity` and the fields after it."""

    start: int
    end: int
    gold: Annotated[list[Identifier] | Identifier | None, Meta(description="Right answers; any one will do.")] = None
    candidates: list[Candidate] | None = None
    decided: Annotated[bool, Meta(description="Keep `entity` as it is, and let it guide the other mentions.")] = False
    entity: Annotated[Identifier | UnsetType | None, Meta(description="Null if none reaches the threshold.")] = UNSET
    entity_label: str | UnsetType = UNSET
    confidence: Annotated[
        float | UnsetType, Meta(description="The probability that `entity`, or else `best_guess`, is right.")
    ] = UNSET
    ranking: list[RankedEntity] | UnsetType = UNSET
    relation: Annotated[Relation | UnsetType, Meta(description="Whether the entity is only broader.")] = UNSET
    best_guess: Annotated[str | UnsetType, Meta(description="The best candidate, where `entity` is null.")] = UNSET
    best_guess_label: str | UnsetType = UNSET
    text: Annotated[str | None, Meta(description="Given with the offsets, it must be what they mark.")] = None

    @property
    def gold_ids(self) -> list[str]:
        """The right answers, as a list."""
        return [] if self.gold is None else list(map(str, self.gold if isinstance(self.gold, list) else [self.gold]))


class Document(Struct, omit_defaults=True):
    """A text. If `mentions` is left out, linking looks for the knowledge base's names in it."""

    text: str
    id: Identifier | None = None
    mentions: list[Mention] | None = None

    @property
    def place(self) -> str:
        """Where messages say this document is."""
        return "a document" if self.id is None else f"document {self.id}"

    def surface(self, mention: Mention) -> str:
        """Return a mention's own text."""
        return self.text[mention.start : mention.end]

    @property
    def is_term(self) -> bool:
        """Whether the whole text is one mention, as a cell of a table is. Such a mention has no context."""
        mentions = self.mentions or ()
        return len(mentions) == 1 and mentions[0].end - mentions[0].start == len(self.text)

    def check(self) -> None:
        """Refuse what is not Unicode text, offsets that do not mark their mention, and priors that are no weights."""
        if not self.text.isascii() and (half := _SURROGATE.search(self.text)):
            raise InputError(
                f"{self.place}: the text has half of a UTF-16 pair ({half[0]!a}) at offset {half.start()}; "
                "it was probably cut in the middle of a character"
            )
        for mention in self.mentions or ():
            if not 0 <= mention.start < mention.end <= len(self.text):
                raise InputError(
                    f"{self.place}: the offsets {mention.start} to {mention.end} mark no span of the text, "
                    f"which has {len(self.text)} characters"
                )
            if mention.text is not None and not reads_alike(mention.text, self.surface(mention)):
                raise InputError(
                    f"{self.place}: the offsets {mention.start} to {mention.end} mark {self.surface(mention)[:80]!r}, "
                    f"not the stated {mention.text[:80]!r}; offsets count Unicode code points from 0, "
                    "and the end is exclusive"
                )
            if not all(0 <= (candidate.prior or 0) < math.inf for candidate in mention.candidates or ()):
                raise InputError(f"{self.place}: a prior is negative or not a finite number")


def reads_alike(stated: str, marked: str) -> bool:
    """Compare a mention's stated text with its span. Published corpora alter quotation marks, spaces and case."""
    return _QUOTES_AND_SPACES.sub("", stated).casefold() == _QUOTES_AND_SPACES.sub("", marked).casefold()


def term_document(term: str, gold: list[Identifier] | None = None) -> Document:
    """Return the document that stands for a term on its own."""
    return Document(term, mentions=[Mention(0, len(term), gold)])


class StoredDocument(Document):
    """A document from a file, which remembers its place there and the fields that ontolink does not know."""

    location: str = ""
    original: dict[str, Any] = {}

    @property
    def place(self) -> str:
        """The file and line."""
        return self.location


def joined(documents: list[Document]) -> Document:
    """Make one long document of many."""
    text, mentions = "", []
    for document in documents:
        mentions += [replace(m, start=m.start + len(text), end=m.end + len(text)) for m in document.mentions or ()]
        text += document.text + "\n"
    return Document(text, mentions=mentions)


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Group documents into requests of about one size."""
    batch: list[Document] = []
    mentions = characters = 0.0
    for document in documents:
        batch.append(document)
        count = len(document.mentions or ()) or 1 + len(document.text) // _CHARACTERS_PER_MENTION
        mentions += 1 / _TERMS_PER_MENTION if document.is_term else count
        characters += len(document.text)
        if mentions >= _BATCH_MENTIONS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, mentions, characters = [], 0, 0
    if batch:
        yield batch
