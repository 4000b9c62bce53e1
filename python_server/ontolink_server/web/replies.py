"""Turns a route of the JSON API into a Flask view, and errors into replies."""

import errno
import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import msgspec
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, UnsupportedMediaType

from ontolink.base.errors import InputError, OntolinkError, one_line
from ontolink.service.protocol import API_PREFIX, ErrorReply, LinkRequest, TrainingEvent
from ontolink_server.web.access import require_token
from ontolink_server.web.routes import EVENT_STREAM, ROUTES, Route

logger = logging.getLogger(__name__)


def add_routes(app: Flask, provider: object, loopback: bool) -> None:
    """Serve each route that `provider` has a method for."""
    for route in ROUTES:
        if hasattr(provider, route.name) and (loopback or not route.trains):
            view = partial(_serve, getattr(provider, route.name), route)
            app.add_url_rule(route.path, route.name, view, methods=[route.method])


def json_reply(reply: msgspec.Struct, status: int = 200) -> Response:
    """Encode a reply."""
    return Response(msgspec.json.encode(reply), status, mimetype="application/json")


def _serve(operation: Callable[..., Any], route: Route) -> Response:
    if route.trains:
        require_token("trains")
    if route.request is None:
        return json_reply(operation())
    if not request.is_json:
        raise UnsupportedMediaType("send the request as application/json")
    try:
        message = msgspec.json.decode(body := request.get_data(cache=False), type=route.request)
        if isinstance(message, LinkRequest):
            return _link_keeping_fields(operation, message, msgspec.json.decode(body)["documents"])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"invalid request: {one_line(error)}") from error
    if getattr(message, "model", None) is not None:
        require_token("loads models that the caller names")
    reply = operation(message)
    return Response(_event_lines(reply), mimetype=EVENT_STREAM) if route.trains else json_reply(reply)


def _link_keeping_fields(link: Callable[..., Any], message: LinkRequest, documents: list[dict[str, Any]]) -> Response:
    """Typed messages drop the fields that ontolink does not know, and a caller's documents must keep them."""
    from ontolink.formats.document_files import document_fields, read_documents  # A private server never gets here.

    message.documents = list(read_documents(documents))
    reply = {"documents": list(map(document_fields, link(message).documents))}
    return Response(msgspec.json.encode(reply), mimetype="application/json")


def _event_lines(events: Iterator[TrainingEvent]) -> Iterator[bytes]:
    """The status line has gone out before training fails, so the failure becomes the last event."""
    try:
        for event in events:
            yield msgspec.json.encode(event) + b"\n"
    except Exception as error:
        yield msgspec.json.encode(TrainingEvent("failed", error=_cause(error)[0])) + b"\n"


def error_reply(error: Exception) -> Response:
    """Say why a request failed, in the form that its route's callers expect."""
    reply = _explained(*_cause(error))
    if isinstance(error, HTTPException):
        reply.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return reply


def _explained(message: str, status: int) -> Response:
    if request.path.startswith(API_PREFIX) or request.blueprint == "reconciliation":
        return json_reply(ErrorReply(message), status)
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
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "the server's disk is full", 507
    logger.error("A request failed", exc_info=error)
    return f"internal error: {type(error).__name__}: {one_line(error)}", 500
