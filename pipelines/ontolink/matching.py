"""Matching two graphs from end to end."""

import logging
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, get_args

from ontolink.errors import InputError
from ontolink.private_server import connect, model_location
from ontolink.settings import Preset

if TYPE_CHECKING:
    from ontolink.alignment import Alignment
    from ontolink.client import Models
    from ontolink.files import Location
    from ontolink.formats.alignments import AlignmentSource
    from ontolink.formats.graphs import GraphSource

logger = logging.getLogger(__name__)

_MODEL_ROLES = {"default": "matching", "fine-tom": "classifier", "tom": "encoder"}


def match(
    source: "GraphSource",
    target: "GraphSource",
    *,
    known: "AlignmentSource | None" = None,
    background: "Location | Sequence[GraphSource]" = (),
    cardinality: Literal["one", "many"] = "one",
    threshold: float | None = None,
    preset: Preset = "default",
    model: "Location | None" = None,
    server: "str | Models | None" = None,
) -> "Alignment":
    """Find the entities of two graphs that are the same.

    The graphs are files, rdflib graphs or `Graph` objects; docs/matching.md explains the options. Without `server`
    (a URL, a `Client` or a `PrivateServer`), a private one runs for the length of the call.
    """
    for name, value, choices in (("preset", preset, get_args(Preset)), ("cardinality", cardinality, ("one", "many"))):
        if value not in choices:
            raise InputError(f"there is no {name} {value!r}; choose from {', '.join(choices)}")
    folder, many = model_location(model), cardinality == "many"
    with connect(server, [f"{_MODEL_ROLES[preset]}={folder or ''}"]) as models:
        # Imported once the server is starting, so that the two overlap.
        from ontolink import presets
        from ontolink.background import with_background
        from ontolink.formats.alignments import read_alignment
        from ontolink.formats.graphs import read_graph
        from ontolink.languages import main_language, needs_multilingual
        from ontolink.stages import Pipeline
        from ontolink.stages.known_pairs import fitted_to, other_relations
        from ontolink.summary import log_summary

        left, right = read_graph(source), read_graph(target)
        decisions = None if known is None else fitted_to(left, right, read_alignment(known))
        multilingual = preset == "default" and needs_multilingual(left, right)
        if multilingual and not folder:
            logger.info(
                "Using the multilingual encoder: the labels are in %s and %s", main_language(left), main_language(right)
            )
        for bridge in map(read_graph, [background] if isinstance(background, str | os.PathLike) else background):
            left, right = with_background(left, bridge), with_background(right, bridge)
        alignment = Pipeline(
            [
                *presets.candidate_stages(
                    preset, models, model=folder, multilingual=multilingual, known=decisions, many=many
                ),
                presets.scorer(preset, models, folder, multilingual),
                *presets.selection_stages(preset, threshold=threshold, known=decisions, many=many),
            ]
        )(left, right)
    log_summary(left, right, alignment)
    return alignment.union(other_relations(decisions)) if decisions else alignment
