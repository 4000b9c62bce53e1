"""The table of the JSON API, from which both the Flask routes and the OpenAPI document are made."""

import inspect
from typing import Any, NamedTuple

import msgspec

from ontolink import __version__
from ontolink.service import name_protocol, protocol, stage_protocol

EVENT_STREAM = "application/x-ndjson"

_INTRODUCTION = """\
ontolink finds which entities of two ontologies or knowledge graphs are the same, and links text to a knowledge base.

- **To match two graphs**, upload both to `POST /match`. For JSON, or to run one stage at a time, upload each to
  `/v1/graphs` and call `/v1/stage`.
- **To link text**, start the server with `--kb FILE` and call `/v1/link`. For a list of terms, such as a
  column of a table, call `/v1/link/terms`.
- The other routes give direct access to the models, and train them. Training replies with one line of JSON per step.

A *mention* is a piece of text, or a source entity, that needs a partner. Its *candidates* are the entities that might
be that partner. The *linker* is the model that gives each candidate a probability.

Training, and naming a model or a URL, make the server open files as its own user, so they need its token and work on
loopback only. Everything else is open to whoever can reach the server. Status 503 means that it is busy.
"""
_TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "The server's ONTOLINK_TOKEN, or else what its file ~/.ontolink/tokens/ADDRESS-PORT holds.",
}


class Route(NamedTuple):
    """One operation, a method of `ModelService` or `Matcher`. Without a request type it is a GET."""

    name: str
    summary: str
    request: type[msgspec.Struct] | None
    reply: type[msgspec.Struct]

    @property
    def trains(self) -> bool:
        """Whether it trains: such a route needs loopback and the token, and streams its reply line by line."""
        return self.reply is protocol.TrainingEvent

    @property
    def path(self) -> str:
        """The route's URL path."""
        return f"{protocol.API_PREFIX}/{self.name.replace('_', '/')}"

    @property
    def method(self) -> str:
        """The route's HTTP method."""
        return "POST" if self.request else "GET"


ROUTES = (
    Route("health", "Tell that the server is up", None, protocol.Health),
    Route("similarity", "Score how alike pairs of texts are in meaning", protocol.PairsRequest, protocol.Scores),
    Route("embed", "Encode texts as vectors", protocol.EmbedRequest, protocol.Embeddings),
    Route("classify", "Tell whether pairs of names name the same thing", protocol.PairsRequest, protocol.Scores),
    Route("train_classifier", "Fine-tune a classifier", protocol.TrainClassifierRequest, protocol.TrainingEvent),
    Route("score", "Score mentions' candidates with the linker", protocol.ScoreRequest, protocol.Verdicts),
    Route("stage", "Run matching, or one stage of it", stage_protocol.StageRequest, stage_protocol.StageReply),
    Route(
        "examples",
        "Draw examples for the classifier from a reference alignment",
        stage_protocol.ExamplesRequest,
        stage_protocol.LabelledPairs,
    ),
    Route("release", "Forget an uploaded graph", stage_protocol.StoredGraph, stage_protocol.StoredGraph),
    Route("names_vectors", "Turn names into vectors", name_protocol.NamesRequest, name_protocol.NameVectors),
    Route(
        "names_relations", "Tell how names are related", name_protocol.NamePairsRequest, name_protocol.NameProbabilities
    ),
    Route("train_names", "Train the name model", name_protocol.TrainNamesRequest, protocol.TrainingEvent),
    Route("link", "Link text to one of the server's knowledge bases", protocol.LinkRequest, protocol.LinkedDocuments),
    Route("link_terms", "Link a list of terms, each on its own", protocol.LinkTermsRequest, protocol.LinkedTerms),
    Route("train_linker", "Train the linker", protocol.TrainLinkerRequest, protocol.TrainingEvent),
)


_BINARY = {"type": "string", "format": "binary"}
_MATCH_FIELDS = {
    "source": "The first graph, in any syntax that ontolink reads.",
    "target": "The second graph.",
    "inputAlignment": "Pairs to consider too; the parameter ontolink.inputAlignment can give them another role.",
    "parameters": 'A JSON or YAML map, such as {"ontolink.threshold": 0.5}.',
}


def _upload_paths(content: dict[type[msgspec.Struct], Any]) -> dict[str, Any]:
    """Describe the two routes that take files."""
    text = {"text/plain": {"schema": {"type": "string"}}}
    forms = {
        media_type: {
            "schema": {
                "type": "object",
                "required": ["source", "target"],
                "properties": {name: field | {"description": meaning} for name, meaning in _MATCH_FIELDS.items()},
            }
        }
        for media_type, field in (
            ("multipart/form-data", _BINARY),
            ("application/x-www-form-urlencoded", {"type": "string"}),
        )
    }
    match = {
        "operationId": "match",
        "summary": "Match two graphs: the MELT Web Interface",
        "description": "Upload the files, or send a form of their URLs. URLs need the token, which this route also "
        "takes as `?token=`, unless the server was started with --allow-urls.",
        "requestBody": {"required": True, "content": forms},
        "responses": {
            "200": {
                "description": "Alignment XML; for a form of URLs, its URL.",
                "content": {"application/xml": {}, **text},
            },
            "default": {"description": "Why the request failed.", "content": text},
        },
    }
    graphs = {
        "operationId": "graphs",
        "summary": "Upload a graph in any supported syntax, for /v1/stage",
        "requestBody": {"required": True, "content": {"application/octet-stream": {"schema": _BINARY}}},
        "responses": _responses(stage_protocol.StoredGraph, content),
    }
    return {"/match": {"post": match}, f"{protocol.API_PREFIX}/graphs": {"post": graphs}}


def _responses(reply: type[msgspec.Struct], content: dict[type[msgspec.Struct], Any]) -> dict[str, Any]:
    return {
        "200": {"description": inspect.getdoc(reply), "content": content[reply]},
        "default": {"description": protocol.ErrorReply.__doc__, "content": content[protocol.ErrorReply]},
    }


def openapi_document() -> dict[str, Any]:
    """Describe the API in OpenAPI 3.1."""
    types = [protocol.ErrorReply, *(type_ for route in ROUTES for type_ in (route.request, route.reply) if type_)]
    references, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    content: dict[Any, Any] = {
        type_: {"application/json": {"schema": schema}} for type_, schema in zip(types, references, strict=True)
    }
    paths = _upload_paths(content)
    for route in ROUTES:
        operation: dict[str, Any] = {
            "operationId": route.name,
            "summary": route.summary,
            "responses": _responses(route.reply, content),
        }
        if route.trains:
            operation["security"] = [{"token": []}]
            operation["responses"]["200"]["content"] = {EVENT_STREAM: content[route.reply]["application/json"]}
        if route.request:
            operation["requestBody"] = {"required": True, "content": content[route.request]}
        paths[route.path] = {route.method.lower(): operation}
    return {
        "openapi": "3.1.0",
        "info": {"title": "ontolink", "version": __version__, "description": _INTRODUCTION},
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": _TOKEN}},
    }
