"""Nearest-neighbour search, by spelling and by meaning."""
