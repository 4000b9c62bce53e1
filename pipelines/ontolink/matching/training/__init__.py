"""The training pipelines: they prepare examples, and the server trains on them."""
