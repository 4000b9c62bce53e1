"""The models behind the API. Each is loaded once, on first use."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numpy as np

from ontolink import __version__
from ontolink.errors import OntolinkError
from ontolink.protocol import DEFAULT_ENCODER, Health, PairsRequest, Scores
from ontolink_server.runtime.encoder import TextEncoder
from ontolink_server.runtime.exports import exported

Model = TypeVar("Model")


class ModelService:
    """Implements `ontolink.client.Models` in this process. It is safe to call from several threads."""

    def __init__(self) -> None:
        self._models: dict[str, Any] = {}
        self._loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def preload(self, models: Iterable[str]) -> None:
        """Load models, each given as "role" or "role=model". A failure is left for the first request to report."""
        for role, _, name in (model.partition("=") for model in models):
            with suppress(OntolinkError):
                {"encoder": self._encoder}[role](name or None)

    def _once(self, key: str, load: Callable[[], Model]) -> Model:
        with self._loading[key]:
            if key not in self._models:
                self._models[key] = load()
        return cast(Model, self._models[key])

    def _encoder(self, name: str | None) -> TextEncoder:
        name = name or DEFAULT_ENCODER
        return self._once(name, lambda: TextEncoder.from_export(exported("encoder", name)))

    def health(self) -> Health:
        """Answer at once, even while models load."""
        return Health("ok", __version__, sorted(self._models))

    def similarity(self, request: PairsRequest) -> Scores:
        """Score text pairs by a sentence encoder's cosine."""
        vectors = self._encoder(request.model).embed([text for pair in request.pairs for text in pair])
        cosines = (vectors[0::2] * vectors[1::2]).sum(axis=1, dtype=np.float64)
        return Scores(cosines.clip(0, 1).round(6).tolist())
