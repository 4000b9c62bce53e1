"""The JSON messages with which other languages run matching, or single stages of it, on the server."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ontolink.service.protocol import ModelName

StageName = Literal[
    "match",
    "recall",
    "word-overlap",
    "split",
    "propose",
    "linker",
    "classifier",
    "encoder",
    "confidence-filter",
    "merge",
    "conflict-filter",
    "extract",
]
GraphId = Annotated[
    str, Meta(description="An id from /v1/graphs. Status 404 means that the graph must be uploaded again.")
]


class Cell(Struct, omit_defaults=True):
    """One pair of an alignment: two IRIs, how they are related, and how sure that is."""

    source: str
    target: str
    confidence: float = 1.0
    relation: str = "="
    evidence: Annotated[dict[str, float], Meta(description="The score that each stage gave the pair.")] = {}


class StoredGraph(Struct, forbid_unknown_fields=True):
    """A graph that the server holds for later requests."""

    id: GraphId


class StageRequest(Struct, forbid_unknown_fields=True):
    """A stage to run on the pairs in `cells`. The stage "match" is the whole pipeline.

    The stages "split", "confidence-filter", "merge" and "extract" need no graphs.
    """

    stage: StageName
    source: GraphId = ""
    target: GraphId = ""
    cells: list[Cell] = []
    set_aside: Annotated[
        list[Cell], Meta(description="The certain pairs of the last reply, if not among the cells.")
    ] = []
    parameters: Annotated[dict[str, Any], Meta(description="As for POST /match.")] = {}
    model: ModelName = None


class StageReply(Struct):
    """The alignment after the stage, ready to send to the next one."""

    cells: list[Cell]
    set_aside: Annotated[list[Cell], Meta(description="The certain pairs. Their evidence SetAside marks them.")]


class ExamplesRequest(Struct, forbid_unknown_fields=True):
    """A reference to draw the classifier's training examples from."""

    source: GraphId
    target: GraphId
    reference: list[Cell]
    fraction: Annotated[float, Meta(gt=0, le=1, description="The share of the reference to draw.")] = 0.2
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0


class LabelledPairs(Struct):
    """Examples for /v1/train/classifier."""

    examples: list[tuple[str, str, bool]]
