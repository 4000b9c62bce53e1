"""The link of a term that stands on its own, such as a cell of a table."""

from dataclasses import dataclass, field

from ontolink.data.documents import RankedEntity, Relation


@dataclass
class TermLink:
    """The answer for one term. `pandas.DataFrame(links)` makes a table of a list of them.

    `row` is the term's position in the input, from 0. `entity` is None if the term is empty or no candidate reaches
    the threshold; the best one is then `best_guess`. `confidence` is the probability that whichever of the two is
    given is right, and `relation` says whether that means the same as the term or is only broader.
    """

    row: int
    term: str
    entity: str | None = None
    entity_label: str | None = None
    confidence: float | None = None
    relation: Relation | None = None
    best_guess: str | None = None
    best_guess_label: str | None = None
    runners_up: list[RankedEntity] = field(default_factory=list)


def term_text(cell: object) -> str:
    """Return a cell's value as a trimmed text. What Python, NumPy and pandas use for a missing value is empty."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or str(cell) in ("nan", "<NA>", "NaT"):
        return ""
    # pandas turns a column of whole numbers with gaps into floats.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
