"""Finds the closest broader target of a source that has no equivalent."""
