"""Links documents, or terms on their own, to one knowledge base."""

import logging
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import UNSET
from msgspec.structs import replace

from ontolink.base.errors import InputError
from ontolink.base.machine import in_turns
from ontolink.data.documents import Document, Mention, in_batches
from ontolink.data.selection import Selection
from ontolink.data.terms import TermLink
from ontolink.formats.document_files import DocumentSource, read_documents
from ontolink.formats.graphs.read import GraphSource
from ontolink.formats.term_tables import KnownSource, read_known
from ontolink.linking.candidates import CandidateFinder, Query
from ontolink.linking.decisions import (
    DEFAULT_SPOTTING_THRESHOLD,
    DEFAULT_THRESHOLD,
    answered,
    backed_by_known,
    scored_options,
    settled_options,
)
from ontolink.linking.documents_to_problem import build_problem
from ontolink.linking.index_cache import NO_CACHE
from ontolink.linking.kept_graph import KeptGraph, read_knowledge_base
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.linking.spotting import Spotter, without_overlaps
from ontolink.linking.terms import link_each_term
from ontolink.service.client import Models
from ontolink.service.name_model import NameModel
from ontolink.service.protocol import ScoreRequest, Verdicts

logger = logging.getLogger(__name__)


class TextLinker:
    """Holds a knowledge base's indexes, so that any number of calls can share them."""

    def __init__(
        self,
        kb: GraphSource,
        server: Models,
        *,
        known: KnownSource | None = None,
        only: Selection | None = None,
        model: str | None = None,
        name_model: str | None = None,
    ) -> None:
        """`ontolink.link` explains the arguments."""
        self._whole, only = read_knowledge_base(kb), only or Selection()
        (graph,) = only.narrow(self._whole)
        if not (wanted := only.has_wanted_kind(graph)).any():
            raise InputError(f"{graph.name}: it has no entity of the kind asked for, only {graph.describe()}")
        cache = self._whole.indexes.within(only) if isinstance(self._whole, KeptGraph) else NO_CACHE
        self.kb = KnowledgeBase(graph if wanted.all() else graph.only(wanted), NameModel(server, name_model), cache)
        self._known = KnownLinks(self.kb, () if known is None else read_known(known))
        if known is not None and not self._known.entity_counts and len(self.kb.graph) == len(self._whole):
            raise InputError(f"no mention of the known documents has a gold id that is in {self.kb.graph.name}")
        if self._known.unknown_ids:
            logger.info("Skipped %s known mentions whose gold is not in the knowledge base", self._known.unknown_ids)
        self._finder = CandidateFinder(self.kb, self._known, self._is_outside_selection)
        self._server = server
        self._model = model

    @cached_property
    def _spotter(self) -> Spotter:
        return Spotter(self.kb, self._known)

    @cached_property
    def _whole_kb(self) -> KnowledgeBase:
        return self.kb if self.kb.graph is self._whole else KnowledgeBase(self._whole, self.kb.name_model)

    def _is_outside_selection(self, identifier: str) -> bool:
        return self._whole_kb.find(identifier) is not None

    def link(
        self, documents: DocumentSource, *, threshold: float | None = None, runners_up: int = 0
    ) -> Iterator[Document]:
        """Yield copies of the documents, in order, with an answer on every mention. See `ontolink.link`."""
        check_link_options(threshold, runners_up)
        batches = in_batches(read_documents(documents))
        for linked in in_turns(lambda batch: list(self._link_batch(batch, threshold, runners_up)), batches):
            yield from linked

    def link_terms(
        self, terms: Iterable[object], *, split: str = "", threshold: float | None = None, runners_up: int = 0
    ) -> list[TermLink]:
        """Link each term on its own. See `ontolink.link_terms`."""
        return link_each_term(
            terms, split, self.kb.graph, lambda given: self.link(given, threshold=threshold, runners_up=runners_up)
        )

    def _link_batch(self, given: list[Document], threshold: float | None, runners_up: int) -> Iterator[Document]:
        kb, known = self.kb, self._known
        spotted = {position for position, document in enumerate(given) if document.mentions is None}
        settled = {
            position: options
            for position, document in enumerate(given)
            if document.is_term and _is_open(document) and (options := settled_options(kb, known, document.text))
        }
        batch = [
            replace(document, mentions=self._spotter.spots(document.text) if position in spotted else [])
            if position in spotted or position in settled
            else document
            for position, document in enumerate(given)
        ]
        queries, verdicts = self._finder.queries(batch), Verdicts([], {}, 0, 0)
        if any(query.candidates for listed in queries for query in listed):
            problem = build_problem(kb, known, batch, queries, self._spotter if spotted else None)
            verdicts = self._server.score(ScoreRequest(problem, "linking", self._model, explain=runners_up > 0))
        first = 0
        for position, (document, listed) in enumerate(zip(given, queries, strict=True)):
            default = DEFAULT_SPOTTING_THRESHOLD if position in spotted else DEFAULT_THRESHOLD
            least = default if threshold is None else threshold
            mentions = []
            if position in settled and document.mentions:
                mentions.append(answered(kb, document.mentions[0], settled[position], verdicts, least, runners_up))
            for query in listed:
                options = scored_options(kb, known, query, verdicts, first)
                if position in spotted:
                    options = backed_by_known(known, self._spotter.seen, query, options)
                mention = answered(kb, query.mention, options, verdicts, least, runners_up)
                mentions.append(self._as_decided(query, mention) if query.mention.decided else mention)
                first += len(query.candidates)
            yield replace(document, mentions=without_overlaps(mentions) if position in spotted else mentions)

    def _as_decided(self, query: Query, linked: Mention) -> Mention:
        """Keep the entity that the input decided on, even if the selection leaves it out."""
        given = query.mention
        linked = replace(linked, confidence=1.0, relation=given.relation)
        if isinstance(given.entity, str | int) and (row := self._whole_kb.find(str(given.entity))) is not None:
            entity = self._whole.entities[row]
            return replace(linked, entity=entity.iri, entity_label=entity.label)
        return replace(linked, entity=None, entity_label=UNSET)


def _is_open(document: Document) -> bool:
    return all(mention.candidates is None and not mention.decided for mention in document.mentions or ())


def check_link_options(threshold: float | None, runners_up: int) -> None:
    """Refuse values that the command line would not accept."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"the threshold is a probability, from 0 to 1, not {threshold}")
    if runners_up < 0:
        raise InputError(f"there cannot be {runners_up} runners-up")
