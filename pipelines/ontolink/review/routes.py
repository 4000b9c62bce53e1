"""The routes behind a served review page. `ontolink review` and the upload page of `ontolink serve` share them."""

import io
from collections.abc import Callable

import msgspec
from flask import Blueprint, Response, request
from werkzeug.exceptions import HTTPException, NotFound, PreconditionFailed

from ontolink.base.errors import OntolinkError
from ontolink.data.alignment import Alignment
from ontolink.formats.alignments.alignment_files import encode_alignment
from ontolink.formats.alignments.alignment_tables import read_alignment_table
from ontolink.review.decisions_file import DecisionsFile
from ontolink.review.session import ReviewSession


def review_routes(find_session: Callable[[str], ReviewSession], file: DecisionsFile | None = None) -> Blueprint:
    """Build the routes under /reviews/SECRET/. Whoever lacks the secret gets nothing: `find_session` must raise."""
    routes = Blueprint("review", __name__, url_prefix="/reviews/<secret>")

    @routes.get("/")
    def page(secret: str) -> Response:
        html = find_session(secret).served_page(file.path.name if file else None)
        return Response(html, mimetype="text/html")

    @routes.route("/decisions", methods=["GET", "PUT"])
    def decisions(secret: str) -> Response:
        find_session(secret)
        if file is None:
            raise NotFound("this review keeps its decisions in the browser")
        if request.method == "PUT":
            revision, text = file.write(request.get_data(), request.headers.get("If-Match", "").strip('"')), b""
            if revision is None:
                raise PreconditionFailed("the decisions have changed meanwhile")
        else:
            revision, text = file.read()
        reply = Response(text, 304 if revision in request.if_none_match else 200, mimetype="text/tab-separated-values")
        reply.set_etag(revision)
        return reply

    @routes.post("/scores")
    def match_again(secret: str) -> Response:
        session = find_session(secret)
        session.score(_posted("the decisions"))
        return _json(session.scores())

    @routes.post("/download/<name>")
    def download(secret: str, name: str) -> Response:
        find_session(secret)
        return Response(encode_alignment(_posted("the result"), name), mimetype="application/octet-stream")

    @routes.after_request
    def keep_private(reply: Response) -> Response:
        reply.headers.update({"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Frame-Options": "DENY"})
        return reply

    routes.register_error_handler(OntolinkError, explain)
    routes.register_error_handler(HTTPException, explain)
    routes.register_error_handler(OSError, explain)
    return routes


def explain(error: Exception) -> Response:
    """Answer with one sentence, which the page shows."""
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    return Response(str(error), 400 if isinstance(error, OntolinkError) else 500, mimetype="text/plain")


def _posted(name: str) -> Alignment:
    return read_alignment_table(io.BufferedReader(io.BytesIO(request.get_data())), name)


def _json(content: object) -> Response:
    return Response(msgspec.json.encode(content), mimetype="application/json")
