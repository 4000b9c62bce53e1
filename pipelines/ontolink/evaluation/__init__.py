"""Scores for results, against references that are known to be right."""
