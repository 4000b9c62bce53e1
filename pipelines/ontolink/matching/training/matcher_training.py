"""Trains the linker to score candidate pairs."""

import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ontolink.base.files import Location
from ontolink.base.progress import progress_bar
from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE
from ontolink.data.languages import needs_multilingual
from ontolink.matching import presets, stages
from ontolink.matching.features.certain import (
    certain_and_doubtful,
)
from ontolink.matching.features.directions import direction
from ontolink.matching.features.pair_features import PARTIALLY_LABELLED
from ontolink.matching.features.pairs_to_problem import MatchingProblems
from ontolink.matching.model_choice import ModelChoice
from ontolink.matching.training import variants
from ontolink.matching.training.sampled_tasks import SampledTask, Task, Training, check_enough, report, sample_tasks
from ontolink.service.client import Models
from ontolink.service.feature_tables import feature_table
from ontolink.service.private_server import connect, model_location
from ontolink.service.problem import IS_INSTANCE, Candidates, Examples
from ontolink.service.protocol import TrainLinkerRequest, shipped_checkpoint
from ontolink.service.settings import DEFAULT_ENCODER, MATCHER, MATCHER_TUNING, MULTILINGUAL_ENCODER, LinkerSettings
from ontolink.service.training_progress import follow, output_folder, starting_point

logger = logging.getLogger(__name__)

# Excerpts are the only tasks whose references are known to be complete and right.
_EXCERPT_WEIGHT = 3.0
# For the multilingual checkpoint, English tasks only stand in for those in one other language.
_ENGLISH_WEIGHT = 0.15


def train_matcher(
    tasks: Task | Sequence[Task],
    output: Location,
    *,
    fraction: float = 0.2,
    settings: LinkerSettings | None = None,
    start: Location | None = "shipped",
    multilingual: bool | None = None,
    always_match: bool = False,
    overwrite: bool = False,
    server: str | Models | None = None,
) -> Training:
    """Fine-tune the linker on a sample of each reference, then score it on the rest.

    `start` is a model folder, "shipped", or None for the public encoder with new heads. Unless `multilingual` says
    so, the multilingual encoder is used if every task needs it.
    """
    folder, settings = output_folder(output, overwrite), settings or (MATCHER_TUNING if start else MATCHER)
    sampled = sample_tasks(tasks, fraction, settings.seed)
    if multilingual is None:
        multilingual = all(needs_multilingual(task.source, task.target) for task in sampled)
    is_default = settings.encoder == DEFAULT_ENCODER
    settings = replace(
        settings, encoder=MULTILINGUAL_ENCODER if multilingual and is_default else model_location(settings.encoder)
    )
    begin = starting_point(start, shipped_checkpoint("matching", multilingual))
    with connect(server) as models:
        encoder = begin if begin and start != "shipped" else settings.encoder
        examples = training_examples(
            sampled, models, encoder, multilingual, from_scratch=begin is None, seed=settings.seed
        )
        labels = Counter(
            label for entry in examples if entry.name in {task.name for task in sampled} for label in entry.labels
        )
        check_enough(sampled, labels[1], labels[0])
        logger.info(
            "Training on %s matches that are not certain, and %s non-matches", f"{labels[1]:,}", f"{labels[0]:,}"
        )
        follow(models.train_linker(replace(matcher_request(examples, folder, settings, begin), overwrite=overwrite)))
        return report(sampled, presets.DEFAULT, folder, models, always_match)


def matcher_request(
    examples: list[Examples], folder: Path, settings: LinkerSettings, start: str | None
) -> TrainLinkerRequest:
    """Ask for a first pass that keeps to the features' directions. Tasks are too few to spare a dev set."""
    directions = {name: direction(name) for name in examples[0].problem.candidates.feature_names}
    return TrainLinkerRequest("matching", examples, [], str(folder), settings, start, directions)


def training_examples(
    tasks: Sequence[SampledTask], server: Models, encoder: str, multilingual: bool, from_scratch: bool, seed: int
) -> list[Examples]:
    """Label the candidates of each task and its variants. Tracks weigh about the same, whatever their size."""
    found: list[tuple[str, Examples]] = []
    with progress_bar("Preparing examples", None, " tasks") as bar:
        for task in _with_variants(tasks, multilingual, from_scratch, random.Random(seed)):
            if examples := _examples(task, server, encoder, multilingual):
                is_aside = multilingual and not needs_multilingual(task.source, task.target)
                weight = _ENGLISH_WEIGHT if is_aside else _EXCERPT_WEIGHT if task.track in variants.TRACKS else 1.0
                found.append((task.track, replace(examples, weight=weight)))
            bar.update()
    tasks_of, positives_of = Counter(track for track, _ in found), Counter[str]()
    for track, examples in found:
        positives_of[track] += examples.labels.count(1)
    # A track with a handful of doubtful matches would be learnt by heart if it weighed as much as the others.
    return [
        replace(examples, weight=examples.weight * min(positives_of[track] + 1, 400) ** 0.5 / tasks_of[track])
        for track, examples in found
    ]


def _with_variants(
    tasks: Sequence[SampledTask], multilingual: bool, from_scratch: bool, chance: random.Random
) -> Iterator[SampledTask]:
    seen = set()
    for task in tasks:
        # The multilingual encoder is slow, and a large task in one language teaches it little.
        is_large = len(task.source) + len(task.target) > 3000
        if not (multilingual and from_scratch and is_large) or needs_multilingual(task.source, task.target):
            yield variants.with_rivals_if_many(task)
            yield variants.thinned(task, chance)
        for graph in (task.source, task.target) if from_scratch else ():
            if (graph.iri, len(graph)) not in seen:
                seen.add((graph.iri, len(graph)))
                yield from (variants.translations if multilingual else variants.paraphrases)(graph, chance)


def _examples(task: SampledTask, server: Models, encoder: str, multilingual: bool) -> Examples | None:
    graphs = task.source, task.target
    preset = presets.DEFAULT.without("MeaningMatcher") if task.stands_for_large else presets.DEFAULT
    setup = presets.Setup(
        server, ModelChoice(encoder, None, not multilingual), cardinality="many" if task.many else "one"
    )
    certain, candidates = certain_and_doubtful(presets.pipeline(preset.proposing, setup)(*graphs))
    relations = stages.NegativeSampler(task.sample, task.reference, task.is_fully_labelled)(
        *graphs, candidates
    ).relations
    if not np.isin(relations, [EQUIVALENT, INCOMPATIBLE]).any():
        return None
    problem, positions = MatchingProblems(*graphs, candidates, certain).whole()
    if not task.is_fully_labelled:
        _mark_partially_labelled(problem.candidates)
    labels = np.full(len(problem.candidates.mentions), -1)
    labels[positions] = np.select([relations == EQUIVALENT, relations == INCOMPATIBLE], [1, 0], -1)
    return Examples(task.name, problem, labels.tolist())


def _mark_partially_labelled(candidates: Candidates) -> None:
    """Instances are left unmarked: their references are all partial, so the mark could not be told from the kind."""
    names = candidates.feature_names
    table = feature_table(candidates).copy()
    table[:, names.index(PARTIALLY_LABELLED)] = 1 - table[:, names.index(IS_INSTANCE)]
    candidates.features = table.tobytes()
