"""The Flask application: routes check a request and hand it to the service."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import msgspec
from flask import Flask, Response, request
from werkzeug.exceptions import Forbidden, HTTPException, UnsupportedMediaType

from ontolink.client import is_loopback
from ontolink.errors import InputError, OntolinkError, one_line
from ontolink.formats.graphs import read_graph
from ontolink.protocol import API_PREFIX, ErrorReply, TrainingEvent
from ontolink.settings import MatchDefaults
from ontolink_server.matcher import Matcher
from ontolink_server.melt.python_server import python_server
from ontolink_server.melt.web_interface import web_interface
from ontolink_server.routes import EVENT_STREAM, ROUTES, Route, openapi_document
from ontolink_server.service import ModelService
from ontolink_server.uploads import MAX_REQUEST_BYTES, temporary_uploads

logger = logging.getLogger(__name__)


def create_app(
    service: ModelService | None = None,
    defaults: MatchDefaults | None = None,
    *,
    loopback: bool = False,
    allow_urls: bool = False,
) -> Flask:
    """Build the application.

    Only a `loopback` one trains, loads models that callers name, or opens their paths, and it answers no other host.
    """
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    service = service or ModelService()
    matcher = Matcher(service, defaults or MatchDefaults())
    for route in (route for route in ROUTES if loopback or not route.trains):
        operation = getattr(service if hasattr(service, route.name) else matcher, route.name)
        app.add_url_rule(route.path, route.name, partial(_serve, operation, route, loopback), methods=[route.method])
    app.add_url_rule(f"{API_PREFIX}/graphs", "graphs", partial(_store_graph, matcher), methods=["POST"])
    app.add_url_rule(f"{API_PREFIX}/openapi.json", "openapi", openapi_document)
    app.register_blueprint(web_interface(matcher, allow_urls or loopback))
    if loopback:
        app.register_blueprint(python_server(service))
    app.before_request(partial(_refuse_web_pages, loopback))
    app.register_error_handler(Exception, _explain)
    return app


def _store_graph(matcher: Matcher) -> Response:
    with temporary_uploads() as uploads:
        return _json(matcher.store(read_graph(uploads.save("upload", request.stream))))


def _json(reply: msgspec.Struct, status: int = 200) -> Response:
    return Response(msgspec.json.encode(reply), status, mimetype="application/json")


def _refuse_web_pages(loopback: bool) -> None:
    """A page in the user's browser can reach loopback: from another origin, or under a rebound host name."""
    if loopback and not is_loopback(urlsplit(f"//{request.host}").hostname):
        raise Forbidden("a loopback server answers only to localhost and loopback addresses")
    if request.origin and request.origin.partition("://")[2] != request.host:
        raise Forbidden("requests from other web pages are refused")


def _serve(operation: Callable[..., Any], route: Route, loopback: bool) -> Response:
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
    if request.path.startswith(API_PREFIX):
        return _json(ErrorReply(message), status)
    if request.blueprint == "web_interface":
        logger.warning("Refused a request: %s", message)
        return Response(message, status, mimetype="text/plain")
    # MELT's PythonServer ignores the status, and takes any other body, even for an unknown route, as success.
    return Response(f"ERROR: {message}", status, mimetype="text/plain")


def _cause(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        return error.description or error.name, error.code or 500
    if isinstance(error, OntolinkError):
        return str(error), 400
    logger.error("A request failed", exc_info=error)
    return f"internal error: {type(error).__name__}: {one_line(error)}", 500
