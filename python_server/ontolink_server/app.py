"""The Flask application: routes check a request and hand it to the service."""

import logging
from collections.abc import Iterator
from functools import partial
from urllib.parse import urlsplit

import msgspec
from flask import Flask, Response, request
from werkzeug.exceptions import Forbidden, HTTPException, UnsupportedMediaType

from ontolink.client import is_loopback
from ontolink.errors import InputError, OntolinkError, one_line
from ontolink.protocol import API_PREFIX, ErrorReply, TrainingEvent
from ontolink_server.routes import EVENT_STREAM, ROUTES, Route, openapi_document
from ontolink_server.service import ModelService

logger = logging.getLogger(__name__)

MAX_REQUEST_BYTES = 4 << 30


def create_app(service: ModelService | None = None, *, loopback: bool = False) -> Flask:
    """Build the application. Only a `loopback` one lets callers name models, and it answers no other host."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    service = service or ModelService()
    for route in (route for route in ROUTES if loopback or not route.trains):
        app.add_url_rule(route.path, route.name, partial(_serve, service, route, loopback), methods=[route.method])
    app.add_url_rule(f"{API_PREFIX}/openapi.json", "openapi", openapi_document)
    app.before_request(partial(_refuse_web_pages, loopback))
    app.register_error_handler(Exception, _explain)
    return app


def _json(reply: msgspec.Struct, status: int = 200) -> Response:
    return Response(msgspec.json.encode(reply), status, mimetype="application/json")


def _refuse_web_pages(loopback: bool) -> None:
    """A page in the user's browser can reach loopback: from another origin, or under a rebound host name."""
    if loopback and not is_loopback(urlsplit(f"//{request.host}").hostname):
        raise Forbidden("a loopback server answers only to localhost and loopback addresses")
    if request.origin and request.origin.partition("://")[2] != request.host:
        raise Forbidden("requests from other web pages are refused")


def _serve(service: ModelService, route: Route, loopback: bool) -> Response:
    operation = getattr(service, route.name)
    if route.request is None:
        return _json(operation())
    if not request.is_json:
        raise UnsupportedMediaType("send the request as application/json")
    try:
        message = msgspec.json.decode(request.get_data(cache=False), type=route.request)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"invalid request: {one_line(error)}") from error
    if getattr(message, "model", None) is not None and not loopback:
        raise Forbidden("only a loopback server loads models that the caller names")
    reply = operation(message)
    return Response(_event_lines(reply), mimetype=EVENT_STREAM) if route.trains else _json(reply)


def _event_lines(events: Iterator[TrainingEvent]) -> Iterator[bytes]:
    """The status line has gone out before training fails, so the failure becomes the last event."""
    try:
        for event in events:
            yield msgspec.json.encode(event) + b"\n"
    except Exception as error:
        yield msgspec.json.encode(TrainingEvent("failed", error=_cause(error)[0])) + b"\n"


def _explain(error: Exception) -> Response:
    message, status = _cause(error)
    return _json(ErrorReply(message), status)


def _cause(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        return error.description or error.name, error.code or 500
    if isinstance(error, OntolinkError):
        return str(error), 400
    logger.error("A request failed", exc_info=error)
    return f"internal error: {type(error).__name__}: {one_line(error)}", 500
