"""Writes the review page: one HTML file that holds its data, style and script, and loads nothing."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from ontolink import __version__
from ontolink.base.files import Location, check_output, local_path, open_output
from ontolink.data.graph import Graph
from ontolink.data.records import ANY_PREDICATE, PREDICATES
from ontolink.formats.alignments.alignment_files import AlignmentSource, read_alignment
from ontolink.formats.alignments.curies import Prefixes, as_iri
from ontolink.formats.alignments.sssom_rows import UNSPECIFIED_LICENCE
from ontolink.formats.alignments.standard_prefixes import BUILT_IN_PREFIXES
from ontolink.formats.graphs.read import GraphSource
from ontolink.matching.api import match_run
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.presets import find_preset
from ontolink.review.items import ReviewItem, review_items

_ASSETS = Path(__file__).parent
_SCRIPTS = ("dom.js", "decisions.js", "views.js", "page.js")
_NAMES_SHOWN = 12
_DEFINITION_CHARACTERS = 400


def write_review(
    alignment: AlignmentSource,
    source: GraphSource,
    target: GraphSource,
    output: Location,
    *,
    threshold: float | None = None,
    **settings: Any,
) -> int:
    """Write a page for reviewing an alignment from any tool, and return the number of pairs on it.

    It takes the options of `match`, for the rescoring.
    """
    check_output(path := local_path(output))
    given = read_alignment(alignment)
    threshold = find_preset(settings.get("preset", "default")).threshold if threshold is None else threshold
    with match_run(source, target, **settings) as run:
        items = review_items(run, given, threshold)
    write_page(run.graphs[0], run.graphs[1], items, threshold, path)
    return len(items)


def write_page(source: Graph, target: Graph, items: list[ReviewItem], threshold: float, path: Path) -> None:
    """Write the page for pairs that are already scored and ordered."""
    prefixes = Prefixes()
    sides = [list(_entities(graph, side, prefixes)) for graph, side in ((source, "source"), (target, "target"))]
    identity = [graph.iri or Path(graph.name).name for graph in (source, target)]
    data = {
        # The browser keeps decisions under this key, so a new page for the same two graphs finds them again.
        "key": hashlib.sha256(ascii(identity).encode()).hexdigest()[:16],
        "names": [Path(graph.name).name for graph in (source, target)],
        "version": __version__,
        "licence": UNSPECIFIED_LICENCE,
        "threshold": threshold,
        "namespaces": BUILT_IN_PREFIXES | {"orcid": "https://orcid.org/"} | prefixes.namespaces,
        "entities": sides,
        "pairs": list(_pairs(source, target, items)),
    }
    parts = {
        "/* style */": (_ASSETS / "page.css").read_bytes(),
        "/* script */": b"\n".join((_ASSETS / name).read_bytes() for name in _SCRIPTS),
        # No label can close the script element if it holds no "<".
        "/* data */": msgspec.json.encode(data).replace(b"<", rb"\u003c"),
    }
    page = (_ASSETS / "page.html").read_bytes()
    for marker, content in parts.items():
        page = page.replace(marker.encode(), content, 1)
    with open_output(path) as file:
        file.write(page)


def _entities(graph: Graph, side: str, prefixes: Prefixes) -> Iterator[dict[str, object]]:
    for entity in graph:
        yield {
            "id": prefixes.curie(as_iri(entity.iri, side)),
            "label": entity.label,
            "kind": entity.kind,
            "names": [name.text for name in entity.names[1:_NAMES_SHOWN]],
            "about": "; ".join(entity.definitions[:1] or [text for _, text in entity.values[:8]])[
                :_DEFINITION_CHARACTERS
            ],
            "parents": [graph.row_of[iri] for iri in (*entity.parents, *entity.types, *entity.domains) if iri in graph][
                :6
            ],
        }


def _pairs(source: Graph, target: Graph, items: list[ReviewItem]) -> Iterator[dict[str, object]]:
    sources, targets = source.rows(item.pair.source for item in items), target.rows(item.pair.target for item in items)
    names = NamePairs(source, sources, target, targets)
    closest = dict(zip(names.owners[names.closest].tolist(), names.texts(), strict=True))
    for row, item in enumerate(items):
        pair = item.pair
        yield {
            "source": int(sources[row]),
            "target": int(targets[row]),
            "confidence": round(min(max(pair.confidence, 0), 1), 3),
            "given": item.given_confidence,
            "predicate": PREDICATES.get("=" if pair.relation == "%" else pair.relation, ANY_PREDICATE),
            "negated": pair.relation == "%",
            "closest": closest.get(row),
            "evidence": {name: round(score, 2) for name, score in pair.evidence.items()},
            "others": [(target.row_of[cell.target], round(cell.confidence, 3)) for cell in item.runners_up],
        }
