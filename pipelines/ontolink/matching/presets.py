"""The ready-made matching pipelines."""

from ontolink.data.alignment import Alignment
from ontolink.matching import stages
from ontolink.matching.stages.base import StageFunction
from ontolink.service.client import Models
from ontolink.service.settings import THRESHOLDS, Preset


def candidate_stages(
    preset: Preset,
    server: Models,
    *,
    model: str | None = None,
    multilingual: bool = False,
    known: Alignment | None = None,
    given: Alignment | None = None,
    many: bool = False,
) -> list[StageFunction]:
    """Return the stages that propose candidates and set the certain pairs aside. Training runs the same ones."""
    knowledge = [stages.KnownPairs(known, keep_rivals=many)] if known else []
    # The user may have rejected a certain pair, and its entities then need their other candidates.
    keep_rivals = many or bool(known)
    recall = stages.WordOverlapMatcher() if preset == "fine-tom" else stages.RecallMatcher(keep_rivals=keep_rivals)
    further = [stages.GivenCandidates(given)] if given else []
    listed: list[StageFunction] = [recall, *further, *knowledge, stages.ConfidenceSplitter(keep_rivals=many)]
    return [*listed, *proposal_stages(server, model, multilingual), *knowledge] if preset == "default" else listed


def proposal_stages(server: Models, model: str | None, multilingual: bool) -> list[StageFunction]:
    """Return the stages that find candidates beyond spelling, once the certain pairs are set aside."""
    # Across languages, a first walk over the neighbours settles many entities before the encoder is paid for.
    first_walk = [stages.NeighbourMatcher()] if multilingual else []
    meaning = stages.MeaningMatcher(server, model, multilingual=multilingual)
    return [stages.ContentMatcher(), *first_walk, meaning, stages.NeighbourMatcher(), stages.ContenderFilter()]


def scorer(preset: Preset, server: Models, model: str | None, multilingual: bool) -> stages.Stage:
    """Return the stage that asks a preset's model."""
    if preset == "default":
        return stages.LinkerScorer(server, model, multilingual=multilingual)
    return (stages.ClassifierScorer if preset == "fine-tom" else stages.EncoderScorer)(server, model)


def selection_stages(
    preset: Preset, *, threshold: float | None = None, known: Alignment | None = None, many: bool = False
) -> list[StageFunction]:
    """Return the stages that turn scored candidates into the result."""
    return [
        stages.ConfidenceFilter(THRESHOLDS[preset] if threshold is None else threshold),
        stages.CertainMerger(),
        *([stages.ConflictFilter()] if preset == "default" else []),
        *([] if many else [stages.MaxWeightExtractor()]),
        # The extractor would choose between two accepted pairs of one entity.
        *([stages.KnownPairs(known, keep_rivals=many)] if known else []),
    ]
