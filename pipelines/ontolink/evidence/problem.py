"""Turns candidate pairs into a problem for the linker, alike for training and for inference."""

import numpy as np

from ontolink.alignment import Alignment
from ontolink.arrays import Ints, cells
from ontolink.evidence.features import pair_features
from ontolink.evidence.likeness import certain_anchors
from ontolink.evidence.name_pairs import NamePairs
from ontolink.graph import Entity, Graph
from ontolink.problem import Candidates, Edges, Entities, Mentions, Problem, Texts, pack_features
from ontolink.text import readable

_MAX_DEGREE = 40
_VALUES_READ = 6
_TEXT_CHARACTERS = 100


def token_budget(source: Graph, target: Graph) -> int:
    """Return about how many tokens the encoder may read for the linker: all of a small task, a share of a large one."""
    return 10_000 + (len(source) + len(target)) // 4


def matching_problem(source: Graph, target: Graph, alignment: Alignment) -> tuple[Problem, Ints]:
    """Return the problem, and the position of each of the alignment's rows among its candidates.

    Each source entity with candidates is a mention. The certain pairs are mentions that are already decided.
    """
    sources, targets = source.rows(alignment.sources), target.rows(alignment.targets)
    names = NamePairs(source, sources, target, targets)
    features = pair_features(names, sources, targets, alignment)
    certain_sources, certain_targets = certain_anchors(source, target, alignment)
    # An entity with a certain partner and further candidates is two mentions, and its edges go to the decided one.
    mention_keys, mentions = np.unique(np.append(sources, certain_sources + len(source)), return_inverse=True)
    mention_rows, is_decided = mention_keys % len(source), mention_keys >= len(source)
    entity_rows, entities = np.unique(np.append(targets, certain_targets), return_inverse=True)
    order = np.argsort(mentions, kind="stable")
    positions = np.argsort(order)[: len(sources)]

    texts = Texts()
    name_columns = np.full((2, len(order)), texts.add(""))
    pair_texts = [(texts.add(left), texts.add(right)) for left, right in names.texts()]
    name_columns[:, positions[names.owners[names.closest]]] = np.reshape(pair_texts, (-1, 2)).T
    priors = np.ones(len(order))
    priors[positions] = (features["overall.score"] / 2).clip(0, 1).round(4)
    mention_entities = [source.entities[row] for row in mention_rows.tolist()]
    return Problem(
        mentions=Mentions(
            [texts.add(entity_text(entity)) for entity in mention_entities],
            [0] * len(mention_rows),
            [len(readable(entity.label)) or _TEXT_CHARACTERS for entity in mention_entities],
            is_decided.tolist(),
        ),
        candidates=Candidates(
            mentions[order].tolist(),
            entities[order].tolist(),
            priors.tolist(),
            name_columns[0].tolist(),
            name_columns[1].tolist(),
            list(features),
            pack_features(features, len(order), positions),
        ),
        entities=Entities(
            [texts.add(entity_text(target.entities[row])) for row in entity_rows.tolist()],
            np.diff(target.neighbours.indptr)[entity_rows].tolist(),
        ),
        related=_edges(source, mention_rows),
        links=_edges(target, entity_rows),
        texts=texts.listed(),
        token_budget=token_budget(source, target),
    ), positions


def entity_text(entity: Entity) -> str:
    """Return what the encoder reads of an entity: its label and definition, or its values if it has no name."""
    if not entity.names:
        return ", ".join(text[:_TEXT_CHARACTERS] for _, text in entity.values[:_VALUES_READ])[:_TEXT_CHARACTERS]
    return ": ".join([readable(entity.label), *(text[:_TEXT_CHARACTERS] for text in entity.definitions[:1])])[
        :_TEXT_CHARACTERS
    ]


def _edges(graph: Graph, rows: Ints) -> Edges:
    """Return the edges among some entities, without those of hubs: they cost much and say little."""
    numbers = np.full(len(graph), -1)
    np.maximum.at(numbers, rows, np.arange(len(rows)))
    numbers[np.diff(graph.neighbours.indptr) > _MAX_DEGREE] = -1
    edges = Edges()
    for edge_type, matrix in enumerate((graph.hierarchy, graph.typing, graph.domains, graph.ranges, graph.relations)):
        tails, heads = (numbers[ends] for ends in cells(matrix)[:2])
        kept = (tails >= 0) & (heads >= 0)
        edges.tails += tails[kept].tolist()
        edges.heads += heads[kept].tolist()
        edges.types += [edge_type] * int(kept.sum())
    return edges
