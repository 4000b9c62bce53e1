"""The JSON messages between the pipelines and the model server. The OpenAPI document is made from these types."""

import ipaddress
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from ontolink.data.documents import Document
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
    Meta(description="A Hugging Face name or a folder on the server; loopback servers only. Omit it for the default."),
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
    """One vector of length 1 per text."""

    width: int
    vectors: Annotated[bytes, Meta(description="Little-endian float32, row by row.")]


Job = Literal["linking", "matching"]


def shipped_checkpoint(job: Job, multilingual: bool = False) -> str:
    """Return the name of one of the linker's shipped checkpoints."""
    return f"{job}-multilingual" if multilingual and job == "matching" else job


class ScoreRequest(Struct, forbid_unknown_fields=True):
    """A problem for the linker. `job` picks the shipped checkpoint, and must be the one that a named model has."""

    problem: Problem
    job: Job
    model: ModelName = None
    multilingual: Annotated[bool, Meta(description="Pick the shipped multilingual matching checkpoint.")] = False
    explain: Annotated[bool, Meta(description="Also return each part's score.")] = False


class Verdicts(Struct):
    """The probability that each candidate is right. In linking, what a mention's leave to 1 is that of none."""

    confidences: list[float]
    parts: Annotated[dict[str, list[float | None]], Meta(description="Null where a part skipped the candidate.")]
    encoded_mentions: int
    propagated_mentions: int


class LinkRequest(Struct, forbid_unknown_fields=True):
    """Documents to link to the knowledge base that the server holds."""

    documents: list[Document]
    runners_up: Annotated[int, Meta(ge=0, le=30, description="Rank this many further candidates.")] = 0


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
    dev: Annotated[list[Examples], Meta(description="For early stopping and calibration.")]
    output: Annotated[str, Meta(description="The model folder to write, on the server.")]
    settings: LinkerSettings = LinkerSettings()
    start: Annotated[
        str | None,
        Meta(description="A model folder, or a shipped checkpoint's name, to fine-tune; it fixes the shape."),
    ] = None
    directions: Annotated[
        dict[str, Literal[-2, -1, 0, 1, 2]],
        Meta(description="If given, the first pass is monotone, with these signs; 2 is firm."),
    ] = {}


class TrainClassifierRequest(TrainingRequest):
    """Labelled text pairs to fine-tune a sequence classifier on. The same request again resumes."""

    examples: list[tuple[str, str, bool]]
    output: Annotated[str, Meta(description="The model folder to write, on the server.")]
    settings: ClassifierSettings = ClassifierSettings()


class TrainingEvent(Struct, omit_defaults=True):
    """One line of a training run's progress. The last has the phase "done", or an error."""

    phase: str
    step: int = 0
    steps: int = 0
    message: str = ""
    error: str = ""
