"""Trains the linker and the classifier, in torch."""
