"""Fine-TOM's training pipeline: recall matcher, a sample of the reference, negatives, fine-tuning on the server."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from ontolink.base.files import Location
from ontolink.data.alignment import EQUIVALENT, UNKNOWN, Alignment
from ontolink.data.graph import Graph
from ontolink.matching import presets, stages
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.training.sampled_tasks import SampledTask, Task, Training, check_enough, report, sample_tasks
from ontolink.service.client import Models
from ontolink.service.private_server import connect, model_location
from ontolink.service.protocol import TrainClassifierRequest
from ontolink.service.settings import ClassifierSettings
from ontolink.service.training_progress import follow, output_folder

logger = logging.getLogger(__name__)

Example = tuple[str, str, bool]

_NEGATIVES_PER_POSITIVE = 2


def train_classifier(
    tasks: Task | Sequence[Task],
    output: Location,
    *,
    fraction: float = 0.2,
    settings: ClassifierSettings | None = None,
    always_match: bool = False,
    overwrite: bool = False,
    server: str | Models | None = None,
) -> Training:
    """Fine-tune a sequence classifier on a sample of each reference, then score it on the rest.

    `settings` replaces the shipped classifier's; `train_matcher` explains the other arguments.
    """
    folder, settings = output_folder(output, overwrite), settings or ClassifierSettings()
    settings = replace(settings, encoder=model_location(settings.encoder))
    sampled = sample_tasks(tasks, fraction, settings.seed)
    by_track: defaultdict[str, list[Example]] = defaultdict(list)
    for task in sampled:
        by_track[task.track] += task_examples(task)
    examples = _balanced(list(by_track.values()), settings)
    positives = sum(label for _, _, label in examples)
    check_enough(sampled, positives, len(examples) - positives)
    logger.info("Training on %s matches and %s non-matches", f"{positives:,}", f"{len(examples) - positives:,}")
    with connect(server) as models:
        follow(models.train_classifier(TrainClassifierRequest(examples, str(folder), settings, overwrite=overwrite)))
        return report(sampled, presets.FINE_TOM, folder, models, always_match)


def _labelled_texts(source: Graph, target: Graph, labelled: Alignment) -> list[Example]:
    """Return the names that the classifier would see of each pair, and whether it is a match."""
    labelled = labelled.select(labelled.relations != UNKNOWN)
    names = NamePairs(source, source.rows(labelled.sources), target, target.rows(labelled.targets))
    labels = (labelled.relations == EQUIVALENT)[names.owners[names.closest]].tolist()
    return [(*texts, label) for texts, label in zip(names.texts(), labels, strict=True)]


def task_examples(task: SampledTask) -> list[Example]:
    """Return the sampled pairs, and the other candidates of their entities as negatives."""
    # Unlike the preset's recall matcher, this one also gives rivals to the entities that have an equal name.
    candidates = stages.RecallMatcher()(task.source, task.target, task.sample)
    labelled = stages.NegativeSampler(task.sample, task.reference)(task.source, task.target, candidates)
    return list(dict.fromkeys(_labelled_texts(task.source, task.target, labelled)))


def _balanced(tracks: list[list[Example]], settings: ClassifierSettings) -> list[Example]:
    """Keep what the steps can cover, evenly from all tracks. Equal names come last: the splitter settles those."""
    chance, chosen = random.Random(settings.seed), list[Example]()
    room = settings.max_steps * settings.batch_pairs
    for done, examples in enumerate(sorted(tracks, key=len)):
        chance.shuffle(examples)
        examples.sort(key=lambda example: example[0].casefold() == example[1].casefold())
        quota = (room - len(chosen)) // (len(tracks) - done) // (1 + _NEGATIVES_PER_POSITIVE)
        positives = [example for example in examples if example[2]][: max(quota, 1)]
        chosen += (
            positives + [example for example in examples if not example[2]][: _NEGATIVES_PER_POSITIVE * len(positives)]
        )
    return chosen
