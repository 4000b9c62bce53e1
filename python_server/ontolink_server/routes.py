"""The table of the JSON API, from which both the Flask routes and the OpenAPI document are made."""

from typing import Any, NamedTuple

import msgspec

from ontolink import __version__, protocol

EVENT_STREAM = "application/x-ndjson"


class Route(NamedTuple):
    """One operation, served by the `ModelService` method of the same name. Without a request type it is a GET."""

    name: str
    summary: str
    request: type[msgspec.Struct] | None
    reply: type[msgspec.Struct]

    @property
    def trains(self) -> bool:
        """Whether it trains: such a route exists only on loopback, and streams its reply line by line."""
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
    Route("similarity", "Score text pairs with a sentence encoder", protocol.PairsRequest, protocol.Scores),
    Route("embed", "Encode texts as vectors", protocol.EmbedRequest, protocol.Embeddings),
    Route("classify", "Score text pairs with the classifier", protocol.PairsRequest, protocol.Scores),
    Route("train_classifier", "Fine-tune a classifier", protocol.TrainClassifierRequest, protocol.TrainingEvent),
    Route("score", "Weigh the candidates of a problem with the linker", protocol.ScoreRequest, protocol.Verdicts),
    Route("link", "Link text to the server's knowledge base", protocol.LinkRequest, protocol.LinkedDocuments),
    Route("train_linker", "Train the linker", protocol.TrainLinkerRequest, protocol.TrainingEvent),
)


def openapi_document() -> dict[str, Any]:
    """Describe the API in OpenAPI 3.1."""
    types = [protocol.ErrorReply, *(type_ for route in ROUTES for type_ in (route.request, route.reply) if type_)]
    references, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    content = {type_: {"application/json": {"schema": schema}} for type_, schema in zip(types, references, strict=True)}
    paths = {}
    for route in ROUTES:
        operation: dict[str, Any] = {
            "operationId": route.name,
            "summary": route.summary,
            "responses": {
                "200": {"description": route.reply.__doc__, "content": content[route.reply]},
                "default": {"description": protocol.ErrorReply.__doc__, "content": content[protocol.ErrorReply]},
            },
        }
        if route.trains:
            operation["responses"]["200"]["content"] = {EVENT_STREAM: content[route.reply]["application/json"]}
        if route.request:
            operation["requestBody"] = {"required": True, "content": content[route.request]}
        paths[route.path] = {route.method.lower(): operation}
    return {
        "openapi": "3.1.0",
        "info": {"title": "ontolink", "version": __version__},
        "paths": paths,
        "components": {"schemas": schemas},
    }
