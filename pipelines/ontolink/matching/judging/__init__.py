"""Asking a judge, such as a language model, about the doubtful pairs."""
