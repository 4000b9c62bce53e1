"""The ready-made matching pipelines, for `match(preset=...)`. `Preset.with_stage` adds a stage of your own."""

from ontolink.matching.presets import DEFAULT, FINE_TOM, TOM, Preset

__all__ = ["DEFAULT", "FINE_TOM", "TOM", "Preset"]
