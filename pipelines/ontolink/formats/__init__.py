"""Readers and writers for graphs, alignments and documents."""
