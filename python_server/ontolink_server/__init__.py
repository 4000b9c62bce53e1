"""The model server: a Flask application that hosts and trains ontolink's models."""
