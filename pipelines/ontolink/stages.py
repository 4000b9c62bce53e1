"""The stages of matching, for building a pipeline or changing a preset's."""

from ontolink.matching.stages import *  # noqa: F403
from ontolink.matching.stages import __all__ as __all__
