"""The stages of matching. Each is called as `stage(source, target, alignment)` and returns an alignment."""

from ontolink.stages.base import Pipeline, Stage
from ontolink.stages.confidence_filter import ConfidenceFilter
from ontolink.stages.extractor import MaxWeightExtractor
from ontolink.stages.recall import RecallMatcher
from ontolink.stages.splitter import CertainMerger, ConfidenceSplitter
from ontolink.stages.text_scorers import EncoderScorer

__all__ = [
    "CertainMerger",
    "ConfidenceFilter",
    "ConfidenceSplitter",
    "EncoderScorer",
    "MaxWeightExtractor",
    "Pipeline",
    "RecallMatcher",
    "Stage",
]
