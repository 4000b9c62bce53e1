"""The names of some entities, and the indexes that find them. Each index is built only when it is first needed."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, distinct, expand_ranges, ints, number_distinct
from ontolink.base.matrices import row_dots
from ontolink.linking.spelling import Speller
from ontolink.linking.word_forms import loose_key
from ontolink.search import dense
from ontolink.search.sparse import SparseIndex, TermSpace, trigram_terms
from ontolink.service.name_model import NameModel

Hits = tuple[Ints, Ints, Floats]
"""Positions among the queries, what was found for them, and how alike the two are."""

_MAX_NAMES_COMPARED = 100
_KEYS_FOR_RARITY = 40_000
_MAX_GENERA = 3


class NameIndex:
    """Names are numbered by entity, label first. A key is a normalised name, which several entities may share.

    The last name is an empty one. It stands in for the names of an entity that has none.
    """

    def __init__(
        self,
        texts: Sequence[str],
        keys: Sequence[str],
        owners: Ints,
        scopes: Ints,
        *,
        findable: Bools,
        standing: Ints,
        model: NameModel,
    ) -> None:
        """Each name has a text, key, owner and scope. Each entity is `findable` or not, and of entities with one name,
        those with a lower `standing` are found first."""
        self.model = model
        self.texts = np.array([*texts, ""], object)
        distinct_keys, self.key_numbers = number_distinct([*keys, ""])
        self.keys = np.array(distinct_keys, object)
        self.scopes = np.append(scopes, 0)
        counts = np.bincount(owners, minlength=len(standing))
        self.has_names: Bools = counts > 0
        self.starts: Ints = np.where(self.has_names, np.cumsum(counts) - counts, len(texts))
        self.counts: Ints = counts.clip(1, _MAX_NAMES_COMPARED)
        names = np.flatnonzero(findable[owners])
        self._names_by_key = names[np.lexsort((standing[owners[names]], self.key_numbers[names]))]
        self._key_counts = np.bincount(self.key_numbers[names], minlength=len(self.keys))
        self._key_starts = np.cumsum(self._key_counts) - self._key_counts
        self._owners = owners
        self._has_vector = np.zeros(len(self.keys), bool)

    def bearers(self, keys: Ints, most: int) -> tuple[Ints, Ints, Ints]:
        """List at `most` so many entities of each key: the key's position, the entity, and the scope of its name."""
        positions, places = expand_ranges(self._key_starts[keys], np.minimum(self._key_counts[keys], most))
        names = self._names_by_key[places]
        return positions, self._owners[names], self.scopes[names]

    @cached_property
    def label_keys(self) -> list[str]:
        """Each entity's normalised label."""
        return list(self.keys[self.key_numbers[self.starts]].tolist())

    @cached_property
    def _vectors(self) -> Floats:
        return np.zeros((len(self.keys), self.model.vectors([]).shape[1]), np.float32)

    def vectors(self, keys: Ints) -> Floats:
        """Return a table with one row per key, in which at least these rows are filled in."""
        vectors = self._vectors
        if len(missing := distinct(keys[~self._has_vector[keys]])):
            vectors[missing] = self.model.vectors(self.keys[missing].tolist(), normalised=True)
            self._has_vector[missing] = True
        return vectors

    @cached_property
    def centre(self) -> Floats:
        """The direction of the names as a whole, which stands for their subject."""
        sample = np.arange(0, len(self.keys), 1 + len(self.keys) // 5000)
        centre: Floats = dense.on_grid(self.vectors(sample)[sample].sum(axis=0, keepdims=True))[0]
        return centre

    def nearest_in_meaning(self, vectors: Floats, k: int) -> Hits:
        """Find the k keys whose vectors are nearest to each of these."""
        items = self.vectors(np.arange(len(self.keys)))
        # Within this size the search is exact, and so does not depend on how many terms are linked together.
        step = max(dense.MAX_EXACT_COMPARISONS // len(items), 1)
        parts = [(at, dense.nearest(vectors[at : at + step], items, k)) for at in range(0, max(len(vectors), 1), step)]
        queries, keys, cosines = map(np.concatenate, zip(*((at + q, *rest) for at, (q, *rest) in parts), strict=True))
        return queries, keys, cosines

    @cached_property
    def _trigrams(self) -> tuple[TermSpace, SparseIndex]:
        space = TermSpace(trigram_terms(self.keys.tolist()))
        return space, SparseIndex(space.members[0])

    def nearest_in_spelling(self, keys: Sequence[str], k: int) -> Hits:
        """Find the k keys that share the most runs of three characters with each of these, by TF-IDF cosine."""
        space, index = self._trigrams
        return index.nearest(space.vectors(trigram_terms(keys)), k)

    def spelling_cosines(self, texts: Sequence[str], lefts: Ints, keys: Ints) -> Floats:
        """Return the cosine of `nearest_in_spelling` for pairs of a normalised text and a key."""
        if not len(lefts):
            return np.zeros(0, np.float32)
        space, _ = self._trigrams
        return row_dots(space.vectors(trigram_terms(texts)), lefts, space.members[0], keys)

    @cached_property
    def _by_words(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, key in enumerate(self.keys.tolist()):
            found[loose_key(key)].append(number)
            if " " in key:
                found[key.replace(" ", "")].append(number)
        return dict(found)

    def with_same_words(self, keys: Sequence[str]) -> tuple[Ints, Ints]:
        """Pair each of these, by position, with the keys that differ from it only in order, endings or spaces."""
        table = self._by_words
        pairs = [
            (position, number)
            for position, key in enumerate(keys)
            for form in {loose_key(key), key.replace(" ", "")}
            for number in table.get(form, ())
        ]
        return ints(position for position, _ in pairs), ints(number for _, number in pairs)

    @cached_property
    def speller(self) -> Speller:
        """Corrects words to those of the names."""
        return Speller(self.keys.tolist())

    @cached_property
    def genera(self) -> dict[tuple[str, str], list[str]]:
        """The first words of the names, by their initial and the second word: "escherichia" for ("e", "coli")."""
        found: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for first, second, *_ in (key.split() for key in self.keys.tolist() if " " in key):
            if len(first) > 1 and first not in (genera := found[first[0], second]) and len(genera) < _MAX_GENERA:
                genera.append(first)
        return dict(found)

    @cached_property
    def rarity(self) -> dict[str, float]:
        """How telling each stem is among the names, from 0 to 1. One that is not listed counts as 1."""
        sample = self.keys[:: 1 + len(self.keys) // _KEYS_FOR_RARITY].tolist()
        counts = Counter(" ".join(map(loose_key, sample)).split())
        # In a list of a few names, a word that two of them share is not therefore common.
        most = math.log(len(sample) + 1000)
        return {stem: max(1 - math.log(count) / most, 0.05) for stem, count in counts.items()}
