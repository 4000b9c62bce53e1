"""The JSON messages of the name model, which tells what names mean to each other."""

from typing import Annotated

from msgspec import Meta, Struct

from ontolink.service.protocol import TrainingRequest
from ontolink.service.settings import DEFAULT_ENCODER

NAME_RELATIONS = ("same", "broader", "narrower", "different")
"""What the second name of a pair can be to the first, in the order of the model's outputs."""
MAX_NAMES = 200_000

_Position = Annotated[int, Meta(ge=0, lt=2**31)]
_Count = Annotated[int, Meta(ge=1, le=10**7)]
_Folder = Annotated[
    str | None, Meta(description="A folder from `ontolink train names`, on the server. Omit it for the shipped model.")
]


class NamesRequest(Struct, forbid_unknown_fields=True):
    """Names to turn into vectors."""

    names: Annotated[list[str], Meta(max_length=MAX_NAMES)]
    model: _Folder = None
    normalised: Annotated[bool, Meta(description="The names are already lower-case words, joined by spaces.")] = False


class NameVectors(Struct):
    """One vector of length 1 per name. The nearer two names are in meaning, the larger is their dot product."""

    width: int
    vectors: Annotated[bytes, Meta(description="Little-endian float16, row by row.")]
    weights_sha256: Annotated[str, Meta(description="Vectors can be compared only if this is the same.")]


class NamePairsRequest(Struct, forbid_unknown_fields=True):
    """Pairs of names to compare. Each name is given once, and the pairs refer to it by position."""

    names: Annotated[list[str], Meta(max_length=MAX_NAMES)]
    lefts: Annotated[list[_Position], Meta(max_length=MAX_NAMES)]
    rights: Annotated[list[_Position], Meta(max_length=MAX_NAMES)]
    model: _Folder = None
    normalised: Annotated[bool, Meta(description="The names are already lower-case words, joined by spaces.")] = False


class NameProbabilities(Struct):
    """For each pair, how likely the right name is the same as the left, broader, narrower or different."""

    probabilities: Annotated[bytes, Meta(description="Little-endian float32, four to a pair.")]


class NameSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults are those of the shipped name model. docs/training.md explains each."""

    encoder: str = DEFAULT_ENCODER
    pieces: _Count = 40_000
    vector_width: Annotated[int, Meta(ge=1, le=4096)] = 256
    head_width: Annotated[int, Meta(ge=1, le=4096)] = 96
    seed: _Position = 0
    rate: Annotated[float, Meta(ge=0, le=1)] = 3e-3
    vector_steps: _Count = 3000
    head_steps: _Count = 20_000


NAME_SCHEDULE = ("seed", "rate", "vector_steps", "head_steps")
"""The settings that can change when a model is adapted. A change to any other starts from the public encoder."""
NAME_TUNING = NameSettings(rate=1e-3, vector_steps=150, head_steps=300)
"""The schedule for adapting a trained model: gentle, so that one vocabulary does not undo what it knows."""


class Vocabulary(Struct, forbid_unknown_fields=True):
    """What one graph says about names. Its concepts are referred to by position."""

    name: str
    names: Annotated[list[list[str]], Meta(description="Each concept's normalised label, then its synonyms.")]
    parents: list[list[_Position]]
    held_out: Annotated[list[bool], Meta(description="The concepts that training must not learn from.")]


class TrainNamesRequest(TrainingRequest):
    """Vocabularies to train the name model on. The same request again resumes an interrupted run."""

    vocabularies: Annotated[list[Vocabulary], Meta(min_length=1)]
    output: Annotated[str, Meta(description="The model folder to write, on the server.")]
    opposites: Annotated[tuple[tuple[str, str], ...], Meta(description="Words such as front and rear.")] = ()
    adjectives: Annotated[tuple[tuple[str, str], ...], Meta(description="Words such as renal and kidney.")] = ()
    phrases: Annotated[tuple[str, ...], Meta(description="Further text, whose vectors the encoder supplies.")] = ()
    settings: NameSettings = NameSettings()
    start: Annotated[str | None, Meta(description='A model folder, or "names" for the shipped one, to adapt.')] = None
