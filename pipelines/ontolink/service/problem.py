"""What the linker is asked, whether it links text or matches graphs: mentions, their candidates, and edges.

Everything is stored by column, since one document may have a million mentions. Texts are given once, in
`Problem.texts`, and referred to by position.
"""

from typing import Annotated

from msgspec import Meta, Struct

EDGE_TYPES = 5
IS_INSTANCE = "task.instances"
"""The feature by which the matching checkpoints switch to the weights for instances."""

Position = Annotated[int, Meta(ge=0, lt=2**31)]


class Mentions(Struct, forbid_unknown_fields=True):
    """Spans of text, or source entities."""

    contexts: Annotated[
        list[Position],
        Meta(description="Each mention's surrounding text. In linking, an empty one leaves it to the first pass."),
    ]
    starts: Annotated[list[Position], Meta(description="Where its name begins in that text, in code points.")]
    ends: list[Position]
    decided: Annotated[list[bool], Meta(description="A decided mention's candidates are right. It only votes.")]


class Candidates(Struct, forbid_unknown_fields=True):
    """Pairs of a mention and an entity, ordered by mention."""

    mentions: list[Position]
    entities: list[Position]
    priors: list[Annotated[float, Meta(ge=0, le=1)]]
    mention_names: Annotated[list[Position], Meta(description="The mention's name that is closest to the entity's.")]
    entity_names: list[Position]
    feature_names: list[str]
    features: Annotated[bytes, Meta(description="Little-endian float32: one row per candidate, one column per name.")]
    feature_version: Annotated[
        Position,
        Meta(
            description="Raised whenever the job drops a feature or changes what one means. A model that was trained "
            "on an earlier version gets its training mean for each feature that is no longer sent."
        ),
    ] = 1


class Entities(Struct, forbid_unknown_fields=True):
    """The entities that are some mention's candidate."""

    descriptions: list[Position]
    degrees: Annotated[list[Position], Meta(description="The number of links in the whole knowledge base.")]


class Edges(Struct, forbid_unknown_fields=True):
    """Directed, typed edges."""

    tails: list[Position] = []
    heads: list[Position] = []
    types: list[Annotated[int, Meta(ge=0, lt=EDGE_TYPES)]] = []


class Problem(Struct, forbid_unknown_fields=True):
    """One or more documents for the linker."""

    texts: list[str]
    mentions: Mentions
    candidates: Candidates
    entities: Entities
    related: Annotated[Edges, Meta(description="Between mentions that should agree.")]
    links: Annotated[Edges, Meta(description="Between entities.")]
    token_budget: Annotated[Position | None, Meta(description="About the most that the encoder may read.")] = None


class Examples(Struct, forbid_unknown_fields=True):
    """A problem with its answers."""

    name: str
    problem: Problem
    labels: Annotated[list[Annotated[int, Meta(ge=-1, le=1)]], Meta(description="1 right, 0 wrong, -1 unknown.")]
    weight: Annotated[float, Meta(gt=0, le=1e9, description="How often training draws from these.")] = 1.0
    broader: Annotated[
        list[Position],
        Meta(description="The right candidates that are only broader than their mention. If any, the rest are exact."),
    ] = []


class Texts:
    """Collects the distinct texts of a problem."""

    def __init__(self) -> None:
        self._positions: dict[str, int] = {}

    def add(self, text: str) -> int:
        """Return a text's position."""
        return self._positions.setdefault(text, len(self._positions))

    def listed(self) -> list[str]:
        """Return all texts, by position."""
        return list(self._positions)
