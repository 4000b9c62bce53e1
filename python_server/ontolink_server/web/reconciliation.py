"""The Reconciliation Service API 0.2, by which OpenRefine links a column to a knowledge base that the server holds."""

from bisect import bisect_left
from collections import defaultdict
from functools import cache
from typing import Annotated, Any
from urllib.parse import unquote, urlsplit

import msgspec
import numpy as np
from flask import Blueprint, Response, jsonify, redirect, render_template_string, request, url_for
from werkzeug.exceptions import BadRequest, Forbidden, RequestEntityTooLarge
from werkzeug.wrappers import Response as AnyResponse

from ontolink import __version__
from ontolink.base.errors import one_line
from ontolink.base.text import normalise
from ontolink.data.graph import Entity, Graph
from ontolink.data.terms import TermLink
from ontolink.data.vocabulary import RDFS
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.service.protocol import LinkOptions, LinkTermsRequest, is_loopback
from ontolink_server.models.service import ModelService

ANY_TYPE = {"id": RDFS + "Resource", "name": "Anything"}
"""Every candidate's first type. OpenRefine preselects the commonest, and a narrower one would hide right answers."""

_BATCH_SIZE = 50
_MAX_QUERIES = 1000
_MAX_CANDIDATES = 25
_SUGGESTIONS = 10
_MAX_DESCRIPTION = 300
_MATCH_CONFIDENCE = 0.8
"""From here up, OpenRefine takes a candidate without asking."""

_PREVIEW = """<!doctype html>
<meta charset="utf-8">
<title>{{ entity.label }}</title>
<body style="margin: 6px; font: 13px sans-serif; overflow-wrap: anywhere">
<b>{{ entity.label }}</b> <small>{{ entity.iri }}</small>
{% if entity.definitions %}<p>{{ entity.definitions[0] }}{% endif %}
{% if entity.names[1:] %}<p>Also called: {{ entity.names[1:11] | map(attribute="text") | join("; ") }}{% endif %}
{% if types %}<p>Under: {{ types | map(attribute="name") | join("; ") }}{% endif %}
"""
# A browser keeps the part of an unencoded id after its "#" to itself, so this page asks again with the whole id.
_NOT_FOUND = """<!doctype html>
<meta charset="utf-8">
<script>if (location.hash) location.replace(location.href.replaceAll("#", "%23"))</script>
<p>The knowledge base has no entity with this id.
"""


class _Query(msgspec.Struct):
    """One cell. Its `properties`, the values of other columns, are accepted and not used."""

    query: str = ""
    type: str | list[str] | None = None
    limit: Annotated[float, msgspec.Meta(ge=0)] | None = None

    @property
    def branches(self) -> tuple[str, ...]:
        """The entities under which the answer must lie; none if it may be anything."""
        types = [self.type] if isinstance(self.type, str) else self.type or []
        return () if ANY_TYPE["id"] in types else tuple(sorted(filter(None, types)))

    @property
    def most(self) -> int:
        """How many candidates to return."""
        return int(min(self.limit or 5, _MAX_CANDIDATES))


class _NamesInOrder:
    """A knowledge base's normalised names in alphabetical order, for finding those that begin with a text."""

    def __init__(self, kb: KnowledgeBase) -> None:
        table = kb.graph.name_table
        order = sorted(range(len(table.keys)), key=table.keys.__getitem__)
        self._kb = kb
        self._keys = [table.keys[position] for position in order]
        self._lengths = np.fromiter(map(len, self._keys), np.int64, len(order))
        self._rows = table.owners[order]

    def beginning_with(self, prefix: str) -> np.ndarray:
        """List the entities with such a name, shortest name first, after the one that has the text as its id."""
        key = normalise(prefix)
        found = slice(bisect_left(self._keys, key), bisect_left(self._keys, key + "\U0010ffff") if key else 0)
        rows = self._rows[found][np.lexsort((self._kb.standing[self._rows[found]], self._lengths[found]))]
        if (identified := self._kb.find(prefix.strip())) is not None:
            rows = np.append(identified, rows)
        return rows[np.sort(np.unique(rows, return_index=True)[1])]


def reconciliation(service: ModelService, loopback: bool) -> Blueprint:
    """Serve each knowledge base at /reconcile/NAME, and the only one also at /reconcile."""
    routes = Blueprint("reconciliation", __name__, url_prefix="/reconcile")

    def held(name: str | None) -> KnowledgeBase:
        return service.text_linker(LinkOptions(kb=name)).kb

    names_in_order = cache(_NamesInOrder)

    @routes.before_request
    def refuse_remote_pages() -> None:
        if request.origin and not _may_read(request.origin, loopback):
            raise Forbidden("a loopback server answers only pages on this machine, such as OpenRefine's")

    @routes.after_request
    def allow_other_origins(response: Response) -> Response:
        response.vary.add("Origin")
        if request.origin and _may_read(request.origin, loopback):
            response.access_control_allow_origin = request.origin
            response.headers["Access-Control-Allow-Methods"] = "GET, POST"
            response.headers["Access-Control-Allow-Headers"] = "Content-Type, X-Requested-With"
        return response

    @routes.route("", methods=["GET", "POST"])
    @routes.route("/", methods=["GET", "POST"])
    @routes.route("/<name>", methods=["GET", "POST"], strict_slashes=False)
    def reconcile(name: str | None = None) -> Response:
        graph = held(name).graph
        if "queries" in request.values:
            return jsonify(_results(service, name, graph, _read_queries(request.values["queries"])))
        if request.method == "POST":
            raise BadRequest("send the batch as the form field `queries`")
        return jsonify(_manifest(name or service.health().knowledge_bases[0], graph))

    @routes.get("/<name>/suggest/<any(entity, type):what>")
    def suggest(name: str, what: str) -> Response:
        kb = held(name)
        rows = names_in_order(kb).beginning_with(request.args.get("prefix", ""))
        if what == "type":
            rows = rows[np.isin(rows, np.append(kb.graph.hierarchy.indices, kb.graph.typing.indices))]
        skipped = max(request.args.get("cursor", 0, type=int), 0)
        entities = (kb.graph.entities[row] for row in rows[min(skipped, len(rows)) :][:_SUGGESTIONS].tolist())
        return jsonify(result=[_described(entity) | {"notable": _types(kb.graph, entity)} for entity in entities])

    @routes.get("/<name>/<any(preview, view):what>")
    def show(name: str, what: str) -> AnyResponse:
        kb = held(name)
        # The specification has clients encode the id, but OpenRefine 3.6 puts it in the URL as it is.
        sent = request.query_string.decode(errors="replace").removeprefix("id=")
        if (row := next((row for row in map(kb.find, (unquote(sent), sent)) if row is not None), None)) is None:
            return Response(_NOT_FOUND, 404)
        entity = kb.graph.entities[row]
        if what == "view" and entity.iri.startswith(("http://", "https://")) and entity.iri.isprintable():
            return redirect(entity.iri)
        page = render_template_string(_PREVIEW, entity=entity, types=_types(kb.graph, entity))
        return Response(page, headers={"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"})

    return routes


def _may_read(origin: str, loopback: bool) -> bool:
    try:
        return not loopback or is_loopback(urlsplit(origin).hostname)
    except ValueError:
        return False


def _manifest(name: str, graph: Graph) -> dict[str, Any]:
    base = url_for(".reconcile", name=name, _external=True)
    return {
        "versions": ["0.2"],
        "name": f"{name} (ontolink)",
        "serviceVersion": __version__,
        "identifierSpace": graph.iri or base,
        "schemaSpace": RDFS + "Class",
        "defaultTypes": [ANY_TYPE],
        "batchSize": _BATCH_SIZE,
        "view": {"url": base + "/view?id={{id}}"},
        "preview": {"url": base + "/preview?id={{id}}", "width": 400, "height": 160},
        "suggest": {what: {"service_url": base, "service_path": f"/suggest/{what}"} for what in ("entity", "type")},
    }


def _read_queries(text: str) -> dict[str, _Query]:
    try:
        queries = msgspec.json.decode(text, type=dict[str, _Query])
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadRequest(f"invalid queries: {one_line(error)}") from error
    if len(queries) > _MAX_QUERIES:
        raise RequestEntityTooLarge(f"a batch holds at most {_MAX_QUERIES} queries")
    return queries


def _results(service: ModelService, name: str | None, graph: Graph, queries: dict[str, _Query]) -> dict[str, Any]:
    """Link the queries of each type together."""
    by_branches: defaultdict[tuple[str, ...], dict[str, _Query]] = defaultdict(dict)
    for key, query in queries.items():
        by_branches[query.branches][key] = query
    results = {}
    for branches, group in by_branches.items():
        terms: list[str | None] = [query.query for query in group.values()]
        asked = LinkTermsRequest(terms, runners_up=_MAX_CANDIDATES - 1, kb=name, branches=list(branches), threshold=0)
        for (key, query), link in zip(group.items(), service.link_terms(asked).links, strict=True):
            results[key] = {"result": _candidates(graph, link)[: query.most]}
    return results


def _candidates(graph: Graph, link: TermLink) -> list[dict[str, Any]]:
    if link.entity is None or link.confidence is None:
        return []
    is_match = link.confidence >= _MATCH_CONFIDENCE and link.relation != "broader"
    ranked = [
        (link.entity, link.confidence, is_match),
        *((each.id, each.confidence, False) for each in link.runners_up),
    ]
    return [
        _described(graph[iri])
        | {"type": [ANY_TYPE, *_types(graph, graph[iri])], "score": round(100 * confidence, 1), "match": match}
        for iri, confidence, match in ranked
    ]


def _described(entity: Entity) -> dict[str, Any]:
    description = {"description": entity.definitions[0][:_MAX_DESCRIPTION]} if entity.definitions else {}
    return {"id": entity.iri, "name": entity.label or entity.iri, **description}


def _types(graph: Graph, entity: Entity) -> list[dict[str, str]]:
    return [{"id": iri, "name": graph[iri].label or iri} for iri in (*entity.types, *entity.parents) if iri in graph]
