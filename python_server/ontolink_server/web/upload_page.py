"""The way in for someone with no terminal: the upload page sends two files here, and goes on to their review."""

import secrets
import threading
from collections.abc import Callable, Iterator
from itertools import chain

import msgspec
from cachetools import LRUCache
from flask import Blueprint, Response, request
from werkzeug.exceptions import BadRequest, HTTPException, NotFound

from ontolink.base.errors import OntolinkError
from ontolink.data.graph import Graph
from ontolink.formats.alignments.alignment_files import read_alignment
from ontolink.formats.graphs.read import read_graph
from ontolink.review.api import ReviewOptions
from ontolink.review.routes import explain, review_routes
from ontolink.review.session import ReviewSession
from ontolink.service.client import Models
from ontolink.service.settings import MatchDefaults
from ontolink_server.web.uploads import temporary_uploads

MAX_REVIEWS = 8
"""How many reviews stay in memory. Their decisions are in the curators' browsers, so dropping one loses none."""

_SIDES = ("source", "target")
_FIELDS = (*_SIDES, "alignment")


def upload_page(models: Models, defaults: MatchDefaults, background: Callable[[], list[Graph]]) -> Blueprint:
    """Build POST /reviews, and the routes of the reviews that it starts."""
    routes = Blueprint("upload_page", __name__)
    sessions: LRUCache[str, ReviewSession] = LRUCache(MAX_REVIEWS)
    lock = threading.Lock()

    def find_session(secret: str) -> ReviewSession:
        with lock:
            if secret in sessions:
                return sessions[secret]
        raise NotFound("the server no longer holds this review; upload the same files again to go on where you were")

    def steps() -> Iterator[dict[str, object]]:
        """Say what is done next, and end with the review's address or with an error and the field at fault."""
        graphs, field = [], None
        try:
            with temporary_uploads() as uploads:
                names = {name: request.files[name].filename or name for name in _FIELDS if request.files.get(name)}
                paths = {name: uploads.save(name, request.files[name].stream) for name in names}
                for field in _SIDES:
                    yield {"step": f"Reading {names[field]}"}
                    graphs.append(read_graph(paths[field]))
                    graphs[-1].name = names[field]
                field = "alignment" if "alignment" in paths else None
                alignment = read_alignment(paths[field]) if field else None
            session = ReviewSession(alignment, graphs[0], graphs[1], _options(models, defaults, background()))
            field = None
            yield {"step": f"Matching {len(graphs[0]):,} entities with {len(graphs[1]):,}"}
            session.score()
        except OntolinkError as error:
            yield {"error": str(error), "field": field}
            return
        with lock:
            sessions[secret := secrets.token_urlsafe()] = session
        yield {"review": f"reviews/{secret}/", "pairs": len(session.alignment)}

    @routes.post("/reviews")
    def start_review() -> Response:
        if missing := [side for side in _SIDES if not request.files.get(side)]:
            raise BadRequest(f"choose a file for the {' and the '.join(missing)}")
        # The uploads are closed when this function returns, and by the first step they have been saved.
        first = next(remaining := steps())
        lines = (msgspec.json.encode(step) + b"\n" for step in chain([first], remaining))
        return Response(lines, mimetype="application/x-ndjson")

    routes.register_error_handler(HTTPException, explain)
    routes.register_blueprint(review_routes(find_session))
    return routes


def _options(models: Models, defaults: MatchDefaults, background: list[Graph]) -> ReviewOptions:
    return ReviewOptions(
        server=models,
        background=background,
        cardinality=defaults.cardinality,
        threshold=defaults.threshold,
        preset=defaults.preset,
        model=defaults.model,
        name_model=defaults.name_model,
        language=defaults.language,
    )
