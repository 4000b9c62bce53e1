"""Certain pairs: those that skip the model, and vote for their neighbours.

They stay among an alignment's rows, with a mark in their evidence. So a stage that knows nothing of them keeps them.
"""

import numpy as np

from ontolink.base.arrays import Bools
from ontolink.data.alignment import Alignment

CERTAIN = 1.0
"""The confidence of a certain pair."""
MAX_DOUBTFUL = 0.99
"""The highest confidence that a stage proposes any other pair with."""
SET_ASIDE = "SetAside"
"""The evidence that marks a certain pair, from `ConfidenceSplitter` until `CertainMerger`."""


def is_set_aside(alignment: Alignment) -> Bools:
    """Mark the rows that `ConfidenceSplitter` has set aside."""
    return np.asarray(alignment.evidence.get(SET_ASIDE, np.zeros(len(alignment))) == 1)


def set_aside(alignment: Alignment, rows: Bools | None = None) -> Alignment:
    """Put the mark on these rows, or on all, and take it off the others."""
    marked = np.ones(len(alignment), bool) if rows is None else rows
    return alignment.with_evidence({SET_ASIDE: np.where(marked, 1.0, np.nan)})


def certain_and_doubtful(alignment: Alignment) -> tuple[Alignment, Alignment]:
    """Return the rows that are set aside, and the others."""
    marked = is_set_aside(alignment)
    return alignment.select(marked), alignment.select(~marked)
