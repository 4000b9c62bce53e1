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
    str, Meta(description="The id that /v1/graphs gave an uploaded graph. After status 404, upload the graph again.")
]


class Cell(Struct, omit_defaults=True):
    """One pair of an alignment: two IRIs, how they are related, and how sure that is."""

    source: Annotated[str, Meta(description="The IRI of an entity of the source graph.")]
    target: Annotated[str, Meta(description="The IRI of an entity of the target graph.")]
    confidence: Annotated[float, Meta(description="From 0 to 1. The stage split takes 1 to mean certain.")] = 1.0
    relation: Annotated[
        str, Meta(description="As in the Alignment format: = for the same, < if the target is broader, % if rejected.")
    ] = "="
    evidence: Annotated[
        dict[str, float],
        Meta(description="Scores that earlier stages recorded, by name. Send them back, since later stages read them."),
    ] = {}


class StoredGraph(Struct, forbid_unknown_fields=True):
    """A graph that the server holds for later requests."""

    id: GraphId


class StageRequest(Struct, forbid_unknown_fields=True):
    """Runs one stage of matching on an alignment. To run a pipeline, send each reply's pairs to the next stage.

    Upload both graphs to /v1/graphs first. Only "split", "confidence-filter", "merge" and "extract" need no graphs.
    """

    stage: Annotated[
        StageName,
        Meta(
            description="match runs the whole pipeline. Of its parts, recall or word-overlap proposes pairs by their "
            "names, split sets the certain pairs aside, and propose adds pairs by contents, meaning and neighbours. "
            "linker, classifier or encoder scores the pairs, confidence-filter applies the threshold, and merge puts "
            "the certain pairs back. conflict-filter drops pairs that contradict the graphs' axioms, and extract "
            "keeps one partner for each entity."
        ),
    ]
    source: GraphId = ""
    target: GraphId = ""
    cells: Annotated[list[Cell], Meta(description="The alignment so far. It is empty for the first stage.")] = []
    set_aside: Annotated[
        list[Cell], Meta(description="The `set_aside` of the previous reply, unless you have put its pairs in `cells`.")
    ] = []
    parameters: Annotated[
        dict[str, Any],
        Meta(description='The `parameters` document of POST /match, such as {"ontolink.threshold": 0.5}.'),
    ] = {}
    model: ModelName = None


class StageReply(Struct):
    """The alignment after the stage, ready to send to the next one."""

    cells: Annotated[list[Cell], Meta(description="All pairs that are not set aside.")]
    set_aside: Annotated[
        list[Cell],
        Meta(
            description="The certain pairs, from the stage split until the stage merge. They are not scored, but "
            "support their neighbours. Each has the evidence SetAside."
        ),
    ]


class ExamplesRequest(Struct, forbid_unknown_fields=True):
    """Asks for the classifier's training examples: a sample of the right pairs, and wrong pairs of their entities."""

    source: GraphId
    target: GraphId
    reference: Annotated[list[Cell], Meta(description="The pairs that are known to be right.")]
    fraction: Annotated[float, Meta(gt=0, le=1, description="The share of the reference to sample.")] = 0.2
    seed: Annotated[int, Meta(ge=0, lt=2**31, description="The same seed gives the same sample.")] = 0


class LabelledPairs(Struct):
    """Examples for /v1/train/classifier."""

    examples: Annotated[list[tuple[str, str, bool]], Meta(description="Two names, and whether they name one thing.")]
