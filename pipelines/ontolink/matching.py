"""Matching two graphs from end to end."""

import logging
from typing import TYPE_CHECKING

from ontolink.private_server import connect

if TYPE_CHECKING:
    from ontolink.alignment import Alignment
    from ontolink.client import Models
    from ontolink.formats.graphs import GraphSource

logger = logging.getLogger(__name__)

DEFAULT_THRESHOLD = 0.9


def match(
    source: "GraphSource",
    target: "GraphSource",
    *,
    threshold: float | None = None,
    model: str | None = None,
    server: "str | Models | None" = None,
) -> "Alignment":
    """Find the entities of two graphs that are the same."""
    with connect(server, [f"encoder={model}" if model else "encoder"]) as models:
        # Imported once the server is starting, so that the two overlap.
        from ontolink import stages
        from ontolink.formats.graphs import read_graph
        from ontolink.summary import log_summary

        pipeline = stages.Pipeline(
            [
                stages.RecallMatcher(),
                stages.ConfidenceSplitter(),
                stages.EncoderScorer(models, model),
                stages.ConfidenceFilter(DEFAULT_THRESHOLD if threshold is None else threshold),
                stages.CertainMerger(),
                stages.MaxWeightExtractor(),
            ]
        )
        graphs = read_graph(source), read_graph(target)
        alignment = pipeline(*graphs)
    log_summary(*graphs, alignment)
    return alignment
