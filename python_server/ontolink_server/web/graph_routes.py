"""The routes that take graphs or speak MELT's protocols. A private server has none of them."""

from flask import Flask, Response, request

from ontolink.formats.graphs.read import read_graph
from ontolink.service.protocol import API_PREFIX
from ontolink.service.settings import MatchDefaults
from ontolink_server.models.service import ModelService
from ontolink_server.web.melt.python_server import python_server
from ontolink_server.web.melt.web_interface import web_interface
from ontolink_server.web.reconciliation import reconciliation
from ontolink_server.web.replies import add_routes, json_reply
from ontolink_server.web.stage_service import Matcher
from ontolink_server.web.upload_page import upload_page
from ontolink_server.web.uploads import temporary_uploads


def add_graph_routes(
    app: Flask,
    service: ModelService,
    defaults: MatchDefaults,
    *,
    loopback: bool,
    allow_urls: bool,
    melt_python_server: bool,
) -> None:
    """Add them to an application."""
    matcher = Matcher(service, defaults)
    add_routes(app, matcher, loopback)

    @app.post(f"{API_PREFIX}/graphs")
    def graphs() -> Response:
        with temporary_uploads() as uploads:
            return json_reply(matcher.store(read_graph(uploads.save("upload", request.stream))))

    app.register_blueprint(web_interface(matcher, allow_urls))
    app.register_blueprint(upload_page(service, defaults, lambda: matcher.background))
    app.register_blueprint(reconciliation(service, loopback))
    if loopback:
        app.register_blueprint(python_server(service, melt_python_server))
