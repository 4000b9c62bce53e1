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
GraphId = Annotated[str, Meta(description="From /v1/graphs. If the server has dropped the graph, it answers 404.")]


class Cell(Struct, omit_defaults=True):
    """One correspondence."""

    source: str
    target: str
    confidence: float = 1.0
    relation: str = "="
    evidence: dict[str, float] = {}


class StoredGraph(Struct, forbid_unknown_fields=True):
    """A graph that the server holds for later requests."""

    id: GraphId


class StageRequest(Struct, forbid_unknown_fields=True):
    """One stage to run. Those that only filter by confidence, split, merge or extract need no graphs."""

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
    """The next alignment."""

    cells: list[Cell]
    set_aside: Annotated[list[Cell], Meta(description="The certain pairs. Their evidence SetAside marks them.")]


class ExamplesRequest(Struct, forbid_unknown_fields=True):
    """A reference to draw the classifier's training examples from."""

    source: GraphId
    target: GraphId
    reference: list[Cell]
    fraction: Annotated[float, Meta(gt=0, le=1)] = 0.2
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0


class LabelledPairs(Struct):
    """Examples for /v1/train/classifier."""

    examples: list[tuple[str, str, bool]]
