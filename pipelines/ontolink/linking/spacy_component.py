"""The spaCy component "ontolink". spaCy finds it by an entry point, so `nlp.add_pipe("ontolink")` needs no import."""

import os
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

import ontolink

FOUND_LABEL = "ENTITY"
"""The label of the spans that the component finds itself."""


@Language.factory(
    "ontolink",
    default_config={
        **dict.fromkeys(("find_names", "threshold", "known", "model", "name_model", "server")),
        "branches": [],
        "labels_discard": [],
    },
    assigns=["doc.ents", "token.ent_kb_id"],
)
def make_component(
    nlp: Language,
    name: str,
    kb: str,
    find_names: bool | None,
    labels_discard: list[str],
    threshold: float | None,
    branches: list[str],
    known: str | None,
    model: str | None,
    name_model: str | None,
    server: str | None,
) -> "SpacyLinker":
    """Make the component from its config, which docs/integrations.md explains."""
    options = {"known": known, "model": model, "name_model": name_model}
    return SpacyLinker(kb, server, find_names, frozenset(labels_discard), threshold, tuple(branches), options)


class SpacyLinker:
    """Links `doc.ents`, or finds the knowledge base's names itself where nothing has set them."""

    def __init__(
        self,
        kb: str,
        server: str | None,
        find_names: bool | None,
        labels_discard: frozenset[str],
        threshold: float | None,
        branches: tuple[str, ...],
        options: dict[str, Any],
    ) -> None:
        self._kb, self._server, self._threshold = kb, server, threshold
        self._find_names, self._labels_discard = find_names, labels_discard
        self._options = {**options, "only": ontolink.Selection(branches=branches)}
        self._linkers: dict[int, ontolink.TextLinker] = {}
        """One for each process, since `nlp.pipe` may fork, and two processes cannot share a connection."""

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_linkers": {}}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Link documents a batch at a time."""
        for batch in minibatch(docs, batch_size):
            given = [self._given_spans(doc) for doc in batch]
            documents = [
                ontolink.Document(doc.text, mentions=None if spans is None else list(map(_as_mention, spans)))
                for doc, spans in zip(batch, given, strict=True)
            ]
            for doc, spans, linked in zip(batch, given, self._link(documents), strict=True):
                _annotate(doc, spans, linked.mentions or [])
                yield doc

    def _given_spans(self, doc: Doc) -> list[Span] | None:
        """Return the spans to link, or None if names are to be looked for."""
        find_names = not doc.has_annotation("ENT_IOB") if self._find_names is None else self._find_names
        return None if find_names else [span for span in doc.ents if span.label_ not in self._labels_discard]

    def _link(self, documents: list["ontolink.Document"]) -> Iterator["ontolink.Document"]:
        # spaCy imports this module whenever it loads any pipeline, so the rest of ontolink waits until it is used.
        from ontolink.linking.api import is_held_name
        from ontolink.service.private_server import model_location

        if self._server and is_held_name(self._kb):
            return ontolink.link(documents, self._kb, threshold=self._threshold, server=self._server, **self._options)
        if os.getpid() not in self._linkers:
            client = ontolink.Client(self._server) if self._server else ontolink.PrivateServer()
            weakref.finalize(self, _close_if_own, client, os.getpid())
            models = {key: model_location(self._options[key]) for key in ("model", "name_model")}
            self._linkers[os.getpid()] = ontolink.TextLinker(self._kb, client, **self._options | models)
        return self._linkers[os.getpid()].link(documents, threshold=self._threshold)


def _close_if_own(client: "ontolink.Client", owner: int) -> None:
    if os.getpid() == owner:
        client.close()


def _as_mention(span: Span) -> "ontolink.Mention":
    return ontolink.Mention(span.start_char, span.end_char)


def _annotate(doc: Doc, spans: list[Span] | None, mentions: list["ontolink.Mention"]) -> None:
    """Put the answers on the given spans, or else make a span of each name that was found and linked."""
    if spans is not None:
        answers = dict(zip(spans, mentions, strict=True))
    else:
        answers = {
            span: mention
            for mention in mentions
            if mention.entity
            and (span := doc.char_span(mention.start, mention.end, FOUND_LABEL, alignment_mode="expand"))
        }
        # Two names in one token would overlap, which spaCy does not allow. The entities that it has already stay.
        free = [span for span in answers if not any(token.ent_type for token in span)]
        answers = {span: answers[span] for span in filter_spans(free)}
        doc.set_ents(list(answers), default="unmodified")
    for span, mention in answers.items():
        kb_id = mention.entity if isinstance(mention.entity, str) else ""
        for token in span:
            token.ent_kb_id_ = kb_id
        doc.user_data[_answer_key(span)] = (mention.entity_label or None, mention.confidence)


def _answer_key(span: Span) -> str:
    return f"ontolink {span.start_char} {span.end_char}"


def _answer_part(span: Span, position: int) -> object:
    return span.doc.user_data.get(_answer_key(span), (None, None))[position]


Span.set_extension("ontolink_label", getter=lambda span: _answer_part(span, 0), force=True)
Span.set_extension("ontolink_confidence", getter=lambda span: _answer_part(span, 1), force=True)
