"""Turns documents and their candidates into a problem for the linker, alike for training and for inference."""

from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import Floats, Ints, ints
from ontolink.base.matrices import cells
from ontolink.base.text import MAX_COMPARED_CHARACTERS, normalise, readable
from ontolink.data.documents import Document
from ontolink.linking.candidates import Query
from ontolink.linking.context_features import CONTEXT_FEATURES, DocumentEvidence
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.linking.name_features import NameEvidence
from ontolink.linking.passages import Passages
from ontolink.linking.span_features import SPAN_FEATURES, span_rows
from ontolink.linking.spotting import Spot, Spotter
from ontolink.linking.word_alignment import Columns
from ontolink.search.dense import on_grid, row_cosines
from ontolink.service.feature_tables import pack_features
from ontolink.service.problem import Candidates, Edges, Entities, Mentions, Problem, Texts

FEATURE_VERSION = 2
"""Raise it when a feature is dropped or changes its meaning."""

_COMPARED_WITH_RIVALS = (
    *("prior.log", "names.similarity", "names.retrieval", "names.shared_words", "entity.popularity", "entity.degree"),
    *("names.uncovered_words", "known.uncovered_words", "names.unexplained_words", "names.shared_weight"),
    *("names.missing_meaning", "names.extra_meaning", "names.missing_head", "names.stems_equal", "entity.children"),
    *("meaning.closeness", "meaning.best_cosine", "meaning.mean_cosine", "meaning.label", "meaning.description"),
    *("meaning.same", "meaning.broader", "meaning.near", "meaning.document", "links.from_rivals", "known.cosine"),
    *("entity.described", "known.alias_count", "known.entity_count", "known.similarity", "known.near"),
    *("known.collocations", "known.topic", "known.qualifier_near", "known.qualifier_collocations"),
    *("known.qualifier_topic", "context.description_near", "context.description_document", "context.neighbours_near"),
    *("context.neighbours_document", "context.other_mentions", "context.qualifier_in_document", "links.weighted"),
    *("links.outgoing", "links.count", "links.nearby", "links.shared", "links.same_qualifier", "links.same_entity"),
)
"""The features whose lead over the mention's other candidates is a feature too."""

_TOPIC_FEATURES = ("meaning.near", "meaning.document", "span.subject_near", "span.subject_document")
_NEARBY, _SAME_NAME, _SHORT_FORM = range(3)
_NEARBY_MENTIONS = 4
_PASSAGES_FOR_TOPIC = 30


class _Text(NamedTuple):
    """A document that is running text, and the position of its first mention in the problem."""

    passages: Passages
    queries: list[Query]
    first: int


def build_problem(
    kb: KnowledgeBase,
    known: KnownLinks,
    documents: Sequence[Document],
    queries: Sequence[list[Query]],
    spotter: Spotter | None = None,
) -> Problem:
    """Lay out the mentions in the order given, each with its candidates in theirs. There must be a candidate.

    A term has an empty context, which tells the server that there is nothing for the encoder to read.
    `spotter` is needed if it found some of the mentions.
    """
    texts, related, mentions = Texts(), Edges(), Mentions([], [], [], [])
    running: list[_Text] = []
    for document, listed in zip(documents, queries, strict=True):
        passages, first = Passages(document.text) if listed and not listed[0].is_term else None, len(mentions.contexts)
        for query in listed:
            context, start = passages.context(query.mention) if passages else ("", 0)
            mentions.contexts.append(texts.add(context[:MAX_COMPARED_CHARACTERS]))
            mentions.starts.append(start)
            mentions.ends.append(start + len(query.surface))
            mentions.decided.append(query.mention.decided)
        if passages:
            running.append(_Text(passages, listed, first))
            for tail, head, edge_type in _related(listed):
                related.tails.append(first + tail)
                related.heads.append(first + head)
                related.types.append(edge_type)

    all_queries = [query for listed in queries for query in listed]
    evidence = NameEvidence(kb, known, all_queries)
    distinct, entity_numbers = np.unique(evidence.rows, return_inverse=True)
    columns = evidence.columns | _context_columns(kb, known, spotter, running, evidence)
    columns |= {f"{name}_lead": _leads(evidence.mentions, columns[name]) for name in _COMPARED_WITH_RIVALS}

    # Only the encoder reads names and descriptions, and only where there is a context.
    mention_names = entity_names = np.zeros(len(evidence.rows), np.int64)
    descriptions = [0] * len(distinct)
    if running:
        mention_names = ints(texts.add(query.name[:MAX_COMPARED_CHARACTERS]) for query in all_queries)[
            evidence.mentions
        ]
        positions = {name: texts.add(readable(name)) for name in dict.fromkeys(evidence.closest_names)}
        entity_names = ints(map(positions.__getitem__, evidence.closest_names))
        descriptions = [texts.add(kb.description(row)) for row in distinct.tolist()]
    candidates = Candidates(
        evidence.mentions.tolist(),
        entity_numbers.tolist(),
        evidence.priors.tolist(),
        mention_names.tolist(),
        entity_names.tolist(),
        list(columns),
        pack_features(columns.values(), len(evidence.rows)),
        FEATURE_VERSION,
    )
    tails, heads, _ = cells(kb.outgoing[distinct][:, distinct])
    entities = Entities(descriptions, [kb.degrees[row] for row in distinct.tolist()])
    links = Edges(tails.tolist(), heads.tolist(), [0] * len(tails))
    return Problem(texts.listed(), mentions, candidates, entities, related, links)


def _context_columns(
    kb: KnowledgeBase,
    known: KnownLinks,
    spotter: Spotter | None,
    running: list[_Text],
    evidence: NameEvidence,
) -> Columns:
    """Return the features of running text. For a term they are all 0, and so are those of a span that was marked."""
    size, owners = len(evidence.rows), evidence.mentions
    nothing = np.zeros(size, np.float32)
    if not running:
        return dict.fromkeys((*CONTEXT_FEATURES, *SPAN_FEATURES, *_TOPIC_FEATURES), nothing)
    mention_count = max(running[-1].first + len(running[-1].queries), owners[-1] + 1)
    text_numbers, spans = np.full(mention_count, -1), np.zeros((mention_count, len(SPAN_FEATURES)), np.float32)
    values, around = array("f"), [""] * mention_count
    for number, (passages, queries, first) in enumerate(running):
        own = slice(first, first + len(queries))
        text_numbers[own], around[own] = number, [passages.around(query.mention) for query in queries]
        for row in DocumentEvidence(kb, known, passages, queries).rows():
            values.extend(row)
        if spotter and isinstance(queries[0].mention, Spot):
            spans[own] = list(span_rows(spotter, passages, queries))
    in_text = text_numbers[owners] >= 0
    table = np.zeros((len(CONTEXT_FEATURES), size), np.float32)
    table[:, in_text] = np.frombuffer(values, np.float32).reshape(-1, len(CONTEXT_FEATURES)).T

    near, topics = kb.name_model.vectors(around), _topic_vectors(kb, running)
    is_spotted, descriptions = spans[owners, 0], kb.opening_vectors.with_rows(evidence.rows)
    topic_columns = (
        row_cosines(near, owners, descriptions, evidence.rows) * in_text,
        row_cosines(topics, text_numbers[owners], descriptions, evidence.rows) * in_text,
        (near @ kb.names.centre)[owners] * is_spotted if spotter else nothing,
        (topics @ kb.names.centre)[text_numbers[owners]] * is_spotted if spotter else nothing,
    )
    names = (*CONTEXT_FEATURES, *SPAN_FEATURES, *_TOPIC_FEATURES)
    return dict(zip(names, (*table, *spans[owners].T, *topic_columns), strict=True))


def _topic_vectors(kb: KnowledgeBase, running: list[_Text]) -> Floats:
    samples = [text.passages.sample(_PASSAGES_FOR_TOPIC) for text in running]
    counts = ints(map(len, samples))
    vectors = kb.name_model.vectors([passage for sample in samples for passage in sample])
    return on_grid(np.add.reduceat(vectors, np.cumsum(counts) - counts))


def _leads(owners: Ints, values: Floats) -> Floats:
    """Return each value's lead over the best other value of its mention; 0 where there is no other."""
    if not values.any():
        return values
    values, is_first = values.astype(np.float32), np.diff(owners, prepend=-1) > 0
    starts, groups = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    best = np.maximum.reduceat(values, starts)[groups]
    is_best = values == best
    second = np.maximum.reduceat(np.where(is_best, -np.inf, values), starts)[groups]
    leads_alone = is_best & (np.bincount(groups, is_best)[groups] == 1) & np.isfinite(second)
    return np.asarray(values - np.where(leads_alone, second, best))


def _related(queries: list[Query]) -> Iterator[tuple[int, int, int]]:
    """Relate each mention to a few before it, and to the last with its name: a bounded number of edges each."""
    position_of = {id(query): position for position, query in enumerate(queries)}
    order = sorted(range(len(queries)), key=lambda position: queries[position].mention.start)
    last_with_name: dict[str, int] = {}
    for place, position in enumerate(order):
        query, key = queries[position], normalise(queries[position].name)
        edge_types = dict.fromkeys(order[max(place - _NEARBY_MENTIONS, 0) : place], _NEARBY)
        edge_types.update((position_of[id(longer)], _SHORT_FORM) for longer in query.longer)
        if key in last_with_name:
            edge_types[last_with_name[key]] = _SAME_NAME
        last_with_name[key] = position
        yield from ((earlier, position, edge_type) for earlier, edge_type in edge_types.items())
