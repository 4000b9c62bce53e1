"""The JSON messages between the pipelines and the model server. The OpenAPI document is made from these types."""

from typing import Annotated

from msgspec import Meta, Struct

API_PREFIX = "/v1"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LOG_PREFIX = "ontolink server: "
"""Marks the lines of a private server's log that its parent shows to the user."""

ModelName = Annotated[
    str | None,
    Meta(description="A Hugging Face name or a folder on the server; loopback servers only. Omit it for the default."),
]


class Health(Struct):
    """The server is up."""

    status: str
    version: str
    models: Annotated[list[str], Meta(description="The models that are loaded.")]


class ErrorReply(Struct):
    """Why a request failed."""

    error: str


class PairsRequest(Struct, forbid_unknown_fields=True):
    """Pairs of texts to score."""

    pairs: Annotated[list[tuple[str, str]], Meta(max_length=100_000)]
    model: ModelName = None


class Scores(Struct):
    """One score from 0 to 1 per pair, in order."""

    scores: list[float]
