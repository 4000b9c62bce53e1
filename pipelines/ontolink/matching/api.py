"""Matching two graphs from end to end."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from ontolink.base.errors import InputError, ModelError
from ontolink.base.machine import without_cycle_collection
from ontolink.service.private_server import connect, model_location
from ontolink.service.settings import MODEL_ROLES, Cardinality, Preset

if TYPE_CHECKING:
    from ontolink.base.files import Location
    from ontolink.data.alignment import Alignment
    from ontolink.data.selection import Selection
    from ontolink.formats.alignments.alignment_files import AlignmentSource
    from ontolink.formats.graphs.read import GraphSource
    from ontolink.matching.run import MatchRun
    from ontolink.service.client import Models

logger = logging.getLogger(__name__)


def match(
    source: "GraphSource",
    target: "GraphSource",
    *,
    known: "AlignmentSource | None" = None,
    candidates: "AlignmentSource | None" = None,
    background: "Location | Sequence[GraphSource]" = (),
    cardinality: Cardinality = "one",
    threshold: float | None = None,
    only: "Selection | None" = None,
    preset: Preset = "default",
    model: "Location | None" = None,
    server: "str | Models | None" = None,
) -> "Alignment":
    """Find the entities of two graphs that are the same.

    The graphs are files, rdflib graphs or `Graph` objects; docs/matching.md explains the options. Without `server`
    (a URL, a `Client` or a `PrivateServer`), a private one runs for the length of the call.
    """
    settings: dict[str, Any] = {
        "known": known,
        "background": background,
        "only": only,
        "preset": preset,
        "model": model,
    }
    with match_run(source, target, cardinality=cardinality, server=server, **settings) as run:
        return run.match(candidates, threshold)


def rescore(source: "GraphSource", target: "GraphSource", alignment: "AlignmentSource", **settings: Any) -> "Alignment":
    """Give each equivalence of another tool's alignment ontolink's confidence, adding and dropping nothing.

    It takes the options of `match`, apart from `candidates` and `threshold`.
    """
    with match_run(source, target, **settings) as run:
        return run.rescore(alignment)


@contextmanager
def match_run(
    source: "GraphSource",
    target: "GraphSource",
    *,
    cardinality: Cardinality = "one",
    preset: Preset = "default",
    model: "Location | None" = None,
    server: "str | Models | None" = None,
    **inputs: Any,
) -> Iterator["MatchRun"]:
    """Check the settings, and read the inputs while the server starts."""
    for name, value, choices in (("preset", preset, Preset), ("cardinality", cardinality, Cardinality)):
        if value not in get_args(choices):
            raise InputError(f"there is no {name} {value!r}; choose from {', '.join(get_args(choices))}")
    folder = model_location(model)
    if preset == "default" and folder and not Path(folder).is_dir():
        raise ModelError(f"{folder}: there is no such model folder (Hugging Face names go with a preset)")
    with connect(server, [f"{MODEL_ROLES[preset]}={folder or ''}"]) as models, without_cycle_collection():
        from ontolink.matching.run import MatchRun  # It imports the numeric libraries, which takes a moment too.

        yield MatchRun(source, target, models, preset=preset, model=folder, many=cardinality == "many", **inputs)
