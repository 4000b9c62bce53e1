"""Progress bars, drawn on stderr only when it is a terminal."""

from typing import NoReturn

from tqdm import tqdm


def progress_bar(description: str, total: int | None, unit: str) -> "tqdm[NoReturn]":
    """Return a bar that appears once the work has taken a moment, and vanishes at its end."""
    return tqdm(desc=description, total=total, unit=unit, unit_scale=True, disable=None, leave=False, delay=0.3)
