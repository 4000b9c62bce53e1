"""Trains the linker."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ontolink.base.files import Location
from ontolink.linking.training_examples import TrainingSource, make_examples
from ontolink.service.client import Models
from ontolink.service.name_model import NameModel
from ontolink.service.private_server import connect, model_location
from ontolink.service.protocol import TrainLinkerRequest
from ontolink.service.settings import LINKER_TUNING, LinkerSettings
from ontolink.service.training_progress import follow, output_folder, starting_point


def train_linker(
    corpora: TrainingSource | Sequence[TrainingSource],
    output: Location,
    *,
    settings: LinkerSettings | None = None,
    start: Location | None = "shipped",
    sample: int | None = None,
    name_model: Location | None = None,
    server: str | Models | None = None,
    overwrite: bool = False,
) -> Path:
    """Train a linker and write its model folder. The same call again resumes an interrupted run.

    `corpora` are `Corpus`, `Vocabulary` and `UnrelatedTexts` objects.
    `start` is a model folder, "shipped", or None for the public encoder with new heads.
    `sample` limits the mentions that are trained on, per corpus.
    `name_model` is a folder from `train_names`; link with the same one afterwards.
    """
    folder, settings = output_folder(output, overwrite), settings or (LINKER_TUNING if start else LinkerSettings())
    settings = replace(settings, encoder=model_location(settings.encoder) if settings.encoder else "")
    with connect(server) as models:
        names = NameModel(models, model_location(name_model))
        sources = corpora if isinstance(corpora, Sequence) else [corpora]
        sets = [make_examples(source, names, sample, settings.seed) for source in sources]
        training = [examples for own in sets for examples in own.training]
        dev = [examples for own in sets for examples in own.dev]
        origin = starting_point(start, "linking")
        follow(
            models.train_linker(
                TrainLinkerRequest("linking", training, dev, str(folder), settings, origin, overwrite=overwrite)
            )
        )
    return folder
