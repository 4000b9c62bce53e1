"""The objects that both jobs work on: graphs, alignments and documents."""
