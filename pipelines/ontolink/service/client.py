"""The HTTP client of the model server."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, Self, TypeVar
from urllib.parse import urlsplit

import msgspec

from ontolink.base.errors import InputError, ServerError, one_line
from ontolink.service.access_token import find_token, token_file
from ontolink.service.name_protocol import (
    NamePairsRequest,
    NameProbabilities,
    NamesRequest,
    NameVectors,
    TrainNamesRequest,
)
from ontolink.service.protocol import (
    API_PREFIX,
    Embeddings,
    EmbedRequest,
    ErrorReply,
    Health,
    LinkedDocuments,
    LinkedTerms,
    LinkRequest,
    LinkTermsRequest,
    PairsRequest,
    ScoreRequest,
    Scores,
    TrainClassifierRequest,
    TrainingEvent,
    TrainLinkerRequest,
    Verdicts,
    is_loopback,
)

if TYPE_CHECKING:
    import requests

Reply = TypeVar("Reply")

_CONNECT_SECONDS = 10
_READ_BYTES = 1 << 22


class Models(Protocol):
    """What pipelines need of the models. `Client` provides it over HTTP, and the server directly."""

    def similarity(self, request: PairsRequest) -> Scores:
        """Score text pairs by a sentence encoder's cosine."""

    def embed(self, request: EmbedRequest) -> Embeddings:
        """Encode texts as vectors."""

    def classify(self, request: PairsRequest) -> Scores:
        """Give each text pair the classifier's probability of a match."""

    def train_classifier(self, request: TrainClassifierRequest) -> Iterator[TrainingEvent]:
        """Fine-tune a classifier, for as long as the events are read."""

    def score(self, request: ScoreRequest) -> Verdicts:
        """Let the linker weigh every candidate."""

    def link(self, request: LinkRequest) -> LinkedDocuments:
        """Link documents to a knowledge base that the server holds."""

    def train_linker(self, request: TrainLinkerRequest) -> Iterator[TrainingEvent]:
        """Train the linker, for as long as the events are read."""

    def names_vectors(self, request: NamesRequest) -> NameVectors:
        """Turn names into vectors, with the name model."""

    def names_relations(self, request: NamePairsRequest) -> NameProbabilities:
        """Tell whether names are the same, broader, narrower or different."""

    def train_names(self, request: TrainNamesRequest) -> Iterator[TrainingEvent]:
        """Train the name model, for as long as the events are read."""


class Client:
    """Calls a running server, such as `Client("http://127.0.0.1:8080")`.

    A server trains, and loads models that the caller names, only for callers with its token. That of a server which
    the same user started on this machine is found without help; for another, give `token` or set `ONTOLINK_TOKEN`.
    """

    def __init__(self, url: str, token: str | None = None) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._token = token

    @property
    def url(self) -> str:
        """The server's address."""
        return self._url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release what the client holds. The server of a plain client keeps running."""
        if session := vars(self).pop("_session", None):
            session.close()

    def health(self) -> Health:
        """Ask whether the server is up, and what it has loaded."""
        return self._call("/health", None, Health)

    def similarity(self, request: PairsRequest) -> Scores:
        """Score text pairs by a sentence encoder's cosine."""
        return self._call("/similarity", request, Scores)

    def score(self, request: ScoreRequest) -> Verdicts:
        """Let the linker weigh every candidate."""
        return self._call("/score", request, Verdicts)

    def embed(self, request: EmbedRequest) -> Embeddings:
        """Encode texts as vectors."""
        return self._call("/embed", request, Embeddings)

    def classify(self, request: PairsRequest) -> Scores:
        """Give each text pair the classifier's probability of a match."""
        return self._call("/classify", request, Scores)

    def train_classifier(self, request: TrainClassifierRequest) -> Iterator[TrainingEvent]:
        """Fine-tune a classifier, for as long as the events are read."""
        return self._follow("/train/classifier", request)

    def link(self, request: LinkRequest) -> LinkedDocuments:
        """Link documents to a knowledge base that the server holds."""
        return self._call("/link", request, LinkedDocuments)

    def link_terms(self, request: LinkTermsRequest) -> LinkedTerms:
        """Link terms, each on its own, to a knowledge base that the server holds."""
        return self._call("/link/terms", request, LinkedTerms)

    def train_linker(self, request: TrainLinkerRequest) -> Iterator[TrainingEvent]:
        """Train the linker, for as long as the events are read."""
        return self._follow("/train/linker", request)

    def names_vectors(self, request: NamesRequest) -> NameVectors:
        """Turn names into vectors, with the name model."""
        return self._call("/names/vectors", request, NameVectors)

    def names_relations(self, request: NamePairsRequest) -> NameProbabilities:
        """Tell whether names are the same, broader, narrower or different."""
        return self._call("/names/relations", request, NameProbabilities)

    def train_names(self, request: TrainNamesRequest) -> Iterator[TrainingEvent]:
        """Train the name model, for as long as the events are read."""
        return self._follow("/train/names", request)

    def _follow(self, route: str, request: msgspec.Struct) -> Iterator[TrainingEvent]:
        with self._exchange(route, request) as response:
            for line in response.iter_lines(chunk_size=None):
                event = self._decode(line, TrainingEvent)
                if event.error:
                    raise ServerError(self._refusal(event.error))
                yield event

    def _call(self, route: str, request: msgspec.Struct | None, reply_type: type[Reply]) -> Reply:
        with self._exchange(route, request) as response:
            return self._decode(b"".join(response.iter_content(_READ_BYTES)), reply_type)

    def _decode(self, body: bytes, reply_type: type[Reply]) -> Reply:
        try:
            return msgspec.json.decode(body, type=reply_type)
        except msgspec.DecodeError as error:
            raise ServerError(
                f"{self.url}: this is not an ontolink server (it answered {one_line(repr(body[:80]))})"
            ) from error

    @cached_property
    def _session(self) -> "requests.Session":
        import requests  # Not before it is needed, so that a private server starts the sooner.

        session = requests.Session()
        # A proxy from the environment must never see traffic that is meant for this machine.
        session.trust_env = not is_loopback(urlsplit(self.url).hostname)
        return session

    def _address_and_token(self) -> tuple[str, str | None]:
        """Look the token up for each request, since a server that is started again has a new one."""
        url = urlsplit(self.url)
        if self._token or not (url.hostname and url.port and is_loopback(url.hostname)):
            return self.url, self._token
        if url.hostname == "localhost" and os.path.exists(token_file("127.0.0.1", url.port)):  # noqa: PTH110 (Path.exists can raise)
            # The name may lead to ::1 first, where another user could be listening on the same port.
            return url._replace(netloc=f"127.0.0.1:{url.port}").geturl(), find_token("127.0.0.1", url.port)
        return self.url, find_token(url.hostname, url.port)

    @contextmanager
    def _exchange(self, route: str, request: msgspec.Struct | None) -> Iterator["requests.Response"]:
        import requests

        try:
            body = None if request is None else msgspec.json.encode(request)
        except UnicodeEncodeError as error:
            raise InputError(f"the text {error.object[:80]!a} is not valid Unicode ({error.reason})") from error
        try:
            address, token = self._address_and_token()
            with self._session.request(
                "GET" if request is None else "POST",
                address + API_PREFIX + route,
                # The limit on connecting also holds for each write, so a large body must go out in pieces.
                data=None if body is None else io.BytesIO(body),
                headers={"Content-Type": "application/json", **({"Authorization": f"Bearer {token}"} if token else {})},
                # Model work may take hours, but the health route answers at once.
                timeout=(_CONNECT_SECONDS, _CONNECT_SECONDS if request is None else None),
                allow_redirects=False,
                stream=True,
            ) as response:
                if response.status_code != requests.codes.ok:
                    raise ServerError(self._refusal(self._decode(response.content, ErrorReply).error))
                yield response
        except (requests.RequestException, ValueError) as error:
            raise ServerError(self._failure(error)) from error

    def _refusal(self, reason: str) -> str:
        return f"{self.url}: {reason}"

    def _failure(self, error: BaseException) -> str:
        while cause := error.__cause__ or error.__context__:
            error = cause
        return f"{self.url}: the server is down or broke the connection ({one_line(error)})"
