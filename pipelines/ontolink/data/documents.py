"""Texts, and the mentions in them."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from ontolink.base.errors import InputError

Identifier = str | int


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
    """A span of a text, in Unicode code points. Linking sets `entity` (null for none) and `confidence`."""

    start: int
    end: int
    gold: Annotated[list[Identifier] | Identifier | None, Meta(description="Right answers; any one will do.")] = None
    candidates: list[Candidate] | None = None
    decided: Annotated[bool, Meta(description="Keep `entity` as it is, and let it guide the other mentions.")] = False
    entity: Identifier | UnsetType | None = UNSET
    entity_label: str | UnsetType = UNSET
    confidence: float | UnsetType = UNSET
    ranking: list[RankedEntity] | UnsetType = UNSET

    @property
    def gold_ids(self) -> list[str]:
        """The right answers, as a list."""
        return [] if self.gold is None else list(map(str, self.gold if isinstance(self.gold, list) else [self.gold]))


class Document(Struct, omit_defaults=True):
    """A text. If it has no mentions, linking looks for the knowledge base's names in it."""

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

    def check(self) -> None:
        """Refuse offsets that mark no span of the text."""
        for mention in self.mentions or ():
            if not 0 <= mention.start < mention.end <= len(self.text):
                raise InputError(
                    f"{self.place}: the offsets {mention.start} to {mention.end} mark no span of the text, "
                    f"which has {len(self.text)} characters"
                )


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
