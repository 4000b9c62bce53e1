"""Sparse vectors of two graphs' names and contents, in one space per kind of text. Stages share them."""

import re
from collections.abc import Callable
from functools import wraps
from itertools import chain
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ontolink.base.matrices import Matrix, cells, empty_rows, row_sums, scale_rows, sparse, unit_rows
from ontolink.base.text import normalise, split_iri, squeezed, words
from ontolink.base.word_table import WordTable, stem_table
from ontolink.data.graph import Entity, Graph, Kind
from ontolink.search.sparse import Terms, TermSpace, table_terms, trigram_terms, word_terms

Result = TypeVar("Result")
Sides = tuple[Matrix, Matrix]

_DEFINITION_CHARACTERS = 300
_VALUE_CHARACTERS = 200
_MAX_VALUES = 40
_SPELLED_VALUE_CHARACTERS = 30
_MAX_DEGREE_OF_A_PART = 12
_PREFIXED_ID = re.compile(r"([a-z][a-z0-9]*)[:_](.+)")


def once_per_pair(compute: Callable[[Graph, Graph], Result]) -> Callable[[Graph, Graph], Result]:
    """Remember a function's result for as long as both graphs live. The result must not refer to them."""
    results: WeakKeyDictionary[Graph, WeakKeyDictionary[Graph, Result]] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(source: Graph, target: Graph) -> Result:
        of_source = results.setdefault(source, WeakKeyDictionary())
        if target not in of_source:
            of_source[target] = compute(source, target)
        return of_source[target]

    return remembered


def _by_side(table: WordTable, source_size: int) -> list[Terms]:
    """Part a table that has the source's texts, and then the target's."""
    return [table_terms(table.texts(rows)) for rows in np.split(np.arange(len(table.counts)), [source_size])]


@once_per_pair
def spelling_vectors(source: Graph, target: Graph) -> Sides:
    """One row per name: its character trigrams."""
    left, right = TermSpace(*(trigram_terms(graph.name_table.keys) for graph in (source, target))).members
    return left, right


@once_per_pair
def name_words(source: Graph, target: Graph) -> WordTable:
    """The words of the source's names, and then of the target's."""
    return WordTable.of([*source.name_table.keys, *target.name_table.keys])


@once_per_pair
def name_stems(source: Graph, target: Graph) -> WordTable:
    """The distinct stems of each text of `name_words`."""
    return stem_table(name_words(source, target)).without_repeats()


@once_per_pair
def word_space(source: Graph, target: Graph) -> TermSpace:
    """The stems of all names; its members have one row per name."""
    return TermSpace(*_by_side(name_stems(source, target), len(source.name_table.keys)))


@once_per_pair
def all_name_words(source: Graph, target: Graph) -> Sides:
    """One row per entity: the stems of all its names."""
    left, right = (
        unit_rows(sparse(1, graph.name_table.owners, np.arange(rows.shape[0]), (len(graph), rows.shape[0])) @ rows)
        for graph, rows in zip((source, target), word_space(source, target).members, strict=True)
    )
    return left, right


@once_per_pair
def definition_vectors(source: Graph, target: Graph) -> Sides:
    """One row per entity: the stems of its first definition."""
    if not all(any(entity.definitions for entity in graph) for graph in (source, target)):
        return empty_rows(len(source)), empty_rows(len(target))
    openings = ("".join(entity.definitions[:1])[:_DEFINITION_CHARACTERS] for entity in chain(source, target))
    table = stem_table(WordTable.of([" ".join(words(text)) for text in openings]))
    left, right = TermSpace(*_by_side(table, len(source))).members
    return left, right


def identifier_key(identifier: str) -> str:
    """Give MA:0000072, MA_0000072 and an IRI that ends in either the same form."""
    if "://" not in identifier:
        return _PREFIXED_ID.sub(r"\1:\2", identifier.casefold())
    found = _PREFIXED_ID.fullmatch(split_iri(identifier)[1].casefold())
    return f"{found[1]}:{found[2]}" if found and found[2][-1].isdigit() else identifier


@once_per_pair
def cross_reference_vectors(source: Graph, target: Graph) -> tuple[Sides, Sides]:
    """One row per entity: the identifiers that it cites, and then its own."""
    graphs = (source, target)
    if not any(entity.cross_references for entity in chain(*graphs)):
        return (nothing := (empty_rows(len(source)), empty_rows(len(target)))), nothing
    cited = [word_terms([*map(identifier_key, entity.cross_references)] for entity in graph) for graph in graphs]
    space = TermSpace(*cited)
    left, right = (
        space.vectors(word_terms([identifier_key(entity.iri)] if len(other.codes) else () for entity in graph))
        for graph, other in zip(graphs, reversed(cited), strict=True)
    )
    return (space.members[0], space.members[1]), (left, right)


def _values(entity: Entity) -> list[str]:
    """Return an instance's literals. Its name is one of them, since another graph may state it as a value."""
    if entity.kind is not Kind.INSTANCE:
        return []
    texts = [entity.label, *(text for _, text in entity.values[:_MAX_VALUES])]
    return [key for text in texts if (key := normalise(text[:_VALUE_CHARACTERS]))]


@once_per_pair
def value_vectors(source: Graph, target: Graph) -> dict[str, Sides]:
    """One row per instance, in five views. There are none unless both graphs have instances with values."""
    graphs = (source, target)
    if not all(any(entity.values and entity.kind is Kind.INSTANCE for entity in graph) for graph in graphs):
        return {}
    values = [list(map(_values, graph)) for graph in graphs]
    whole = TermSpace(*(word_terms([value.replace(" ", "") for value in row] for row in side) for side in values))
    by_word = TermSpace(*(word_terms(" ".join(row).split() for row in side) for side in values))
    short = (
        [" ".join(value for value in row if len(value) <= _SPELLED_VALUE_CHARACTERS) for row in side] for side in values
    )
    spelled = TermSpace(*map(trigram_terms, short))
    views = {"whole": whole.members, "words": by_word.members, "spelling": spelled.members}
    views["label"] = TermSpace(
        *(trigram_terms([squeezed(row[0]) if row else "" for row in side]) for side in values)
    ).members
    views["with_parts"] = [_with_parts(graph, rows) for graph, rows in zip(graphs, by_word.members, strict=True)]
    return {name: (left, right) for name, (left, right) in views.items()}


def _with_parts(graph: Graph, own: Matrix) -> Matrix:
    """Add the values that hang off an instance through unnamed nodes, such as its address or its creation event."""
    tails, heads, _ = cells((graph.relations + graph.relations.T).tocsr())
    is_unnamed, is_small = (
        graph.name_table.counts == 0,
        np.bincount(tails, minlength=len(graph)) <= _MAX_DEGREE_OF_A_PART,
    )
    kept = (is_unnamed[tails] | is_unnamed[heads]) & is_small[tails] & is_small[heads]
    steps = sparse(1, tails[kept], heads[kept], (len(graph), len(graph)))
    near = steps @ own
    far = steps @ scale_rows(near, is_unnamed / np.maximum(row_sums(steps), 1))
    return unit_rows((own + 0.7 * unit_rows(near) + 0.5 * unit_rows(far)).tocsr())
