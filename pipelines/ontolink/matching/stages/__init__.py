"""The stages of matching. Each is called as `stage(source, target, alignment)` and returns an alignment."""

from ontolink.matching.stages.base import Pipeline, Stage
from ontolink.matching.stages.confidence_filter import ConfidenceFilter
from ontolink.matching.stages.conflict_filter import ConflictFilter
from ontolink.matching.stages.contender_filter import ContenderFilter
from ontolink.matching.stages.content_matcher import ContentMatcher
from ontolink.matching.stages.extractor import MaxWeightExtractor
from ontolink.matching.stages.given_candidates import GivenCandidates
from ontolink.matching.stages.known_pairs import KnownPairs
from ontolink.matching.stages.linker_scorer import LinkerScorer
from ontolink.matching.stages.meaning_matcher import MeaningMatcher
from ontolink.matching.stages.neighbour_matcher import NeighbourMatcher
from ontolink.matching.stages.recall import RecallMatcher
from ontolink.matching.stages.samplers import NegativeSampler, ReferenceSampler
from ontolink.matching.stages.splitter import CertainMerger, ConfidenceSplitter
from ontolink.matching.stages.text_scorers import ClassifierScorer, EncoderScorer
from ontolink.matching.stages.word_overlap import WordOverlapMatcher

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
