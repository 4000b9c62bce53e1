"""The MELT Web Interface: POST /match, and a page from which to call it."""

import io
from pathlib import Path

from flask import Blueprint, Response, request
from werkzeug.exceptions import BadRequest

from ontolink.base.files import open_input
from ontolink.data.alignment import Alignment
from ontolink.formats.alignments.alignment_files import read_alignment
from ontolink.formats.alignments.alignment_xml import write_alignment_xml
from ontolink.formats.graphs.read import read_graph
from ontolink_server.web.access import has_token
from ontolink_server.web.admission import stop_if_caller_left
from ontolink_server.web.melt.parameters import MAX_DOCUMENT_BYTES, OWN, decode_document
from ontolink_server.web.stage_service import Matcher
from ontolink_server.web.uploads import ResultFiles, Uploads, temporary_uploads

_FIELDS = ("source", "target", "inputAlignment", "parameters")
_PAGE = Path(__file__).with_name("upload.html")


def web_interface(matcher: Matcher, allow_urls: bool) -> Blueprint:
    """Build the routes. `allow_urls` lets callers without the token name files and addresses to open."""
    routes = Blueprint("web_interface", __name__)
    results = ResultFiles()

    @routes.get("/")
    @routes.get("/match")
    def page() -> Response:
        return Response(_PAGE.read_bytes(), mimetype="text/html")

    # MELT's client follows no redirect, so a trailing slash must not cause one.
    @routes.post("/match", strict_slashes=False)
    def match() -> Response:
        by_url = request.mimetype == "application/x-www-form-urlencoded"
        # MELT's client can set no header, but it keeps the query of the address that it is given.
        if by_url and not (allow_urls or has_token(request.args.get("token"))):
            raise BadRequest(
                "this server opens no URLs for you; upload the files as multipart/form-data, add ?token=TOKEN to "
                "the address of a loopback server, or start it with --allow-urls"
            )
        with temporary_uploads() as uploads:
            alignment = _match(matcher, _receive(uploads, by_url))
        stop_if_caller_left()
        if not by_url:
            write_alignment_xml(alignment, body := io.BytesIO())
            return Response(
                body.getvalue(),
                mimetype="application/xml",
                headers={"Content-Disposition": "attachment; filename=alignment.rdf"},
            )
        with results.new() as file:
            write_alignment_xml(alignment, file)
        return Response(Path(file.name).as_uri(), mimetype="text/plain")

    return routes


def _receive(uploads: Uploads, by_url: bool) -> dict[str, Path]:
    files = {}
    for field in _FIELDS:
        if field in request.files:
            files[field] = uploads.save(field, request.files[field].stream)
        elif value := request.form.get(field, "").strip():
            files[field] = uploads.fetch(field, value) if by_url else uploads.save(field, io.BytesIO(value.encode()))
        elif field in _FIELDS[:2]:
            raise BadRequest(f"the field {field} is missing; send source and target as multipart/form-data")
    return files


def _match(matcher: Matcher, files: dict[str, Path]) -> Alignment:
    # MELT's docker wrapper sends no parameters, but any caller can put ontolink's own in the query.
    document = {key: value for key, value in request.args.items() if key.startswith(OWN)}
    if "parameters" in files:
        with open_input(files["parameters"]) as stream:
            document |= decode_document(stream.read(MAX_DOCUMENT_BYTES + 1))
    given = files.get("inputAlignment")
    pairs = Alignment() if given is None or (given.is_file() and not given.stat().st_size) else read_alignment(given)
    return matcher.match(read_graph(files["source"]), read_graph(files["target"]), pairs, document)
