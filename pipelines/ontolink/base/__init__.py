"""Helpers that know nothing of ontologies: errors, files, arrays and the splitting of names into words."""
