"""Matching two graphs from end to end."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from ontolink.base.errors import InputError, ModelError
from ontolink.formats.alignments.alignment_outputs import check_report_output
from ontolink.matching.judging.judges import Judge, check_judge
from ontolink.matching.presets import Preset, find_preset
from ontolink.service.private_server import connect, model_location
from ontolink.service.settings import Cardinality

if TYPE_CHECKING:
    from ontolink.base.files import Location
    from ontolink.data.alignment import Alignment
    from ontolink.data.selection import Selection
    from ontolink.formats.alignments.alignment_files import AlignmentSource
    from ontolink.formats.alignments.sssom_metadata import MetadataSource
    from ontolink.formats.graphs.read import GraphSource
    from ontolink.matching.run import MatchRun
    from ontolink.service.client import Models


def match(
    source: "GraphSource",
    target: "GraphSource",
    *,
    known: "AlignmentSource | None" = None,
    candidates: "AlignmentSource | None" = None,
    background: "Location | Sequence[GraphSource]" = (),
    cardinality: Cardinality = "one",
    threshold: float | None = None,
    judge: Judge | None = None,
    questions: int | None = None,
    only: "Selection | None" = None,
    language: str | None = None,
    preset: Preset | str = "default",
    model: "Location | None" = None,
    name_model: "Location | None" = None,
    broader: bool = False,
    metadata: "MetadataSource | None" = None,
    unmatched: "Location | None" = None,
    changes: "Location | None" = None,
    server: "str | Models | None" = None,
) -> "Alignment":
    """Find the entities of two graphs that are the same.

    Args:
        source: A file, an rdflib graph or a `Graph`.
        target: Likewise.
        known: Earlier decisions. Accepted pairs are kept and support their neighbours; rejected ones never return.
        candidates: Another tool's pairs, to consider beside ontolink's own.
        background: Ontologies whose synonyms and cross-references bridge the two graphs.
        cardinality: "one" partner each, any number ("many"), or each source's best target ("many-to-one").
        threshold: The lowest confidence to keep; by default the preset's.
        judge: Whom to ask about the doubtful pairs: a `ChatJudge`, or a function that takes a source and a target
            entity and returns True, False or None.
        questions: The most questions to ask the judge; by default 200.
        only: The kinds, prefixes or branches to match.
        language: The names' language, such as "en" or "de". By default it is judged from their words.
        preset: The pipeline: a `Preset`, or "default", "fine-tom" or "tom".
        model: A folder from `train_matcher`; with the other presets, their model's folder or Hugging Face name.
        name_model: A folder from `train_names`.
        broader: Give each source without an equivalent its closest broader target, as a `<` pair.
        metadata: The mapping set's licence, id, creator and prefixes: SSSOM metadata as a YAML file or a dictionary.
        unmatched: A CSV or TSV file to write: each source without a partner, its best candidates and the reason.
        changes: A CSV or TSV file to write: the known pairs that the graphs have outdated, and the new pairs.
        server: A URL, a `Client` or a `PrivateServer`. Without it, a private one runs for the length of the call.
    """
    check_judge(judge, questions)
    for report in filter(None, (unmatched, changes)):
        check_report_output(report)
    with match_run(
        source,
        target,
        known=known,
        background=background,
        cardinality=cardinality,
        only=only,
        language=language,
        preset=preset,
        model=model,
        name_model=name_model,
        broader=broader,
        metadata=metadata,
        server=server,
    ) as run:
        return run.match(candidates, threshold, judge=judge, questions=questions, unmatched=unmatched, changes=changes)


def rescore(
    source: "GraphSource",
    target: "GraphSource",
    alignment: "AlignmentSource",
    *,
    known: "AlignmentSource | None" = None,
    background: "Location | Sequence[GraphSource]" = (),
    cardinality: Cardinality = "one",
    only: "Selection | None" = None,
    language: str | None = None,
    preset: Preset | str = "default",
    model: "Location | None" = None,
    name_model: "Location | None" = None,
    server: "str | Models | None" = None,
) -> "Alignment":
    """Give each equivalence of another tool's alignment ontolink's confidence, adding and dropping nothing.

    `match` explains the options.
    """
    with match_run(
        source,
        target,
        known=known,
        background=background,
        cardinality=cardinality,
        only=only,
        language=language,
        preset=preset,
        model=model,
        name_model=name_model,
        server=server,
    ) as run:
        return run.rescore(alignment)


@contextmanager
def match_run(
    source: "GraphSource",
    target: "GraphSource",
    *,
    known: "AlignmentSource | None" = None,
    background: "Location | Sequence[GraphSource]" = (),
    cardinality: Cardinality = "one",
    only: "Selection | None" = None,
    language: str | None = None,
    preset: Preset | str = "default",
    model: "Location | None" = None,
    name_model: "Location | None" = None,
    broader: bool = False,
    metadata: "MetadataSource | None" = None,
    server: "str | Models | None" = None,
) -> Iterator["MatchRun"]:
    """Check the options, and read the inputs while the server starts."""
    preset, folder, name_folder = find_preset(preset), model_location(model), model_location(name_model)
    if cardinality not in get_args(Cardinality):
        raise InputError(f"there is no cardinality {cardinality!r}; choose from {', '.join(get_args(Cardinality))}")
    if preset.uses_linker and folder and not Path(folder).is_dir():
        raise ModelError(f"{folder}: there is no such model folder (Hugging Face names go with a preset)")
    with connect(server, preset.preload(folder, name_folder)) as models:
        from ontolink.matching.run import MatchRun  # It imports the numeric libraries, which takes a moment too.

        yield MatchRun(
            source,
            target,
            models,
            known=known,
            background=background,
            cardinality=cardinality,
            only=only,
            language=language,
            preset=preset,
            model=folder,
            name_model=name_folder,
            broader=broader,
            metadata=metadata,
        )
