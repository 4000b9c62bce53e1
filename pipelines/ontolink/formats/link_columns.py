"""The columns in which a table shows a link, whether of a mention in a text or of a term in a cell."""

from ontolink.data.documents import Mention
from ontolink.data.terms import TermLink

_HEADINGS = ("entity", "entity_label", "confidence", "relation", "best_guess", "best_guess_label")


def link_headings(runners_up: int) -> list[str]:
    """Return the headings, with three more for each runner-up."""
    return [*_HEADINGS, *(f"{name}_{rank}" for rank in range(2, 2 + runners_up) for name in _HEADINGS[:3])]


def link_cells(link: Mention | TermLink, runners_up: int) -> list[object]:
    """Return one cell per heading. What is absent is an empty text."""
    values = (getattr(link, heading) for heading in _HEADINGS)
    cells: list[object] = [value if isinstance(value, str | int | float) else "" for value in values]
    others = link.runners_up if isinstance(link, TermLink) else (link.ranking or [])[1:]
    for other in others[:runners_up]:
        cells += [other.id, other.label, other.confidence]
    return cells + [""] * 3 * max(runners_up - len(others), 0)
