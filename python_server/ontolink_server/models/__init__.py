"""Loads, exports and keeps the models that the routes use."""
