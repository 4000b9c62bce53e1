"""The ready-made matching pipelines. The command, Python and the server all run these.

This module imports no numeric library, so that the command can check its options and start the server first.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from ontolink.base.errors import InputError
from ontolink.matching import stages
from ontolink.service.settings import Cardinality

if TYPE_CHECKING:
    from ontolink.data.alignment import Alignment
    from ontolink.matching.model_choice import ModelChoice
    from ontolink.matching.stages.base import Pipeline, StageFunction
    from ontolink.service.client import Models


@dataclass(frozen=True)
class Setup:
    """What the stages of one match are made from: the server, and the caller's options."""

    server: "Models"
    model: "ModelChoice"
    threshold: float = 0.0
    cardinality: Cardinality = "one"
    known: "Alignment | None" = None
    candidates: "Alignment | None" = None
    broader: bool = False

    @property
    def keeps_rivals(self) -> bool:
        """Whether an entity that has a certain partner may have further ones."""
        return self.cardinality != "one"

    @property
    def shares_targets(self) -> bool:
        """Whether each source gets its one best target, whoever else has it."""
        return self.cardinality == "many-to-one"


class Step(NamedTuple):
    """A place in a preset. `make` returns its stage for one match, or None if that match does not need it."""

    name: str
    make: Callable[[Setup], "StageFunction | None"]


def pipeline(steps: Iterable[Step], setup: Setup) -> "Pipeline":
    """Make the stages of some steps."""
    return stages.Pipeline(stage for step in steps if (stage := step.make(setup)) is not None)


@dataclass(frozen=True)
class Preset:
    """A matching pipeline in three parts: propose candidate pairs, score them, and select the result.

    To add a stage of your own, pass `presets.DEFAULT.with_stage(stage, before="LinkerScorer")` to `match`.
    """

    name: str
    proposing: tuple[Step, ...]
    scoring: tuple[Step, ...]
    selecting: tuple[Step, ...]
    threshold: float
    """The lowest confidence that is kept, unless the caller gives another."""
    model_role: str
    """What the server calls the model that scores, and that `model=` replaces."""
    uses_linker: bool = False
    """Whether that model is the linker. It is then a folder, and depends on the language."""

    @property
    def steps(self) -> tuple[Step, ...]:
        """All steps, in order."""
        return *self.proposing, *self.scoring, *self.selecting

    def preload(self, model: str | None, name_model: str | None = None) -> list[str]:
        """List the models that a server should load while the graphs are read."""
        return [*([f"names={name_model or ''}"] if self.uses_linker else []), f"{self.model_role}={model or ''}"]

    def with_stage(self, stage: "StageFunction", *, before: str | None = None, after: str | None = None) -> "Preset":
        """Return a copy with one more stage: before or after the first step of that name, or else at the end."""
        if before and after:
            raise InputError("give before or after, not both")
        step = Step(getattr(stage, "__name__", type(stage).__name__), lambda _: stage)
        if not (beside := before or after):
            return replace(self, selecting=(*self.selecting, step))
        parts = [list(self.proposing), list(self.scoring), list(self.selecting)]
        for part in parts:
            if beside in (names := [other.name for other in part]):
                part.insert(names.index(beside) + bool(after), step)
                return replace(self, proposing=tuple(parts[0]), scoring=tuple(parts[1]), selecting=tuple(parts[2]))
        raise self._no_such_step(beside)

    def without(self, name: str) -> "Preset":
        """Return a copy without the steps of that name."""
        if name not in (step.name for step in self.steps):
            raise self._no_such_step(name)
        proposing, scoring, selecting = (
            tuple(step for step in part if step.name != name) for part in (self.proposing, self.scoring, self.selecting)
        )
        return replace(self, proposing=proposing, scoring=scoring, selecting=selecting)

    def _no_such_step(self, name: str) -> InputError:
        names = ", ".join(dict.fromkeys(step.name for step in self.steps))
        return InputError(f"the preset {self.name} has no step {name!r}; choose from {names}")


# The user may have rejected a certain pair, and its entities then need their other candidates.
RECALL = Step("RecallMatcher", lambda run: stages.RecallMatcher(keep_rivals=run.keeps_rivals or bool(run.known)))
WORD_OVERLAP = Step("WordOverlapMatcher", lambda _: stages.WordOverlapMatcher())
CHECK = Step("CertaintyCheck", lambda _: stages.CertaintyCheck())
GIVEN = Step("GivenCandidates", lambda run: stages.GivenCandidates(run.candidates) if run.candidates else None)
KNOWN = Step("KnownPairs", lambda run: stages.KnownPairs(run.known, run.keeps_rivals) if run.known else None)
SPLIT = Step("ConfidenceSplitter", lambda run: stages.ConfidenceSplitter(run.keeps_rivals))
BEYOND_SPELLING = (
    Step("ContentMatcher", lambda run: stages.ContentMatcher(one_to_one=not run.keeps_rivals)),
    Step("MeaningMatcher", lambda run: stages.MeaningMatcher(run.server, run.model, keep_rivals=run.keeps_rivals)),
    Step("NeighbourMatcher", lambda run: stages.NeighbourMatcher(one_to_one=not run.keeps_rivals)),
    Step("ContenderFilter", lambda _: stages.ContenderFilter()),
)
LINKER = Step("LinkerScorer", lambda run: stages.LinkerScorer(run.server, run.model))
SHARE_TARGETS = Step(
    "SharedTargetScorer",
    lambda run: stages.SharedTargetScorer(stages.LinkerScorer(run.server, run.model)) if run.shares_targets else None,
)
CLASSIFIER = Step("ClassifierScorer", lambda run: stages.ClassifierScorer(run.server, run.model.folder))
ENCODER = Step("EncoderScorer", lambda run: stages.EncoderScorer(run.server, run.model.folder))
CUT = Step("ConfidenceFilter", lambda run: stages.ConfidenceFilter(run.threshold))
INEXACT = Step(
    "InexactFilter",
    lambda run: (
        stages.InexactFilter(run.server, run.model.name_folder) if run.broader and run.model.is_english else None
    ),
)
MERGE = Step("CertainMerger", lambda _: stages.CertainMerger())
CONFLICTS = Step("ConflictFilter", lambda _: stages.ConflictFilter())
EXTRACT = Step("MaxWeightExtractor", lambda run: stages.MaxWeightExtractor() if run.cardinality == "one" else None)
BEST_TARGET = Step("BestTargetExtractor", lambda run: stages.BestTargetExtractor() if run.shares_targets else None)
BROADER = Step(
    "BroaderMatcher",
    lambda run: stages.BroaderMatcher(run.server, run.model.name_folder, run.known) if run.broader else None,
)

# KNOWN runs again after every stage that could bring back a rejected pair, or drop an accepted one.
DEFAULT = Preset(
    "default",
    proposing=(RECALL, CHECK, GIVEN, KNOWN, SPLIT, *BEYOND_SPELLING, KNOWN),
    scoring=(LINKER, SHARE_TARGETS),
    selecting=(CUT, INEXACT, MERGE, CONFLICTS, EXTRACT, BEST_TARGET, KNOWN, BROADER),
    threshold=0.3,
    model_role="matching",
    uses_linker=True,
)
"""Finds candidates by spelling, contents, meaning and neighbours, and scores them with the linker."""
FINE_TOM = Preset(
    "fine-tom",
    proposing=(WORD_OVERLAP, GIVEN, KNOWN, SPLIT),
    scoring=(CLASSIFIER,),
    selecting=(CUT, INEXACT, MERGE, EXTRACT, BEST_TARGET, KNOWN, BROADER),
    threshold=0.8,
    model_role="classifier",
)
"""The pipeline of Knorr and Portisch: candidates by shared words, scored by a fine-tuned ALBERT."""
TOM = replace(
    FINE_TOM,
    name="tom",
    proposing=(RECALL, GIVEN, KNOWN, SPLIT),
    scoring=(ENCODER,),
    threshold=0.9,
    model_role="encoder",
)
"""Candidates by spelling, scored by the cosine of a sentence encoder that was not trained for matching."""

PRESETS = {preset.name: preset for preset in (DEFAULT, FINE_TOM, TOM)}


def find_preset(preset: Preset | str) -> Preset:
    """Return a preset, given itself or its name."""
    if isinstance(preset, Preset):
        return preset
    if preset not in PRESETS:
        raise InputError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[preset]
