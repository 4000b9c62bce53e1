"""Turns documents and their candidates into a problem for the linker, alike for training and for inference."""

from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from ontolink.base.arrays import Floats, Ints, ints, margins, number_distinct
from ontolink.base.matrices import cells
from ontolink.base.text import MAX_COMPARED_CHARACTERS, normalise
from ontolink.data.documents import Document
from ontolink.linking.candidates import Query
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.linking.mention_features import COMPARED_WITH_RIVALS, DocumentEvidence
from ontolink.linking.passages import Passages
from ontolink.service.feature_tables import pack_features
from ontolink.service.problem import Candidates, Edges, Entities, Mentions, Problem, Texts

_NEARBY, _SAME_NAME, _SHORT_FORM = range(3)
_NEARBY_MENTIONS = 4


def build_problem(kb: KnowledgeBase, documents: Iterable[tuple[Document, list[Query], KnownLinks]]) -> Problem:
    """Lay out the mentions in the order given, each with its candidates in theirs."""
    texts, related = Texts(), Edges()
    mentions, candidates = Mentions([], [], [], []), Candidates([], [], [], [], [], [], b"")
    values = array("f")
    feature_names: list[str] = []
    rows: list[int] = []
    for document, queries, known in documents:
        passages, first = Passages(document.text), len(mentions.contexts)
        for position, query in enumerate(queries, first):
            context, start = passages.context(query.mention)
            mentions.contexts.append(texts.add(context[:MAX_COMPARED_CHARACTERS]))
            mentions.starts.append(start)
            mentions.ends.append(start + len(query.surface))
            mentions.decided.append(query.mention.decided)
            candidates.mentions += [position] * len(query.candidates)
            candidates.mention_names += [texts.add(query.name[:MAX_COMPARED_CHARACTERS])] * len(query.candidates)
            candidates.priors += query.priors()
            rows += [candidate.row for candidate in query.candidates]
        for features, closest_name in DocumentEvidence(kb, known, passages, queries).rows():
            feature_names = feature_names or list(features)
            values.extend(features.values())
            candidates.entity_names.append(texts.add(closest_name))
        for tail, head, edge_type in _related(queries):
            related.tails.append(first + tail)
            related.heads.append(first + head)
            related.types.append(edge_type)

    columns = dict(
        zip(feature_names, np.frombuffer(values, np.float32).reshape(len(rows), len(feature_names)).T, strict=True)
    )
    if rows:
        leads = _leads(ints(candidates.mentions), np.stack([columns[name] for name in COMPARED_WITH_RIVALS]))
        columns |= {f"{name}_lead": column for name, column in zip(COMPARED_WITH_RIVALS, leads, strict=True)}
    candidates.feature_names, candidates.features = list(columns), pack_features(columns.values(), len(rows))
    distinct, entity_numbers = number_distinct(rows)
    candidates.entities = entity_numbers.tolist()
    entities = Entities(
        [texts.add(kb.profile(row).description) for row in distinct], [kb.degrees[row] for row in distinct]
    )
    tails, heads, _ = cells(kb.outgoing[ints(distinct)][:, ints(distinct)])
    links = Edges(tails.tolist(), heads.tolist(), [0] * len(tails))
    return Problem(texts.listed(), mentions, candidates, entities, related, links)


def _leads(owners: Ints, values: Floats) -> Floats:
    """Return, for each row of features, each value's lead over its best rival; 0 where there is none."""
    offset = 100  # margins() takes no negative values, and no feature is below this.
    groups = owners + (owners[-1] + 1) * np.arange(len(values))[:, None]
    leads = margins(groups.ravel(), values.ravel().astype(np.float64) + offset).reshape(values.shape)
    return np.where(np.bincount(owners)[owners] > 1, leads, 0)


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
