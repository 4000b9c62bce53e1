"""What the names of a source, and of its ancestors, say about a broader target."""

from functools import cached_property

import numpy as np

from ontolink.base.arrays import Floats, Ints, best_per_pair, expand_ranges, group_max
from ontolink.base.matrices import Matrix, binary, cells, row_dots, sparse, with_values
from ontolink.base.text import content_stems
from ontolink.data.graph import Graph, Scope
from ontolink.matching.features.term_vectors import word_space
from ontolink.search import dense
from ontolink.search.sparse import SparseIndex, word_terms
from ontolink.service.name_model import NameModel, NameRelations

_DEFINITION_CHARACTERS = 300
_NAMES_PER_ENTITY = 4


class NameEvidence:
    """Compares entities of two graphs by their labels and first exact synonyms."""

    def __init__(self, source: Graph, target: Graph, model: NameModel) -> None:
        self._graphs, self._model = (source, target), model
        self._names = _first_names(source), _first_names(target)
        self._keys = [
            np.array(graph.name_table.keys, object)[names.indices]
            for graph, names in zip(self._graphs, self._names, strict=True)
        ]

    @cached_property
    def _vectors(self) -> list[Floats]:
        return [self._model.vectors(keys.tolist(), normalised=True) for keys in self._keys]

    def nearest_by_meaning(self, sources: Ints, k: int) -> Matrix:
        """Return the cosines of the sources with their nearest targets, in a matrix of all entities."""
        queries = _positions(self._names[0], sources)[1]
        rows, columns, cosines = dense.nearest(self._vectors[0][queries], self._vectors[1], k)
        return self._by_entity(cells(self._names[0])[1][queries[rows]], cells(self._names[1])[1][columns], cosines)

    def nearest_by_words(self, sources: Ints, k: int) -> Matrix:
        """Do the same by shared words, among which the rare ones count most."""
        queries = cells(self._names[0][sources])[1]
        left, right = word_space(*self._graphs).members
        rows, columns, cosines = SparseIndex(right).nearest(left[queries], k)
        return self._by_entity(queries[rows], columns, cosines)

    def _by_entity(self, source_names: Ints, target_names: Ints, cosines: Floats) -> Matrix:
        source, target = self._graphs
        owners = source.name_table.owners[source_names], target.name_table.owners[target_names]
        rows, columns, best = best_per_pair(*owners, cosines.clip(0))
        return sparse(best, rows, columns, (len(source), len(target)))

    def _name_pairs(self, sources: Ints, targets: Ints) -> tuple[Ints, Ints, Ints]:
        """Combine the names of each pair: the pair's place, and the positions of its two names."""
        pairs, lefts = _positions(self._names[0], sources)
        places, rights = _positions(self._names[1], targets[pairs])
        return pairs[places], lefts[places], rights

    def cosines(self, sources: Ints, targets: Ints) -> Floats:
        """Return the cosine of each pair's nearest two names."""
        pairs, lefts, rights = self._name_pairs(sources, targets)
        cosines = dense.row_cosines(self._vectors[0], lefts, self._vectors[1], rights)
        return group_max(pairs, cosines.clip(0), len(sources))

    def likeliest_same(self, sources: Ints, targets: Ints) -> Floats:
        """Return the highest probability that a name of the source and one of the target mean the same."""
        pairs, lefts, rights = self._name_pairs(sources, targets)
        same = self._model.relations(
            self._keys[0][lefts].tolist(), self._keys[1][rights].tolist(), normalised=True
        ).same
        return group_max(pairs, same, len(sources))

    def label_relations(self, sources: Ints, targets: Ints) -> NameRelations:
        """Return what the name model makes of each pair's labels."""
        source, target = self._graphs
        return self._model.relations(
            [source.entities[row].label for row in sources.tolist()],
            [target.entities[row].label for row in targets.tolist()],
        )

    def shared_words(self, sources: Ints, targets: Ints, ancestors: Matrix) -> dict[str, Floats]:
        """A broader name is often part of the narrower one, or of its definition or its ancestors' names."""
        source = self._graphs[0]
        left, right = word_space(*self._graphs).members
        own = binary(self._names[0] @ left)
        texts = (content_stems("".join(entity.definitions[:1])[:_DEFINITION_CHARACTERS]) for entity in source)
        defined = binary(own + word_space(*self._graphs).vectors(word_terms(texts)))
        around = binary(defined + ancestors @ own)
        # The squares of a name's weights add up to 1, so they are each word's share of the name.
        shares = [with_values(names, names.data**2) for names in (left, right)]
        pairs, names, _ = cells(self._names[1][targets])
        covered = {
            name: group_max(pairs, row_dots(words, sources[pairs], shares[1], names), len(sources))
            for name, words in (("words_in_names", own), ("words_in_definition", defined), ("words_around", around))
        }
        pairs, names, _ = cells(self._names[0][sources])
        kept = row_dots(shares[0], names, binary(self._names[1] @ right), targets[pairs])
        return covered | {"words_kept": group_max(pairs, kept, len(sources))}


def _positions(names: Matrix, entities: Ints) -> tuple[Ints, Ints]:
    """List where the entities' names stand among all first names, each beside the place of its entity."""
    bounds = names.indptr.astype(np.int64)
    return expand_ranges(bounds[entities], np.diff(bounds)[entities])


def _first_names(graph: Graph) -> Matrix:
    """Mark, for each entity, the rows of its first names in the name table."""
    table = graph.name_table
    rows = np.arange(len(table.owners))
    rows = rows[(rows < table.starts[table.owners] + _NAMES_PER_ENTITY) & (table.ranks <= Scope.EXACT)]
    return sparse(1, table.owners[rows], rows, (len(graph), len(table.owners)))
