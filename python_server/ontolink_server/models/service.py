"""The models behind the API. Each is loaded once, on first use."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

import numpy as np

from ontolink import __version__
from ontolink.base.arrays import ints
from ontolink.base.errors import InputError, ModelError, OntolinkError
from ontolink.base.text import normalise
from ontolink.service.name_protocol import (
    NamePairsRequest,
    NameProbabilities,
    NamesRequest,
    NameVectors,
    TrainNamesRequest,
)
from ontolink.service.protocol import (
    Embeddings,
    EmbedRequest,
    Health,
    Job,
    LinkedDocuments,
    LinkedTerms,
    LinkOptions,
    LinkRequest,
    LinkTermsRequest,
    PairsRequest,
    ScoreRequest,
    Scores,
    TrainClassifierRequest,
    TrainingEvent,
    TrainLinkerRequest,
    Verdicts,
    shipped_checkpoint,
)
from ontolink.service.settings import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from ontolink_server.model_folder import SHIPPED, LinkerConfig, is_model_folder, read_config
from ontolink_server.models.devices import choose_device
from ontolink_server.models.export_keys import fingerprint
from ontolink_server.models.loaders import Loader, OnnxLoader, load_names
from ontolink_server.runtime.classifier_inference import Classifier
from ontolink_server.runtime.linker_inference import Linker
from ontolink_server.runtime.name_inference import NameReader
from ontolink_server.runtime.text_encoder import TextEncoder

if TYPE_CHECKING:
    from ontolink.formats.graphs.read import GraphSource
    from ontolink.formats.term_tables import KnownSource
    from ontolink.linking.text_linker import TextLinker
    from ontolink_server.models.knowledge_bases import HeldKnowledgeBase

Model = TypeVar("Model")


class ModelService:
    """Implements `ontolink.client.Models` in this process. It is safe to call from several threads."""

    def __init__(self, device: str = "auto", runtime: Literal["auto", "torch"] = "auto") -> None:
        """A CPU runs ONNX exports unless `runtime` is "torch"; a GPU always runs torch."""
        self._device = choose_device(device)
        self._loader: Loader = OnnxLoader()
        if runtime == "torch" or self._device != "cpu":
            from ontolink_server.networks.in_torch import TorchLoader

            self._loader = TorchLoader(self._device)
        self._knowledge_bases: dict[str, HeldKnowledgeBase] = {}
        self._training = threading.Lock()
        self._models: dict[str, tuple[str, Any]] = {}
        self._loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def preload(self, models: Iterable[str]) -> None:
        """Load models, each given as "role" or "role=model". A failure is left for the first request to report."""
        for role, _, name in (model.partition("=") for model in models):
            with suppress(OntolinkError):
                if role == "encoder":
                    self.encoder(name or None)
                elif role == "names":
                    self._names(name or None)
                elif role == "classifier":
                    self._classifier(name or None)
                elif role == "first-pass":  # Terms, and many short texts, never need the linker's encoder.
                    self._linker("linking", name or None)
                else:
                    self._linker(cast(Job, role), name or None).second_pass()

    def _once(self, role: str, name: str, load: Callable[[], Model]) -> Model:
        """Load a model on first use, and again if its folder has changed since."""
        key = f"{role} {name}"
        with self._loading[key]:
            state = fingerprint(name)
            if key not in self._models or self._models[key][0] != state:
                self._models[key] = state, load()
            return cast(Model, self._models[key][1])

    def encoder(self, name: str | None) -> TextEncoder:
        """Return a public encoder; all who use it share its memory of texts."""
        name = name or DEFAULT_ENCODER
        return self._once("encoder", name, lambda: self._loader.encoder(name))

    def _linker(self, job: Job, name: str | None, multilingual: bool = False) -> Linker:
        folder = Path(name) if name else SHIPPED / shipped_checkpoint(job, multilingual)
        linker = self._once("linker", str(folder), lambda: self._loader.linker(folder, self.encoder))
        if linker.config.job != job:
            raise ModelError(f"{folder}: this model was trained for {linker.config.job}, not for {job}")
        return linker

    def _classifier(self, name: str | None) -> Classifier:
        model = name or str(SHIPPED / "classifier")
        return self._once("classifier", model, lambda: self._loader.classifier(model))

    def _names(self, name: str | None) -> NameReader:
        folder = Path(name) if name else SHIPPED / "names"
        return self._once("names", str(folder), lambda: load_names(folder))

    def health(self) -> Health:
        """Answer at once, even while models load."""
        return Health("ok", __version__, sorted(self._models), list(self._knowledge_bases))

    def similarity(self, request: PairsRequest) -> Scores:
        """Score text pairs by a sentence encoder's cosine."""
        vectors = self.encoder(request.model).embed([text for pair in request.pairs for text in pair])
        cosines = (vectors[0::2] * vectors[1::2]).sum(axis=1, dtype=np.float64)
        return Scores(cosines.clip(0, 1).round(6).tolist())

    def embed(self, request: EmbedRequest) -> Embeddings:
        """Encode texts as vectors."""
        public = MULTILINGUAL_ENCODER if request.multilingual else DEFAULT_ENCODER
        name = request.model or public
        if is_model_folder(name):
            name = read_config(Path(name), LinkerConfig).settings.encoder or public
        vectors = self.encoder(name).embed(request.texts)
        return Embeddings(vectors.shape[1], vectors.astype("<f4").tobytes())

    def names_vectors(self, request: NamesRequest) -> NameVectors:
        """Turn names into vectors, with the name model."""
        reader = self._names(request.model)
        vectors = reader.vectors(_normalised(request))
        return NameVectors(vectors.shape[1], vectors.astype("<f2", copy=False).tobytes(), reader.sha256)

    def names_relations(self, request: NamePairsRequest) -> NameProbabilities:
        """Tell whether names are the same, broader, narrower or different."""
        lefts, rights = ints(request.lefts), ints(request.rights)
        if len(lefts) != len(rights) or np.append(lefts, rights).max(initial=-1) >= len(request.names):
            raise InputError("lefts and rights must be equally long, and hold positions among the names")
        probabilities = self._names(request.model).relations(_normalised(request), lefts, rights)
        return NameProbabilities(probabilities.astype("<f4").tobytes())

    def train_names(self, request: TrainNamesRequest) -> Iterator[TrainingEvent]:
        """Train the name model, for as long as the events are read."""
        from ontolink_server.training.name_trainer import NameTrainer  # Only training needs torch.

        with self._training:
            yield from NameTrainer(request, self._device).train()

    def classify(self, request: PairsRequest) -> Scores:
        """Give each text pair the classifier's probability of a match."""
        return Scores(self._classifier(request.model).classify(request.pairs))

    def train_classifier(self, request: TrainClassifierRequest) -> Iterator[TrainingEvent]:
        """Fine-tune a classifier, for as long as the events are read."""
        from ontolink_server.training.classifier_trainer import train_classifier  # Only training needs torch.

        with self._training:
            yield from train_classifier(request, self._device)

    def score(self, request: ScoreRequest) -> Verdicts:
        """Let the linker weigh every candidate."""
        return self._linker(request.job, request.model, request.multilingual).score(request.problem, request.explain)

    def hold(
        self,
        name: str,
        kb: "GraphSource",
        known: "KnownSource | None" = None,
        model: str | None = None,
        name_model: str | None = None,
    ) -> None:
        """Read a knowledge base and keep it, so that callers can link to it by name."""
        from ontolink_server.models.knowledge_bases import HeldKnowledgeBase  # A private server holds none.

        self._knowledge_bases[name] = HeldKnowledgeBase(kb, self, known, model, name_model)

    def text_linker(self, options: LinkOptions) -> "TextLinker":
        """Return the linker of the knowledge base, or the part of it, that a request names."""
        held = self._knowledge_bases
        if not held:
            raise InputError("this server holds no knowledge base; start it with `ontolink serve --kb FILE`")
        name = next(iter(held)) if options.kb is None and len(held) == 1 else options.kb
        if name is None or name not in held:
            cause = "several knowledge bases" if name is None else f"no knowledge base called {name[:80]!r}"
            raise InputError(f"this server holds {cause}; name one of {', '.join(held)}")
        return held[name].linker(options)

    def link(self, request: LinkRequest) -> LinkedDocuments:
        """Link documents to a knowledge base that this server holds."""
        linker = self.text_linker(request)
        return LinkedDocuments(
            list(linker.link(request.documents, threshold=request.threshold, runners_up=request.runners_up))
        )

    def link_terms(self, request: LinkTermsRequest) -> LinkedTerms:
        """Link terms, each on its own, to a knowledge base that this server holds."""
        linker = self.text_linker(request)
        return LinkedTerms(
            linker.link_terms(
                request.terms, split=request.split, threshold=request.threshold, runners_up=request.runners_up
            )
        )

    def train_linker(self, request: TrainLinkerRequest) -> Iterator[TrainingEvent]:
        """Train the linker, for as long as the events are read."""
        from ontolink_server.training.linker_trainer import LinkerTrainer  # Only training needs torch.

        # One run at a time: torch's random generator belongs to the whole process.
        with self._training:
            yield from LinkerTrainer(request, self._device, self.encoder).train()


def _normalised(request: NamesRequest | NamePairsRequest) -> list[str]:
    return request.names if request.normalised else list(map(normalise, request.names))
