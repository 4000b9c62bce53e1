"""Linking mentions in text to a knowledge base."""
