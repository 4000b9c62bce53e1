"""Readers for ontologies, knowledge graphs and term lists. `read.read_graph` picks the one for a file."""
