"""Links a stream of documents to one knowledge base."""

import logging
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import UNSET
from msgspec.structs import replace

from ontolink.base.errors import InputError
from ontolink.data.documents import Document, Mention, RankedEntity
from ontolink.data.selection import Selection
from ontolink.formats.document_files import DocumentSource, read_documents
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.linking.candidates import CandidateFinder, Query
from ontolink.linking.documents_to_problem import build_problem
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.linking.spotting import Spotter
from ontolink.service.client import Models
from ontolink.service.protocol import ScoreRequest, Verdicts

logger = logging.getLogger(__name__)

# A user can drop a link for its low confidence, but cannot get back one that was withheld.
_MIN_NONE_PROBABILITY = 0.8
_BATCH_MENTIONS = 500
_CHARACTERS_PER_MENTION = 100
_BATCH_CHARACTERS = 1_000_000


class TextLinker:
    """Holds a knowledge base's indexes, so that any number of calls can share them."""

    def __init__(
        self,
        kb: GraphSource,
        server: Models,
        *,
        known: DocumentSource | None = None,
        only: Selection | None = None,
        model: str | None = None,
    ) -> None:
        whole, only = read_graph(kb), only or Selection()
        (graph,) = only.narrow(whole)
        if not (wanted := only.has_wanted_kind(graph)).any():
            raise InputError(f"{graph.name}: it has no entity of the kind asked for, only {graph.describe()}")
        self.kb = KnowledgeBase(graph if wanted.all() else graph.only(wanted))
        self._known = KnownLinks(self.kb, () if known is None else read_documents(known))
        if known is not None and not self._known.entity_counts:
            raise InputError(f"no mention of the known documents has a gold id that is in {self.kb.graph.name}")
        if self._known.unknown_ids:
            logger.info("Skipped %s known mentions whose gold is not in the knowledge base", self._known.unknown_ids)
        self._finder = CandidateFinder(self.kb, self._known, whole)
        self._server = server
        self._model = model

    @cached_property
    def _spotter(self) -> Spotter:
        return Spotter(self.kb, self._known)

    def link(self, documents: DocumentSource, *, runners_up: int = 0) -> Iterator[Document]:
        """Yield copies of the documents, in order, with `entity` and `confidence` on every mention.

        With `runners_up`, each mention also gets a `ranking` of its best candidates, with each part's score.
        """
        for given in in_batches(read_documents(documents)):
            batch = [
                document if document.mentions else replace(document, mentions=self._spotter.mentions(document.text))
                for document in given
            ]
            queries = self._finder.queries(batch)
            problem = build_problem(self.kb, ((*pair, self._known) for pair in zip(batch, queries, strict=True)))
            verdicts = Verdicts([], {}, 0, 0)
            if problem.candidates.mentions:
                verdicts = self._server.score(ScoreRequest(problem, "linking", self._model, explain=runners_up > 0))
            first = 0
            for document, listed in zip(batch, queries, strict=True):
                mentions = []
                for query in listed:
                    mentions.append(self._decide(query, verdicts, first, runners_up))
                    first += len(query.candidates)
                yield replace(document, mentions=mentions)

    def _decide(self, query: Query, verdicts: Verdicts, first: int, runners_up: int) -> Mention:
        entities = self.kb.graph.entities
        places = sorted(range(first, first + len(query.candidates)), key=lambda place: -verdicts.confidences[place])
        ranking = [
            RankedEntity(
                (entity := entities[query.candidates[place - first].row]).iri,
                entity.label,
                verdicts.confidences[place],
                {name: score for name, scores in verdicts.parts.items() if (score := scores[place]) is not None},
            )
            for place in places[: 1 + runners_up]
        ]
        mention = replace(query.mention, ranking=ranking if runners_up else UNSET)
        none = round(max(1 - sum(verdicts.confidences[place] for place in places), 0.0), 5)
        if none > _MIN_NONE_PROBABILITY:
            return replace(mention, entity=None, entity_label=UNSET, confidence=float(none))
        return replace(mention, entity=ranking[0].id, entity_label=ranking[0].label, confidence=ranking[0].confidence)


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Group documents into requests of about one size."""
    batch: list[Document] = []
    mentions = characters = 0
    for document in documents:
        batch.append(document)
        mentions += len(document.mentions or ()) or 1 + len(document.text) // _CHARACTERS_PER_MENTION
        characters += len(document.text)
        if mentions >= _BATCH_MENTIONS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, mentions, characters = [], 0, 0
    if batch:
        yield batch
