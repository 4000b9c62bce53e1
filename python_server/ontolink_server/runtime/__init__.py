"""Runs exported models. Nothing here imports torch or transformers."""
