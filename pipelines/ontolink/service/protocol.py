"""The JSON messages between the pipelines and the model server. The OpenAPI document is made from these types."""

import ipaddress
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from ontolink.data.documents import Document
from ontolink.data.terms import TermLink
from ontolink.service.problem import Examples, Problem
from ontolink.service.provenance import training_command
from ontolink.service.settings import ClassifierSettings, LinkerSettings

API_PREFIX = "/v1"
MAX_REQUEST_BYTES = 8 << 30
# The files of a finished model folder.
CONFIG_FILE = "ontolink.json"
WEIGHTS_FILE = "weights.safetensors"
LOG_PREFIX = "ontolink server: "
"""Marks the lines of a private server's log that its parent shows to the user."""

ModelName = Annotated[
    str | None,
    Meta(
        description="Omit it for the default. Otherwise a Hugging Face name or a folder on the server; needs the token."
    ),
]


def is_loopback(host: str | None) -> bool:
    """Tell whether a host name or address can only mean this machine."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Health(Struct):
    """The server is up."""

    status: str
    version: str
    models: Annotated[list[str], Meta(description="The models that are loaded.")]
    knowledge_bases: Annotated[list[str], Meta(description="The names of the knowledge bases that it holds.")] = []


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


class EmbedRequest(Struct, forbid_unknown_fields=True):
    """Texts to encode. If `model` is a linker's folder, the public encoder that it is built on is used."""

    texts: Annotated[list[str], Meta(max_length=100_000)]
    model: ModelName = None
    multilingual: Annotated[bool, Meta(description="Make the default the multilingual encoder.")] = False


class Embeddings(Struct):
    """One vector per text, in order. Each has length 1, so the dot product of two is their cosine."""

    width: Annotated[int, Meta(description="How many numbers a vector has.")]
    vectors: Annotated[bytes, Meta(description="Little-endian float32 numbers, one vector after another.")]


Direction = Literal[-3, -2, -1, 0, 1, 2, 3]
Job = Literal["linking", "matching"]


def shipped_checkpoint(job: Job, multilingual: bool = False) -> str:
    """Return the name of one of the linker's shipped checkpoints."""
    return f"{job}-multilingual" if multilingual and job == "matching" else job


class ScoreRequest(Struct, forbid_unknown_fields=True):
    """Mentions and their candidates, for the linker to score.

    This is the pipelines' own route, and expects the features that they compute. To link text, call /v1/link; to
    match graphs, /match. `job` chooses the shipped model; a model that you name must have been trained for that job.
    """

    problem: Problem
    job: Job
    model: ModelName = None
    multilingual: Annotated[bool, Meta(description="Pick the shipped multilingual matching checkpoint.")] = False
    explain: Annotated[bool, Meta(description="Also return the score that each part of the model gave.")] = False


class Verdicts(Struct):
    """The probability that each candidate is right, in the candidates' order.

    In linking, a mention's probabilities add up to less than 1. The remainder is the probability that no candidate
    is right. In matching, each pair is judged on its own.
    """

    confidences: list[float]
    parts: Annotated[
        dict[str, list[float | None]],
        Meta(description="With `explain`, each part's score for every candidate; null where it did not look at one."),
    ]
    encoded_mentions: Annotated[
        int, Meta(description="How many mentions were doubtful enough to have their texts read.")
    ]
    propagated_mentions: Annotated[int, Meta(description="How many doubtful mentions were influenced by related ones.")]
    broader: Annotated[
        list[float],
        Meta(description="For each candidate, if it is right, the probability that it is only broader. May be empty."),
    ] = []


RunnersUp = Annotated[int, Meta(ge=0, le=30, description="Also list this many of the next best candidates.")]


class LinkOptions(Struct, forbid_unknown_fields=True, kw_only=True):
    """What requests for linking share."""

    kb: Annotated[str | None, Meta(description="The knowledge base's name. Needed if the server holds several.")] = None
    branches: Annotated[
        list[str], Meta(description="Link only to these terms (ids or labels) and what is under them.")
    ] = []
    prefixes: Annotated[list[str], Meta(description="Link only to entities whose id begins with one of these.")] = []
    kinds: Annotated[list[str], Meta(description="Link only to entities of these kinds, such as class.")] = []
    threshold: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        Meta(description="Below this confidence, the entity is given only as `best_guess`."),
    ] = None


class LinkRequest(LinkOptions):
    """Documents to link to a knowledge base that the server holds. Their unknown fields come back unchanged."""

    documents: list[Document]
    runners_up: RunnersUp = 0


class LinkTermsRequest(LinkOptions):
    """Terms, such as the cells of a column, to link each on its own to a knowledge base that the server holds."""

    terms: Annotated[list[str | None], Meta(max_length=1_000_000)]
    runners_up: RunnersUp = 0
    split: Annotated[str, Meta(description="Cut a cell that lists several terms at each of these characters.")] = ""


class LinkedTerms(Struct):
    """One link per term, in order."""

    links: list[TermLink]


class LinkedDocuments(Struct):
    """The documents, in order, with an entity and a confidence on each mention."""

    documents: list[Document]


class TrainingRequest(Struct, forbid_unknown_fields=True, kw_only=True):
    """What all requests for training share."""

    overwrite: Annotated[bool, Meta(description="Replace a finished model in the output folder.")] = False
    command: Annotated[str, Meta(description="The command that asked for this, for the model folder to record.")] = (
        field(default_factory=training_command)
    )


class TrainLinkerRequest(TrainingRequest):
    """Examples to train the linker on. The same request again resumes an interrupted run."""

    job: Job
    training: Annotated[list[Examples], Meta(min_length=1)]
    dev: Annotated[
        list[Examples], Meta(description="Held-out examples, which tell when to stop and calibrate the confidences.")
    ]
    output: Annotated[str, Meta(description="The model folder to write, on the server.")]
    settings: LinkerSettings = LinkerSettings()
    start: Annotated[
        str | None,
        Meta(description="The model to fine-tune: a folder, or the name of a shipped one. Omit it to train a new one."),
    ] = None
    directions: Annotated[
        dict[str, Direction],
        Meta(
            description="For each feature, whether a higher value may only raise the score (1), only lower it (-1), "
            "or do either (0). With 2 or -2 it must do so, and with 3 or -3 twice as much. "
            "Omit this to let a free network learn the features' effects."
        ),
    ] = {}


class TrainClassifierRequest(TrainingRequest):
    """Labelled text pairs to fine-tune a sequence classifier on. The same request again resumes."""

    examples: Annotated[list[tuple[str, str, bool]], Meta(description="Two texts, and whether they name one thing.")]
    output: Annotated[str, Meta(description="The model folder to write, on the server.")]
    settings: ClassifierSettings = ClassifierSettings()


class TrainingEvent(Struct, omit_defaults=True):
    """One line of a training run's progress. The last has the phase "done", or an error."""

    phase: str
    step: int = 0
    steps: int = 0
    message: str = ""
    error: str = ""
