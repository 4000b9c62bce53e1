"""The settings of the models and their training, which a model folder records, and those of a server."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

PresetName = Literal["default", "fine-tom", "tom"]
Cardinality = Literal["one", "many", "many-to-one"]

DEFAULT_QUEUE = 32

Count = Annotated[int, Meta(ge=1, le=10**7)]
Amount = Annotated[int, Meta(ge=0, lt=2**31)]
Share = Annotated[float, Meta(ge=0, le=1)]


class LinkerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults are for a new linker of the shipped one's shape. docs/training.md explains each."""

    encoder: str = DEFAULT_ENCODER
    adapter_rank: Annotated[int, Meta(ge=0, le=256)] = 8
    first_layer: bool = True
    cross_attention: bool = True
    global_model: bool = True
    fuse_evidence: bool = True
    width: Annotated[int, Meta(ge=1, le=4096)] = 128
    description_characters: Count = 150
    evidence: tuple[str, ...] = ()
    without_evidence: tuple[str, ...] = ()
    min_doubt: Share = 0.3
    min_probability: Share = 0.004

    seed: Amount = 0
    simcse_texts: Amount = 2048
    train_encoder: bool = False
    encoder_rate: Share = 5e-5
    head_rate: Share = 2e-3
    prior_strength: Share = 0.012
    cross_entropy: bool = True
    first_pass_factor: Count = 2
    batch_mentions: Count = 48
    steps: Count = 300
    epochs: Count = 2
    patience: Count = 2


SCHEDULE = ("seed", "head_rate", "prior_strength", "first_pass_factor", "batch_mentions", "steps", "epochs", "patience")
"""The settings that can change when a model is fine-tuned. A change to any other starts from the public encoder."""

PAPER_LINKER = LinkerSettings(
    encoder="google-bert/bert-base-uncased",
    adapter_rank=0,
    width=768,
    fuse_evidence=False,
    description_characters=500,
    evidence=("prior.prior", "prior.log", "context.description_near"),
    min_doubt=0.0,
    min_probability=0.0,
    train_encoder=True,
    encoder_rate=1e-5,
    cross_entropy=False,
    batch_mentions=4,
)
"""The configuration of Luo et al. Only the pruning of candidates looks at cheap evidence."""

MATCHER = LinkerSettings(
    encoder="",
    width=64,
    min_doubt=0.08,
    min_probability=0.03,
    simcse_texts=0,
    prior_strength=1.2e-3,
    steps=700,
    batch_mentions=96,
    epochs=2,
)
"""The settings of the shipped matching checkpoints."""

LINKER_TUNING = LinkerSettings(head_rate=5e-4, steps=50, epochs=8)
MATCHER_TUNING = LinkerSettings(head_rate=3e-4, steps=50, epochs=2)
"""The schedules for fine-tuning a trained model: gentle, so that a few examples do not undo what it knows."""


class ClassifierSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults are those of the shipped classifier. docs/training.md explains each."""

    encoder: str = "albert/albert-base-v2"
    adapter_rank: Annotated[int, Meta(ge=0, le=256)] = 8
    seed: Amount = 0
    rate: Share = 4e-4
    batch_pairs: Count = 16
    epochs: Count = 3
    max_steps: Count = 300
    positive_weight: Share = 0.5


class MatchDefaults(Struct, frozen=True):
    """How a server matches when the request does not say."""

    background: tuple[str, ...] = ()
    cardinality: Cardinality = "one"
    threshold: float | None = None
    preset: PresetName = "default"
    model: str | None = None
    name_model: str | None = None
    language: str | None = None


class ServerSettings(Struct, frozen=True):
    """The options of `ontolink serve`."""

    host: str = "127.0.0.1"
    port: int = 0
    device: str = "auto"
    allow_urls: bool = False
    melt_python_server: bool = False
    queue: int = DEFAULT_QUEUE
    private: bool = False
    """Answer only callers with the token, and only the models' routes."""
    matching: MatchDefaults = MatchDefaults()
    knowledge_bases: dict[str, str] = {}
    """The file of each knowledge base to hold, by its name."""
    known: dict[str, str] = {}
    """The known links of some of them."""
    link_model: str | None = None
    preload: tuple[str, ...] = ()
    """The models to load at once, each as "role" or "role=model"."""
