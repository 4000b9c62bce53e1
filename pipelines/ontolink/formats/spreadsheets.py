"""Keeps users' text from becoming a formula in a spreadsheet."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_cell(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would evaluate."""
    return "'" + text if text.startswith(_FORMULA_STARTS) else text
