"""The model server: a Flask application that hosts and trains ontolink's models."""

import os

# ONNX Runtime's official builds report usage to their maker unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
