"""The closing summary of a match: what was read, what was found, and why a result is empty."""

import logging
from itertools import pairwise

import numpy as np

from ontolink.data.alignment import BROADER, EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.features.shared_terms import shared_terms
from ontolink.matching.stages.known_pairs import ACCEPTED

logger = logging.getLogger(__name__)
_CONFLICTS_SHOWN = 3
WORTH_REVIEWING = 0.8
"""Pairs below this confidence are wrong often enough to deserve a look."""


def log_summary(source: Graph, target: Graph, alignment: Alignment) -> None:
    """Log the counts at the level INFO, each stage's at DEBUG, and the cause of an empty result as a warning."""
    logger.info("Source     %s: %s", source.name, source.describe())
    logger.info("Target     %s: %s", target.name, target.describe())
    if borrowed := len(shared_terms(source, target).borrowed):
        logger.info("Shared     %s terms that both graphs borrow under one IRI; they are not output", f"{borrowed:,}")
    for stage, pairs, certain in alignment.stage_counts:
        logger.debug("  %-20s %9s pairs%s", stage, f"{pairs:,}", f", {certain:,} of them certain" if certain else "")
    matched = alignment.select(alignment.relations == EQUIVALENT)
    logger.info("Matched    %s pairs", f"{len(matched):,}")
    sides = (source, alignment.sources), (target, alignment.targets)
    unmatched = (f"{len(graph) - borrowed - len(set(iris)):,}" for graph, iris in sides)
    logger.info("Unmatched  %s entities of the source, %s of the target", *unmatched)
    is_new = matched.evidence.get(ACCEPTED, np.zeros(len(matched))) != 1
    if doubtful := int((is_new & (matched.confidences < WORTH_REVIEWING)).sum()):
        logger.info("Doubtful   %s pairs below %s are worth a look: ontolink review", f"{doubtful:,}", WORTH_REVIEWING)
    if broader := int((alignment.relations == BROADER).sum()):
        logger.info("Broader    %s pairs in which the target is broader than the source", f"{broader:,}")
    _log_conflicts(source, target, alignment)
    if not len(alignment):
        logger.warning("The alignment is empty: %s.", _why_empty(source, target, alignment, borrowed))


def _log_conflicts(source: Graph, target: Graph, alignment: Alignment) -> None:
    """Show a few of the conflicts that cost an entity its partner, and all others at the level DEBUG."""
    if alignment.conflicts:
        count = f"{len(alignment.conflicts):,}"
        logger.info("Dropped    %s pairs that conflict with what the graphs declare; -v lists them all", count)
    matched = set(alignment.sources)
    shown = [conflict for conflict in alignment.conflicts if conflict.source not in matched][:_CONFLICTS_SHOWN]
    for conflict in alignment.conflicts:
        labels = source[conflict.source].label or conflict.source, target[conflict.target].label or conflict.target
        logger.log(logging.INFO if conflict in shown else logging.DEBUG, '  "%s" = "%s": %s', *labels, conflict.reason)


def _why_empty(source: Graph, target: Graph, alignment: Alignment, borrowed: int) -> str:
    for before, after in pairwise(alignment.stage_counts):
        if before.pairs and not after.pairs:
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
