"""`ontolink train`."""

import glob
from collections.abc import Iterator
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import click
import msgspec

import ontolink
from ontolink.base.files import check_inputs
from ontolink.cli import options
from ontolink.cli.evaluate import print_scores
from ontolink.formats.alignments.alignment_outputs import check_alignment_output
from ontolink.service.name_protocol import (
    NAME_SCHEDULE,
    NAME_TUNING,
    NameSettings,
)
from ontolink.service.settings import LINKER_TUNING, MATCHER, MATCHER_TUNING, PAPER_LINKER, SCHEDULE, LinkerSettings

if TYPE_CHECKING:
    from ontolink.data.documents import Document

Settings = TypeVar("Settings")


_training_options = options.together(
    click.option("-o", "--output", metavar="DIR", required=True, help="The model folder to write."),
    click.option("--overwrite", is_flag=True, help="Replace the model that the folder already holds."),
    click.option("--encoder", metavar="NAME", help="The public model to build on: a Hugging Face name or a folder."),
    click.option("--seed", type=click.IntRange(0), help="The seed of every random choice.  [default: 0]"),
    click.option(
        "--set",
        "changes",
        metavar="NAME=VALUE",
        multiple=True,
        help="Change a setting, as in seed=1. docs/training.md lists them. Repeatable.",
    ),
    options.server,
    options.quiet,
)
_start_options = options.together(
    click.option("--model", metavar="DIR", help="The model folder to fine-tune.  [default: the shipped one]"),
    click.option(
        "--from-scratch", is_flag=True, help="Train a new model instead of fine-tuning one. This needs much more data."
    ),
)
_task_options = options.together(
    click.argument("files", metavar="[SOURCE TARGET REFERENCE]", nargs=-1),
    click.option("--partial", is_flag=True, help="REFERENCE may lack matches of the entities that it does not name."),
    click.option(
        "--tasks",
        "task_list",
        metavar="TSV",
        help="Train on many tasks: a table whose columns source, target and reference name their files.",
    ),
    click.option("--split", help="Only the rows of --tasks with this value in the column split."),
    click.option(
        "--track", "tracks", multiple=True, help="Only the rows of --tasks with this value in the column track."
    ),
    click.option(
        "--fraction",
        default=0.2,
        show_default=True,
        type=click.FloatRange(0, 1, min_open=True),
        help="The share of each reference to train on. The rest tests the new model.",
    ),
    click.option("--alignment", metavar="FILE", help="Then match SOURCE and TARGET with the new model, into FILE."),
)


@click.group()
def train() -> None:
    """Fine-tune a model on your own data. The same command again resumes an interrupted run."""


def _changed(defaults: Settings, changes: tuple[str, ...], **given: object) -> Settings:
    fields = msgspec.to_builtins(defaults) | {name: value for name, value in given.items() if value is not None}
    for name, _, value in (change.partition("=") for change in changes):
        if name not in fields:
            raise click.BadParameter(
                f"there is no setting {name!r}; choose from {', '.join(fields)}", param_hint="--set"
            )
        fields[name] = list(filter(None, value.split(","))) if isinstance(fields[name], tuple | list) else value
    try:
        return msgspec.convert(fields, type(defaults), strict=False)
    except msgspec.ValidationError as error:
        raise click.BadParameter(str(error), param_hint="--set") from error


def _linker_settings(given: dict[str, Any], from_scratch: LinkerSettings, tuning: LinkerSettings) -> dict[str, Any]:
    """Take the options about the model out of `given`, and return the API's `settings` and `start`."""
    changes, encoder, seed, model = (given.pop(name) for name in ("changes", "encoder", "seed", "model"))
    reshaped = any(change.partition("=")[0] not in SCHEDULE for change in changes)
    is_new = given.pop("from_scratch") or encoder or reshaped
    if is_new and model:
        raise click.UsageError(f"--model keeps its encoder and shape; only {', '.join(SCHEDULE)} can be set")
    settings = _changed(from_scratch if is_new else tuning, changes, encoder=encoder, seed=seed)
    return {"settings": settings, "start": None if is_new else model or "shipped"}


def _documents(pattern: str) -> Iterator["Document"]:
    """Read every file that a pattern names; Windows shells expand none."""
    from ontolink.formats.term_tables import read_known

    for path in sorted(glob.glob(pattern)) or [pattern]:  # noqa: PTH207 (Path.glob takes no absolute pattern)
        yield from read_known(path)


@train.command()
@click.argument("documents", required=False)
@click.option("--kb", metavar="FILE", help="The knowledge base of DOCUMENTS.")
@click.option(
    "--dev",
    metavar="DOCUMENTS",
    help="Held-out documents, which tell when to stop and calibrate the confidences.  [default: every tenth document]",
)
@click.option(
    "--corpus",
    "corpora",
    nargs=3,
    multiple=True,
    metavar="KB DOCUMENTS DEV",
    help="Train on several corpora: give this once for each. With - as DEV, every tenth document is held out.",
)
@click.option(
    "--complete-corpus",
    "complete_corpora",
    nargs=3,
    multiple=True,
    metavar="KB DOCUMENTS DEV",
    help="A corpus in which every mention is marked. It also teaches what to pass over in unmarked text.",
)
@click.option(
    "--mapping",
    "mappings",
    nargs=3,
    multiple=True,
    metavar="SOURCE KB ALIGNMENT",
    help="A curated mapping set. The labels of SOURCE are terms, and their partners in KB the answers.",
)
@click.option(
    "--vocabulary", "vocabularies", metavar="FILE", multiple=True, help="Learn terms from its synonyms and parents."
)
@click.option(
    "--seen-vocabulary",
    "seen_vocabularies",
    metavar="FILE",
    multiple=True,
    help="The same for one that --name-model has learnt with --hold-out: only its held-out entities are used.",
)
@click.option(
    "--unrelated",
    nargs=2,
    multiple=True,
    metavar="KB DOCUMENTS",
    help="Texts about something else, in which the names of KB are only everyday words.",
)
@options.name_model
@click.option("--preset", type=click.Choice(["paper"]), help="The paper's configuration, with bert-base-uncased.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Train on about N mentions of each corpus.")
@_start_options
@_training_options
def linker(
    documents: str | None,
    kb: str | None,
    dev: str | None,
    corpora: tuple[tuple[str, str, str], ...],
    complete_corpora: tuple[tuple[str, str, str], ...],
    mappings: tuple[tuple[str, str, str], ...],
    vocabularies: tuple[str, ...],
    seen_vocabularies: tuple[str, ...],
    unrelated: tuple[tuple[str, str], ...],
    output: str,
    preset: str | None,
    **settings: Any,
) -> None:
    """Train the linker on DOCUMENTS whose mentions have gold ids, on a table of answers, or on vocabularies.

    \b
    Example:
      ontolink train linker train.jsonl --kb kb.jsonl -o my-linker
    """
    if bool(documents) != bool(kb) or not (
        documents or corpora or complete_corpora or mappings or vocabularies or seen_vocabularies
    ):
        raise click.UsageError("give DOCUMENTS with --kb, or --corpus, --mapping or --vocabulary")
    settings["from_scratch"] |= bool(preset)
    settings |= _linker_settings(settings, PAPER_LINKER if preset else LinkerSettings(), LINKER_TUNING)
    check_inputs(
        kb,
        *vocabularies,
        *seen_vocabularies,
        *(corpus[0] for corpus in (*corpora, *complete_corpora, *unrelated)),
        *(path for mapping in mappings for path in mapping),
    )
    options.start_server(settings)
    listed = [*([(kb, documents, dev or "-")] if kb and documents else []), *corpora]
    ontolink.train_linker(
        [
            *(
                ontolink.Corpus(base, _documents(texts), None if held == "-" else _documents(held), complete)
                for group, complete in ((listed, False), (complete_corpora, True))
                for base, texts, held in group
            ),
            *(ontolink.Corpus.from_alignment(*mapping) for mapping in mappings),
            *map(ontolink.Vocabulary, vocabularies),
            *(ontolink.Vocabulary(graph, seen=True) for graph in seen_vocabularies),
            *(ontolink.UnrelatedTexts(base, _documents(texts)) for base, texts in unrelated),
        ],
        output,
        **settings,
    )


@train.command()
@_task_options
@click.option(
    "--multilingual/--english",
    default=None,
    help="Train for names in other languages, or for English ones.  [default: judged from the tasks]",
)
@click.option(
    "--vocabulary",
    "vocabularies",
    metavar="FILE",
    multiple=True,
    help="With --from-scratch, make further tasks from this graph, which `train names --hold-out` was given.",
)
@click.option(
    "--exclude",
    "excluded",
    metavar="IRI",
    multiple=True,
    help="Leave out the entities whose IRI begins with this. Repeatable.",
)
@options.name_model
@_start_options
@_training_options
def matcher(**settings: Any) -> None:
    """Fine-tune the model that `match` uses.

    It learns from a sample of the pairs in REFERENCE, and is then tested on the rest. Use it with `match --model`.

    \b
    Example:
      ontolink train matcher source.owl target.owl reference.rdf -o my-matcher
    """
    settings |= _linker_settings(settings, MATCHER, MATCHER_TUNING)
    _train_on_tasks("train_matcher", **settings)


@train.command()
@_task_options
@_training_options
def classifier(changes: tuple[str, ...], encoder: str | None, seed: int | None, **settings: Any) -> None:
    """Fine-tune ALBERT for `match --preset fine-tom`.

    It learns from a sample of the pairs in REFERENCE, and is then tested on the rest.

    \b
    Example:
      ontolink train classifier source.owl target.owl reference.rdf -o my-classifier
    """
    settings["settings"] = _changed(ontolink.ClassifierSettings(), changes, encoder=encoder, seed=seed)
    _train_on_tasks("train_classifier", **settings)


@train.command()
@click.argument("graphs", nargs=-1, required=True)
@click.option(
    "--word-pairs",
    metavar="TSV",
    help="Related words, three cells to a row: antonym, front, rear; or pertainym, renal, kidney.",
)
@click.option(
    "--text",
    "texts",
    metavar="DOCUMENTS",
    multiple=True,
    help="Documents from your field, to learn its words from. They need no annotations.",
)
@click.option(
    "--hold-out",
    is_flag=True,
    help="Leave out about a tenth of the entities, so that a matcher or linker can later be trained on unseen names.",
)
@_start_options
@_training_options
def names(
    graphs: tuple[str, ...],
    output: str,
    model: str | None,
    from_scratch: bool,
    changes: tuple[str, ...],
    encoder: str | None,
    seed: int | None,
    **settings: Any,
) -> None:
    """Teach the name model the synonyms and parents in GRAPHS.

    The name model tells what names mean to each other. Give the folder to `match` or `link` as --name-model.

    \b
    Example:
      ontolink train names my-thesaurus.ttl -o my-names
    """
    is_new = from_scratch or encoder or any(change.partition("=")[0] not in NAME_SCHEDULE for change in changes)
    if is_new and model:
        raise click.UsageError(f"--model keeps its pieces and shape; only {', '.join(NAME_SCHEDULE)} can be set")
    chosen = _changed(NameSettings() if is_new else NAME_TUNING, changes, encoder=encoder, seed=seed)
    check_inputs(*graphs, settings["word_pairs"], *settings["texts"])
    options.start_server(settings)
    ontolink.train_names(graphs, output, settings=chosen, start=None if is_new else model or "shipped", **settings)


def _train_on_tasks(
    trainer: Literal["train_matcher", "train_classifier"],
    files: tuple[str, ...],
    partial: bool,
    task_list: str | None,
    split: str | None,
    tracks: tuple[str, ...],
    alignment: str | None,
    **settings: Any,
) -> None:
    if len(files) != (0 if task_list else 3) or (task_list and alignment):
        raise click.UsageError("give SOURCE TARGET REFERENCE, or else --tasks without --alignment")
    if alignment:
        check_alignment_output(alignment, *files)
    check_inputs(*files, task_list)
    options.start_server(settings)
    from ontolink.formats.task_lists import read_tasks

    tasks = [ontolink.Task(files[0], files[1], files[2], partial)] if files else []
    for row in read_tasks(task_list) if task_list else ():
        if split in (None, row.split) and (not tracks or row.track in tracks):
            tasks.append(ontolink.Task(row.source, row.target, row.reference, row.partial, row.name, row.track))
    if not tasks:
        raise click.ClickException(f"{task_list}: no task has that split and track")
    reports = getattr(ontolink, trainer)(tasks, always_match=bool(alignment), **settings).reports
    if alignment:
        ontolink.write_alignment(reports[0].alignment, alignment)
    rows = {}
    for track in dict.fromkeys(report.track for report in reports):
        listed = [report for report in reports if report.track == track]
        rows[f"{track}, unsampled"] = reduce(add, (report.unsampled for report in listed))
        rows[f"{track}, all pairs"] = reduce(add, (report.overall for report in listed))
    print_scores(rows)
