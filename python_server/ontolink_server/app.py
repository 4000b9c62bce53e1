"""The Flask application: routes check a request and hand it to the service."""

from functools import partial
from urllib.parse import urlsplit

from flask import Flask, request
from werkzeug.exceptions import Forbidden

from ontolink.service.protocol import API_PREFIX, MAX_REQUEST_BYTES, is_loopback
from ontolink.service.settings import DEFAULT_QUEUE, MatchDefaults
from ontolink_server.models.service import ModelService
from ontolink_server.web.admission import limit_work
from ontolink_server.web.replies import add_routes, error_reply
from ontolink_server.web.routes import openapi_document


def create_app(
    service: ModelService | None = None,
    defaults: MatchDefaults | None = None,
    *,
    loopback: bool = False,
    allow_urls: bool = False,
    queue: int = DEFAULT_QUEUE,
    models_only: bool = False,
) -> Flask:
    """Build the application.

    Only a `loopback` one trains, loads models that callers name, or opens their paths, and it answers no other host.
    With `models_only` it has no route that takes graphs, and is spared importing the pipelines.
    """
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    service = service or ModelService()
    add_routes(app, service, loopback)
    app.add_url_rule(f"{API_PREFIX}/openapi.json", "openapi", openapi_document)
    if not models_only:
        from ontolink_server.web.graph_routes import add_graph_routes

        add_graph_routes(app, service, defaults or MatchDefaults(), loopback=loopback, allow_urls=allow_urls)
    app.before_request(partial(_refuse_web_pages, loopback))
    limit_work(app, queue)
    app.register_error_handler(Exception, error_reply)
    return app


def _refuse_web_pages(loopback: bool) -> None:
    """A page in the user's browser can reach loopback: from another origin, or under a rebound host name."""
    if loopback and not is_loopback(urlsplit(f"//{request.host}").hostname):
        raise Forbidden("a loopback server answers only to localhost and loopback addresses")
    if request.origin and request.origin.partition("://")[2] != request.host:
        raise Forbidden("requests from other web pages are refused")
