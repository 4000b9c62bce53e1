"""The pipelines' side of the model server: its messages, its client, and how a private one is started."""
