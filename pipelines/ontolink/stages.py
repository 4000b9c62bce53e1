"""The stages of matching, for building a pipeline or changing a preset's."""

from ontolink.matching import stages
from ontolink.matching.stages import *  # noqa: F403

__all__ = list(dir(stages))
