"""The Flask application: routes check a request and hand it to the service."""

import logging
from functools import partial
from urllib.parse import urlsplit

import msgspec
from flask import Flask, Response, request
from werkzeug.exceptions import Forbidden, HTTPException, UnsupportedMediaType

from ontolink.client import is_loopback
from ontolink.errors import InputError, OntolinkError, one_line
from ontolink.protocol import API_PREFIX, ErrorReply
from ontolink_server.routes import ROUTES, Route, openapi_document
from ontolink_server.service import ModelService

logger = logging.getLogger(__name__)

MAX_REQUEST_BYTES = 4 << 30


def create_app(service: ModelService | None = None, *, loopback: bool = False) -> Flask:
    """Build the application. Only a `loopback` one lets callers name models, and it answers no other host."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    service = service or ModelService()
    for route in ROUTES:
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
    return _json(operation(message))


def _explain(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json(ErrorReply(error.description or error.name), error.code or 500)
    if isinstance(error, OntolinkError):
        return _json(ErrorReply(str(error)), 400)
    logger.error("%s failed", request.path, exc_info=error)
    return _json(ErrorReply(f"internal error: {type(error).__name__}: {one_line(error)}"), 500)
