"""The names of some entities, and the indexes that find them. Each index is built only when it is first needed."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, expand_ranges, ints, number_distinct, pair_keys
from ontolink.base.matrices import Matrix, row_dots
from ontolink.data.graph import Scope
from ontolink.linking.index_cache import NO_CACHE, IndexCache, restored
from ontolink.linking.spelling import Speller
from ontolink.linking.vector_table import VectorTable
from ontolink.linking.word_forms import loose_key
from ontolink.search import dense
from ontolink.search.sparse import SparseIndex, TermSpace, trigram_terms
from ontolink.service.name_model import NameModel

Hits = tuple[Ints, Ints, Floats]
"""Positions among the queries, what was found for them, and how alike the two are."""

_MAX_NAMES_COMPARED = 100
_KEYS_FOR_RARITY = 40_000
_MAX_GENERA = 3


class ListedNames(NamedTuple):
    """Names by column, in the order of their entities, labels first.

    A key is a normalised name, which several entities may share. The last name is an empty one without an owner. It
    stands in for the names of an entity that has none.
    """

    texts: np.ndarray
    distinct_keys: np.ndarray
    key_numbers: Ints
    owners: Ints
    scopes: Ints

    @classmethod
    def of(cls, texts: Sequence[str], keys: Sequence[str], owners: Ints, scopes: Ints) -> "ListedNames":
        """Number the keys, and add the empty name."""
        distinct_keys, numbers = number_distinct([*keys, ""])
        return cls(
            np.array([*texts, ""], object), np.array(distinct_keys, object), numbers, owners, np.append(scopes, 0)
        )


class NameIndex:
    """Finds names by their words, their spelling and their meaning."""

    def __init__(
        self, listed: ListedNames, findable: Bools, standing: Ints, model: NameModel, cache: IndexCache = NO_CACHE
    ) -> None:
        """Each entity is `findable` or not. Of entities with one name, those with a lower `standing` come first."""
        self.model, self._cache = model, cache
        self.texts, self.keys, self.key_numbers, owners, self.scopes = listed
        counts = np.bincount(owners, minlength=len(standing))
        self.has_names: Bools = counts > 0
        self.starts: Ints = np.where(self.has_names, np.cumsum(counts) - counts, len(owners))
        self.counts: Ints = counts.clip(1, _MAX_NAMES_COMPARED)
        names = np.flatnonzero(findable[owners])
        self._names_by_key = names[np.argsort(pair_keys(self.key_numbers[names], standing[owners[names]]))]
        self._key_counts = np.bincount(self.key_numbers[names], minlength=len(self.keys))
        self._key_starts = np.cumsum(self._key_counts) - self._key_counts
        self._owners = owners
        self._vectors = VectorTable(model, len(self.keys), self.keys.__getitem__, normalised=True)

    def bearers(self, keys: Ints, most: int) -> tuple[Ints, Ints, Ints]:
        """List at `most` so many entities of each key: the key's position, the entity, and the scope of its name."""
        positions, places = expand_ranges(self._key_starts[keys], np.minimum(self._key_counts[keys], most))
        names = self._names_by_key[places]
        return positions, self._owners[names], self.scopes[names]

    def is_exact_name(self, key: str, row: int) -> bool:
        """Tell whether a key is an entity's label or one of its exact synonyms, apart from word order and endings."""
        own = slice(self.starts[row], self.starts[row] + self.counts[row])
        return loose_key(key) in map(loose_key, self.keys[self.key_numbers[own][self.scopes[own] <= Scope.EXACT]])

    def has_name(self, key: str, row: int) -> bool:
        """Tell whether a key is one of an entity's names."""
        return key in self.keys[self.key_numbers[self.starts[row] : self.starts[row] + self.counts[row]]].tolist()

    @cached_property
    def label_keys(self) -> list[str]:
        """Each entity's normalised label."""
        return list(self.keys[self.key_numbers[self.starts]].tolist())

    def vectors(self, keys: Ints) -> Floats:
        """Return a table with one row per key, in which at least these rows are filled in."""
        return self._vectors.with_rows(keys)

    @cached_property
    def centre(self) -> Floats:
        """The direction of the names as a whole, which stands for their subject."""
        sample = np.arange(0, len(self.keys), 1 + len(self.keys) // 5000)
        centre: Floats = dense.on_grid(self.vectors(sample)[sample].sum(0, np.float32, keepdims=True))[0]
        return centre

    def _all_vectors(self) -> Floats:
        if self._cache.key and not self._vectors.is_whole:
            cache = self._cache.within(self.model.identity())
            if (kept := cache.load("vectors")) is None:
                cache.save("vectors", self.vectors(np.arange(len(self.keys))).astype(np.float16))
            else:
                self._vectors.restore(kept)
        return self.vectors(np.arange(len(self.keys)))

    def nearest_in_meaning(self, vectors: Floats, k: int) -> Hits:
        """Find the k keys whose vectors are nearest to each of these."""
        items = self._all_vectors()
        # Within this size the search is exact, and so does not depend on how many terms are linked together.
        step = max(dense.MAX_EXACT_COMPARISONS // len(items), 1)
        parts = [(at, dense.nearest(vectors[at : at + step], items, k)) for at in range(0, max(len(vectors), 1), step)]
        queries, keys, cosines = map(np.concatenate, zip(*((at + q, *rest) for at, (q, *rest) in parts), strict=True))
        return queries, keys, cosines

    @cached_property
    def _trigrams(self) -> tuple[TermSpace, SparseIndex]:
        def build() -> tuple[dict[str, object], Matrix]:
            space = TermSpace(trigram_terms(self.keys.tolist()))
            return vars(space), space.members[0].T.tocsr()

        state, postings = self._cache.get("trigrams", build)
        space = restored(TermSpace, state)
        return space, SparseIndex(space.members[0], postings)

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
    def _by_words(self) -> tuple[np.ndarray, Ints]:
        """The keys' looser forms in alphabetical order, and the key of each."""

        def build() -> tuple[np.ndarray, Ints]:
            keys = self.keys.tolist()
            phrases = [number for number, key in enumerate(keys) if " " in key]
            forms = [*map(loose_key, keys), *(keys[number].replace(" ", "") for number in phrases)]
            order = ints(sorted(range(len(forms)), key=forms.__getitem__))
            return np.array(forms, object)[order], np.append(np.arange(len(keys)), ints(phrases))[order]

        return self._cache.get("words", build)

    def with_same_words(self, keys: Sequence[str]) -> tuple[Ints, Ints]:
        """Pair each of these, by position, with the keys that differ from it only in order, endings or spaces."""
        forms, numbers = self._by_words
        wanted, asked = number_distinct([*map(loose_key, keys), *(key.replace(" ", "") for key in keys)])
        starts = np.searchsorted(forms, sought := np.array(wanted, object))
        # Most are not there, and comparing texts is slow, so the end of a run is sought only for the others.
        ends, is_there = starts.copy(), forms[starts.clip(max=len(forms) - 1)] == sought
        ends[is_there] = np.searchsorted(forms, sought[is_there], "right")
        positions, places = expand_ranges(starts[asked], (ends - starts)[asked])
        return positions % max(len(keys), 1), numbers[places]

    @cached_property
    def speller(self) -> Speller:
        """Corrects words to those of the names."""
        return Speller(self._cache.get("word-counts", lambda: Counter(" ".join(self.keys.tolist()).split())))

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
        return self._cache.get("name-words", self._count_stems)

    def _count_stems(self) -> dict[str, float]:
        sample = self.keys[:: 1 + len(self.keys) // _KEYS_FOR_RARITY].tolist()
        counts = Counter(" ".join(map(loose_key, sample)).split())
        # In a list of a few names, a word that two of them share is not therefore common.
        most = math.log(len(sample) + 1000)
        return {stem: max(1 - math.log(count) / most, 0.05) for stem, count in counts.items()}
