"""The HTTP routes. They check a request and hand it to the models or the pipelines."""
