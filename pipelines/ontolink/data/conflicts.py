"""A pair that the conflict filter removed, and why."""

from typing import NamedTuple


class Conflict(NamedTuple):
    """A pair that contradicts the two graphs' axioms, given some stronger pairs."""

    source: str
    target: str
    confidence: float
    stronger_pairs: tuple[tuple[str, str], ...]
    """The pairs that it conflicts with. There are none if the graphs' axioms alone rule it out."""
    reason: str
    """One sentence for the user, with the entities' labels."""
