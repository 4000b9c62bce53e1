"""The closing summary of a match: what was read, what each stage left, and why a result is empty."""

import logging
from itertools import pairwise

from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.shared_terms import shared_terms

logger = logging.getLogger(__name__)


def log_summary(source: Graph, target: Graph, alignment: Alignment) -> None:
    """Log the counts at the level INFO, and the cause of an empty result as a warning."""
    logger.info("Source  %s: %s", source.name, source.describe())
    logger.info("Target  %s: %s", target.name, target.describe())
    borrowed = len(shared_terms(source, target).borrowed)
    if borrowed:
        logger.info("Shared  %s terms that both graphs borrow under one IRI; they are not output", f"{borrowed:,}")
    for stage, pairs, set_aside in alignment.stage_counts:
        logger.info("  %-20s %9s pairs%s", stage, f"{pairs:,}", f" + {set_aside:,} certain" if set_aside else "")
    if not len(alignment):
        logger.warning("The alignment is empty: %s.", _why_empty(source, target, alignment, borrowed))


def _why_empty(source: Graph, target: Graph, alignment: Alignment, borrowed: int) -> str:
    for before, after in pairwise(alignment.stage_counts):
        if before.pairs and not after.pairs + after.set_aside:
            hint = "; a lower threshold would keep some" if after.stage == "ConfidenceFilter" else ""
            return f"{after.stage} removed all {before.pairs:,} candidates{hint}"
    if set(source.families).isdisjoint(target.families):
        return f"the source ({source.describe()}) and the target ({target.describe()}) have no kind in common"
    if borrowed == min(len(source), len(target)):
        return "every entity of one graph has the same IRI in the other, so nothing is left to match"
    for graph in (source, target):
        if not graph.name_table.names:
            return f"no entity of {graph.name} has a label or a readable IRI"
    return "no entity of the source resembles a compatible entity of the target"
