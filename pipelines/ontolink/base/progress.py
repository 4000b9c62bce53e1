"""Progress bars, drawn on stderr only when it is a terminal."""

from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

_DELAY_SECONDS = 0.3


def progress_bar(description: str, total: int | None, unit: str) -> "tqdm[NoReturn]":
    """Return a bar that appears once the work has taken a moment, and vanishes at its end."""
    from tqdm import tqdm  # Not before it is needed, so that a private server starts the sooner.

    return tqdm(
        desc=description, total=total, unit=unit, unit_scale=True, disable=None, leave=False, delay=_DELAY_SECONDS
    )
