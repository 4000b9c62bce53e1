"""Trains the linker to score candidate pairs."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ontolink.base.files import Location
from ontolink.data.languages import needs_multilingual
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.matching import presets
from ontolink.matching.features.directions import direction
from ontolink.matching.features.pair_features import ENCODER_FEATURES, NAME_MODEL_FEATURES
from ontolink.matching.model_choice import ModelChoice
from ontolink.matching.training.labelled_problems import training_examples
from ontolink.matching.training.sampled_tasks import Task, Training, check_enough, report, sample_tasks
from ontolink.matching.training.variants import tasks_for_tuning, tasks_from_scratch
from ontolink.service.client import Models
from ontolink.service.private_server import connect, model_location
from ontolink.service.problem import Examples
from ontolink.service.protocol import TrainLinkerRequest, shipped_checkpoint
from ontolink.service.settings import MATCHER, MATCHER_TUNING, MULTILINGUAL_ENCODER, LinkerSettings
from ontolink.service.training_progress import follow, output_folder, starting_point

logger = logging.getLogger(__name__)


def train_matcher(
    tasks: Task | Sequence[Task],
    output: Location,
    *,
    fraction: float = 0.2,
    settings: LinkerSettings | None = None,
    start: Location | None = "shipped",
    multilingual: bool | None = None,
    vocabularies: Sequence[GraphSource] = (),
    excluded: Sequence[str] = (),
    name_model: Location | None = None,
    always_match: bool = False,
    overwrite: bool = False,
    server: str | Models | None = None,
) -> Training:
    """Fine-tune the linker on a sample of each reference, then score it on the rest.

    Args:
        tasks: Pairs of graphs, with their references.
        output: The model folder to write. The same call again resumes an interrupted run.
        fraction: The share of each reference to learn from.
        settings: By default, the gentle schedule for a `start`, or else that of the shipped checkpoints.
        start: The model folder to fine-tune, "shipped", or None to begin with nothing learnt.
        multilingual: Whether to train for names that are not English. By default, only if no task is English.
        vocabularies: Those that the name model was trained on with `hold_out`. From scratch, further tasks are cut
            out of what it has not seen.
        excluded: Beginnings of the IRIs of entities to leave out.
        name_model: The folder from `train_names` that the checkpoint will be used with.
        always_match: Also report on tasks whose whole reference was sampled.
        overwrite: Replace a finished model in `output`.
        server: A running server; without it, a private one runs for the length of the call.
    """
    folder, settings = output_folder(output, overwrite), settings or (MATCHER_TUNING if start else MATCHER)
    sampled = sample_tasks(tasks, fraction, settings.seed, excluded)
    if multilingual is None:
        multilingual = all(needs_multilingual(task.source, task.target) for task in sampled)
    begin = starting_point(start, shipped_checkpoint("matching", multilingual))
    encoder = model_location(settings.encoder) if settings.encoder else ""
    # A multilingual encoder proposes candidates even for a checkpoint whose own passes read no text.
    reader = begin if begin and start != "shipped" else encoder or MULTILINGUAL_ENCODER
    model = ModelChoice(reader, model_location(name_model), is_english=not multilingual)
    if begin:
        listed = tasks_for_tuning(sampled, settings.seed)
    else:
        listed = tasks_from_scratch(sampled, map(read_graph, vocabularies), model.is_english, settings.seed)
    with connect(server) as models:
        examples = training_examples(listed, models, model)
        given = {task.name for task in sampled}
        labels = Counter(label for entry in examples if entry.name in given for label in entry.labels)
        check_enough(sampled, labels[1], labels[0])
        logger.info(
            "Training on %s matches that are not certain, and %s non-matches", f"{labels[1]:,}", f"{labels[0]:,}"
        )
        request = matcher_request(examples, folder, replace(settings, encoder=encoder), begin, model.is_english)
        follow(models.train_linker(replace(request, overwrite=overwrite)))
        return report(sampled, presets.DEFAULT, folder, models, always_match, model.name_folder)


def matcher_request(
    examples: list[Examples], folder: Path, settings: LinkerSettings, start: str | None, is_english: bool
) -> TrainLinkerRequest:
    """Ask for a first pass that keeps to the features' directions. Tasks are too few to spare a dev set."""
    directions = {name: direction(name) for name in examples[0].problem.candidates.feature_names}
    unused = ENCODER_FEATURES if is_english else NAME_MODEL_FEATURES
    settings = replace(settings, without_evidence=(*settings.without_evidence, *unused))
    return TrainLinkerRequest("matching", examples, [], str(folder), settings, start, directions)
