"""Turns candidate pairs into problems for the linker, alike for training and for inference."""

from collections.abc import Iterator

import numpy as np

from ontolink.base.arrays import Floats, Ints, best_per_pair, ints, ranks_within, sigmoid
from ontolink.base.matrices import cells
from ontolink.base.text import readable
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Entity, Graph
from ontolink.matching.features.likeness import certain_anchors
from ontolink.matching.features.meaning import Meanings
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.features.pair_features import FEATURE_VERSION, pair_features
from ontolink.service.feature_tables import pack_features
from ontolink.service.problem import EDGE_TYPES, Candidates, Edges, Entities, Mentions, Problem, Texts

_RIVALS = EDGE_TYPES - 1
_MAX_DEGREE = 40
_LEAD_SCALE = 4
_VALUES_READ = 6
_TEXT_CHARACTERS = 100
_PAIRS_PER_PART = 100_000


def token_budget(source: Graph, target: Graph) -> int:
    """Return about how many tokens the encoder may read for the linker: all of a small task, a share of a large one."""
    return 6000 + (len(source) + len(target)) // 40


class MatchingProblems:
    """The features of an alignment's rows. Each source entity is a mention, and the certain pairs are decided ones."""

    def __init__(
        self,
        source: Graph,
        target: Graph,
        alignment: Alignment,
        certain: Alignment,
        meanings: Meanings | None,
        *,
        with_texts: bool = True,
    ) -> None:
        self._with_texts = with_texts
        self._source, self._target = source, target
        self._sources, self._targets = source.rows(alignment.sources), target.rows(alignment.targets)
        names = NamePairs(source, self._sources, target, self._targets)
        self._certain = certain_anchors(source, target, certain)
        self.features = pair_features(names, self._sources, self._targets, alignment, self._certain, meanings)
        leads = self.features["margins.overall_worse"] + self.features["margins.overall_better"]
        self._rough = sigmoid(_LEAD_SCALE * leads)
        self._closest_names = np.full((2, len(alignment)), -1)
        self._closest_names[:, names.owners[names.closest]] = names.left[names.closest], names.right[names.closest]

    def whole(self) -> tuple[Problem, Ints]:
        """Return one problem, and the position of each of the alignment's rows among its candidates."""
        return self.part(np.arange(len(self._sources)))

    def parts(self) -> Iterator[Ints]:
        """Divide the alignment's rows by their source, so that no request is huge."""
        part_numbers = np.cumsum(np.bincount(self._sources))[self._sources] // _PAIRS_PER_PART
        return (np.flatnonzero(part_numbers == number) for number in np.unique(part_numbers))

    def part(self, rows: Ints) -> tuple[Problem, Ints]:
        """Do `whole` for some rows."""
        source, target, sources = self._source, self._target, self._sources[rows]
        votes = np.isin(self._certain[0], source.neighbours[np.unique(sources)].indices)
        # An entity with a certain partner and further candidates is two mentions, and its edges go to the decided one.
        mention_keys, mentions = np.unique(
            np.append(sources, self._certain[0][votes] + len(source)), return_inverse=True
        )
        mention_rows, is_decided = mention_keys % len(source), mention_keys >= len(source)
        entity_rows, entities = np.unique(np.append(self._targets[rows], self._certain[1][votes]), return_inverse=True)
        order = np.argsort(mentions, kind="stable")
        positions = np.argsort(order)[: len(rows)]
        priors = np.ones(len(order))
        # The linker uses priors only to shortlist, and to choose each entity's closest rivals.
        priors[: len(rows)] = self._rough[rows]

        texts = Texts()
        names = np.full((2, len(order)), texts.add(""))
        contexts, descriptions = [0] * len(mention_rows), [0] * len(entity_rows)
        if self._with_texts:
            for column, graph, name_rows in zip(names, (source, target), self._closest_names[:, rows], strict=True):
                distinct, inverse = np.unique(name_rows[name_rows >= 0], return_inverse=True)
                column[positions[name_rows >= 0]] = ints(map(texts.add, graph.name_table.readable(distinct)))[inverse]
            contexts = [texts.add(entity_text(source.entities[row])) for row in mention_rows.tolist()]
            descriptions = [texts.add(entity_text(target.entities[row])) for row in entity_rows.tolist()]
        candidates = Candidates(
            mentions[order].tolist(),
            entities[order].tolist(),
            priors[order].round(4).tolist(),
            names[0].tolist(),
            names[1].tolist(),
            list(self.features),
            pack_features([column[rows] for column in self.features.values()], len(order), positions),
            FEATURE_VERSION,
        )
        return Problem(
            texts=texts.listed(),
            mentions=Mentions(contexts, [0] * len(contexts), [_TEXT_CHARACTERS] * len(contexts), is_decided.tolist()),
            candidates=candidates,
            entities=Entities(descriptions, np.diff(target.neighbours.indptr)[entity_rows].tolist()),
            related=_with_rivals(_edges(source, mention_rows), mentions, entities, priors),
            links=_edges(target, entity_rows),
            token_budget=token_budget(source, target) * len(rows) // max(len(self._sources), 1),
        ), positions


def entity_text(entity: Entity) -> str:
    """Return what the encoder reads of an entity: its label, or its values if it has no name."""
    if not entity.names:
        return ", ".join(text[:_TEXT_CHARACTERS] for _, text in entity.values[:_VALUES_READ])[:_TEXT_CHARACTERS]
    return readable(entity.label)[:_TEXT_CHARACTERS]


def _edges(graph: Graph, rows: Ints) -> Edges:
    """Return the edges among some entities, without those of hubs: they cost much and say little."""
    numbers = np.full(len(graph), -1)
    np.maximum.at(numbers, rows, np.arange(len(rows)))
    numbers[np.diff(graph.neighbours.indptr) > _MAX_DEGREE] = -1
    edges, members = Edges(), np.flatnonzero(numbers >= 0)
    # Only instances have types, and only properties have domains, so the two can share a number.
    typed = (graph.hierarchy, 0), (graph.typing, 1), (graph.domains, 1), (graph.ranges, 2), (graph.relations, 3)
    for matrix, edge_type in typed:
        places, others, _ = cells(matrix[members])
        kept = numbers[others] >= 0
        _add(edges, numbers[members[places[kept]]], numbers[others[kept]], edge_type)
    return edges


def _with_rivals(edges: Edges, mentions: Ints, entities: Ints, priors: Floats) -> Edges:
    """Relate each entity's best mention to the next two, so that they can settle which of them gets it."""
    ranks = ranks_within(entities, priors)
    best = np.zeros(len(entities), np.int64)
    best[entities[ranks == 0]] = mentions[ranks == 0]
    is_next = np.isin(ranks, (1, 2))
    ends = np.sort([best[entities[is_next]], mentions[is_next]], axis=0)
    tails, heads, _ = best_per_pair(ends[0], ends[1], priors[is_next])
    _add(edges, tails, heads, _RIVALS)
    return edges


def _add(edges: Edges, tails: Ints, heads: Ints, edge_type: int) -> None:
    edges.tails += tails.tolist()
    edges.heads += heads.tolist()
    edges.types += [edge_type] * len(tails)
