"""Readers and writers for alignments. `alignment_files` picks the one for a file."""
