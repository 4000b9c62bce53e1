"""Trains the name model on the synonyms and hierarchies of any graphs."""

import logging
import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from ontolink.base.files import Location, as_text, local_path, open_input
from ontolink.base.text import FUNCTION_WORDS, is_acronym, normalise
from ontolink.data.documents import Document
from ontolink.data.graph import Entity, Graph, Scope
from ontolink.data.held_out import is_held_out
from ontolink.formats.document_files import DocumentSource, read_documents
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.service.client import Models
from ontolink.service.name_protocol import NAME_TUNING, NameSettings, TrainNamesRequest, Vocabulary
from ontolink.service.private_server import connect, model_location
from ontolink.service.training_progress import follow, output_folder, starting_point

logger = logging.getLogger(__name__)

# A few entities have dozens of synonyms that differ only in their word order.
_MAX_NAMES = 10
_MAX_PHRASES = 80_000
_MAX_PHRASE_WORDS = 4
_CLAUSE = re.compile(r"[^\W\d_]+(?:[ -][^\W\d_]+)*")


def train_names(
    graphs: Sequence[GraphSource],
    output: Location,
    *,
    word_pairs: Location | None = None,
    texts: Sequence[DocumentSource] = (),
    hold_out: bool = False,
    settings: NameSettings | None = None,
    start: Location | None = "shipped",
    overwrite: bool = False,
    server: str | Models | None = None,
) -> Path:
    """Train a name model and write its folder, for `name_model=` in `match` and `link`.

    Args:
        graphs: Their exact synonyms teach "the same", and their parents "broader".
        output: The folder to write. The same call again resumes an interrupted run.
        word_pairs: A TSV without a header: `antonym` or `pertainym` (as renal is of kidney), then two words.
        texts: Documents whose phrases widen what the vectors cover. They need no annotations.
        hold_out: Leave out the entities on which the matcher and the linker learn how far to trust the model.
        settings: By default, the gentle schedule for a `start`, or else that of the shipped model.
        start: The model folder to adapt, "shipped", or None to begin with a public sentence encoder.
        overwrite: Replace a finished model in `output`.
        server: A running server; without it, a private one runs for the length of the call.
    """
    folder, settings = output_folder(output, overwrite), settings or (NAME_TUNING if start else NameSettings())
    settings = replace(settings, encoder=model_location(settings.encoder))
    with connect(server) as models:
        request = TrainNamesRequest(
            [_vocabulary(read_graph(graph), hold_out) for graph in graphs],
            str(folder),
            opposites=_word_pairs(word_pairs, "antonym"),
            adjectives=_word_pairs(word_pairs, "pertainym"),
            phrases=_phrases((text for source in texts for text in read_documents(source)), settings.seed),
            settings=settings,
            start=starting_point(start, "names"),
            overwrite=overwrite,
        )
        follow(models.train_names(request))
    return folder


def _names(entity: Entity) -> list[str]:
    """An acronym means nothing by itself, so it would only teach the model noise."""
    texts = (name.text for name in entity.names if name.scope <= Scope.EXACT and not is_acronym(name.text))
    return [key for key in dict.fromkeys(map(normalise, texts)) if key][:_MAX_NAMES]


def _vocabulary(graph: Graph, hold_out: bool) -> Vocabulary:
    named = {entity.iri: names for entity in graph if (names := _names(entity))}
    position = {iri: place for place, iri in enumerate(named)}
    logger.info("%s: %s concepts with %s names", graph.name, len(named), sum(map(len, named.values())))
    return Vocabulary(
        graph.name,
        list(named.values()),
        [[position[parent] for parent in graph[iri].parents if parent in position] for iri in named],
        [hold_out and is_held_out(graph[iri]) for iri in named],
    )


def _word_pairs(location: Location | None, relation: str) -> tuple[tuple[str, str], ...]:
    if location is None:
        return ()
    with open_input(local_path(location)) as stream:
        rows = [[normalise(cell) for cell in line.split("\t")] for line in as_text(stream)]
    return tuple((row[1], row[2]) for row in rows if len(row) > 2 and row[0] == relation and row[1] and row[2])


def _phrases(documents: Iterable[Document], seed: int) -> tuple[str, ...]:
    """Cut running text into runs of a few words that could be names, and draw from them."""
    chance, found = random.Random(seed), set()
    for document in documents:
        for clause in _CLAUSE.findall(document.text):
            words = normalise(clause).split()
            for start in range(len(words)):
                phrase = words[start : start + chance.randint(1, _MAX_PHRASE_WORDS)]
                if phrase[0] not in FUNCTION_WORDS and phrase[-1] not in FUNCTION_WORDS:
                    found.add(" ".join(phrase))
    return tuple(chance.sample(sorted(found), min(len(found), _MAX_PHRASES)))
