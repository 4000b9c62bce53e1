"""The stages of matching. Each is called as `stage(source, target, alignment)` and returns an alignment."""

from ontolink.stages.base import Pipeline, Stage
from ontolink.stages.confidence_filter import ConfidenceFilter
from ontolink.stages.conflict_filter import ConflictFilter
from ontolink.stages.contender_filter import ContenderFilter
from ontolink.stages.content_matcher import ContentMatcher
from ontolink.stages.examples import NegativeSampler, ReferenceSampler
from ontolink.stages.extractor import MaxWeightExtractor
from ontolink.stages.given_candidates import GivenCandidates
from ontolink.stages.known_pairs import KnownPairs
from ontolink.stages.linker_scorer import LinkerScorer
from ontolink.stages.meaning_matcher import MeaningMatcher
from ontolink.stages.neighbour_matcher import NeighbourMatcher
from ontolink.stages.recall import RecallMatcher
from ontolink.stages.splitter import CertainMerger, ConfidenceSplitter
from ontolink.stages.text_scorers import ClassifierScorer, EncoderScorer
from ontolink.stages.word_overlap import WordOverlapMatcher

__all__ = [
    "CertainMerger",
    "ClassifierScorer",
    "ConfidenceFilter",
    "ConfidenceSplitter",
    "ConflictFilter",
    "ContenderFilter",
    "ContentMatcher",
    "EncoderScorer",
    "GivenCandidates",
    "KnownPairs",
    "LinkerScorer",
    "MaxWeightExtractor",
    "MeaningMatcher",
    "NegativeSampler",
    "NeighbourMatcher",
    "Pipeline",
    "RecallMatcher",
    "ReferenceSampler",
    "Stage",
    "WordOverlapMatcher",
]
