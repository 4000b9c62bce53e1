"""The Flask application: routes check a request and hand it to the service."""

from flask import Flask

from ontolink.service.protocol import API_PREFIX, MAX_REQUEST_BYTES
from ontolink.service.settings import DEFAULT_QUEUE, MatchDefaults
from ontolink_server.models.service import ModelService
from ontolink_server.web.access import Access
from ontolink_server.web.admission import limit_work
from ontolink_server.web.replies import add_routes, error_reply
from ontolink_server.web.routes import openapi_document


def create_app(
    service: ModelService | None = None,
    defaults: MatchDefaults | None = None,
    *,
    loopback: bool = False,
    token: str | None = None,
    allow_urls: bool = False,
    melt_python_server: bool = False,
    queue: int = DEFAULT_QUEUE,
    private: bool = False,
) -> Flask:
    """Build the application.

    Only a `loopback` one trains, loads models that callers name, or opens their paths, and only for callers who send
    `token`. `allow_urls` and `melt_python_server` open MELT's two ways of naming paths to callers without it.
    A `private` one answers nobody else at all. It has no route that takes graphs, so it need not import the pipelines.
    """
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    service = service or ModelService()
    add_routes(app, service, loopback)
    app.add_url_rule(f"{API_PREFIX}/openapi.json", "openapi", openapi_document)
    if not private:
        from ontolink_server.web.graph_routes import add_graph_routes

        add_graph_routes(
            app,
            service,
            defaults or MatchDefaults(),
            loopback=loopback,
            allow_urls=allow_urls,
            melt_python_server=melt_python_server,
        )
    Access(loopback, token, private).guard(app)
    limit_work(app, queue)
    app.register_error_handler(Exception, error_reply)
    return app
