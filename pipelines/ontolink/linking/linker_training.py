"""Trains the linker on annotated documents."""

import logging
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ontolink.base.errors import InputError
from ontolink.base.files import Location
from ontolink.data.documents import Document, joined
from ontolink.formats.document_files import DocumentSource, read_documents
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.linking.candidates import CandidateFinder, Query
from ontolink.linking.documents_to_problem import build_problem
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.service.client import Models
from ontolink.service.private_server import connect, model_location
from ontolink.service.problem import Examples
from ontolink.service.protocol import TrainLinkerRequest
from ontolink.service.settings import LINKER_TUNING, LinkerSettings
from ontolink.service.training_progress import follow, output_folder, starting_point

logger = logging.getLogger(__name__)

MIN_MENTIONS = 20
_FOLDS = 5
_HIDDEN_SHARE = 0.05
_DEV_EVERY = 10
_SHORT_MENTIONS = 10
_JOINED_DOCUMENTS = 8


@dataclass(frozen=True)
class Corpus:
    """Annotated documents and their knowledge base. Without `dev`, every tenth document is held out."""

    kb: GraphSource
    documents: DocumentSource
    dev: DocumentSource | None = None


def train_linker(
    corpora: Corpus | Sequence[Corpus],
    output: Location,
    *,
    settings: LinkerSettings | None = None,
    start: Location | None = "shipped",
    sample: int | None = None,
    server: str | Models | None = None,
    overwrite: bool = False,
) -> Path:
    """Train a linker and write its model folder. The same call again resumes an interrupted run.

    `start` is a model folder, "shipped", or None for the public encoder with new heads.
    `sample` limits the mentions that are trained on, per corpus.
    """
    folder, settings = output_folder(output, overwrite), settings or (LINKER_TUNING if start else LinkerSettings())
    settings = replace(settings, encoder=model_location(settings.encoder))
    with connect(server) as models:
        training, dev = [], []
        for corpus in [corpora] if isinstance(corpora, Corpus) else corpora:
            more_training, more_dev = corpus_examples(corpus, sample, settings.seed)
            training += more_training
            dev += more_dev
        follow(
            models.train_linker(
                TrainLinkerRequest(
                    "linking",
                    training,
                    dev,
                    str(folder),
                    settings,
                    starting_point(start, "linking"),
                    overwrite=overwrite,
                )
            )
        )
    return folder


def corpus_examples(corpus: Corpus, sample: int | None, seed: int) -> tuple[list[Examples], list[Examples]]:
    """Return training and dev examples, each once with known links and once without, as users link both ways."""
    kb, chance = KnowledgeBase(read_graph(corpus.kb)), random.Random(seed)
    documents = [document for document in read_documents(corpus.documents) if document.mentions]
    if corpus.dev is None:
        dev = documents[_DEV_EVERY - 1 :: _DEV_EVERY]
        del documents[_DEV_EVERY - 1 :: _DEV_EVERY]
    else:
        dev = list(read_documents(corpus.dev))
    everything = KnownLinks(kb, documents)
    usable = everything.entity_counts.total()
    if usable < MIN_MENTIONS:
        raise InputError(
            f"only {usable} mentions have a gold id that is in {kb.graph.name}, and training needs at least "
            f"{MIN_MENTIONS}; with so few, pass the documents as known links instead"
        )
    logger.info(
        '%s: %s gold links; %s mentions whose gold it lacks teach "none"',
        kb.graph.name,
        f"{usable:,}",
        everything.unknown_ids,
    )
    chosen = _sampled(documents, sample, chance)

    # A document must not meet its own links among the known ones. Folds are runs, since neighbours are often alike.
    with_known: list[tuple[Document, list[Query], KnownLinks]] = []
    for fold in range(_FOLDS):
        start, end = (len(documents) * cut // _FOLDS for cut in (fold, fold + 1))
        if inside := [document for position, document in chosen if start <= position < end]:
            with_known += _queries(kb, KnownLinks(kb, documents[:start] + documents[end:]), inside, chance)
    alone = [document for _, document in chosen]
    without_known = list(_queries(kb, KnownLinks(kb), [*alone, *_joined_short_ones(alone)], chance))
    dev = [document for _, document in _sampled(dev, sample, chance)]
    # Large corpora count for more, but must not drown the small ones.
    weight = min(usable, sample or usable) ** 0.15
    return (
        [_examples(kb, "with known links", with_known, weight), _examples(kb, "alone", without_known, weight)],
        [
            _examples(kb, "dev with known links", list(_queries(kb, everything, dev, chance)), weight),
            _examples(kb, "dev alone", list(_queries(kb, KnownLinks(kb), dev, chance)), weight),
        ]
        if dev
        else [],
    )


def _sampled(documents: list[Document], mentions: int | None, chance: random.Random) -> list[tuple[int, Document]]:
    """Draw whole documents, with their positions, until there are enough mentions."""
    chosen, spare = [], mentions or math.inf
    for position in chance.sample(range(len(documents)), len(documents)):
        if spare > 0:
            chosen.append(position)
            spare -= len(documents[position].mentions or ())
    return [(position, documents[position]) for position in sorted(chosen)]


def _joined_short_ones(documents: list[Document]) -> Iterator[Document]:
    """If a corpus has mostly short documents, join them, or the model would tell the corpus by its length."""
    short = [document for document in documents if len(document.mentions or ()) < _SHORT_MENTIONS]
    if 2 * len(short) > len(documents):
        for start in range(0, len(short), _JOINED_DOCUMENTS):
            yield joined(short[start : start + _JOINED_DOCUMENTS])


def _queries(
    kb: KnowledgeBase, known: KnownLinks, documents: list[Document], chance: random.Random
) -> Iterator[tuple[Document, list[Query], KnownLinks]]:
    """Find candidates, and hide some gold entities from whole documents so that the model learns to say "none"."""
    for document, queries in zip(documents, CandidateFinder(kb, known).queries(documents), strict=True):
        gold = dict.fromkeys(kb.find(identifier) for query in queries for identifier in query.mention.gold_ids)
        hidden = {row for row in gold if chance.random() < _HIDDEN_SHARE}
        for query in queries:
            query.candidates = [candidate for candidate in query.candidates if candidate.row not in hidden]
        yield document, queries, known


def _examples(
    kb: KnowledgeBase, name: str, documents: list[tuple[Document, list[Query], KnownLinks]], weight: float
) -> Examples:
    labels = []
    for query in (query for _, queries, _ in documents for query in queries):
        gold = set(map(kb.find, query.mention.gold_ids))
        labels += [-1 if query.mention.gold is None else int(candidate.row in gold) for candidate in query.candidates]
    return Examples(f"{kb.graph.name}, {name}", build_problem(kb, documents), labels, weight)
