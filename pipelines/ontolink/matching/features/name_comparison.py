"""Evidence from names and synonyms."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import distance, process

from ontolink.base.arrays import Bools, Floats, Ints, ints
from ontolink.base.matrices import binary, row_dots, row_sums
from ontolink.base.text import SIGNS, is_acronym, number_of, script_of
from ontolink.base.word_table import WordTable, shared_words
from ontolink.data.graph import Scope
from ontolink.data.word_frequencies import zipf_frequencies
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.features.substitutions import recurrences, substitution_counts
from ontolink.matching.features.term_vectors import all_name_words, name_stems, name_words, word_space

Columns = dict[str, Floats]

_NEGATIONS = frozenset({"no", "non", "not", "without", "except", "excluding"})
_NEGATING_PREFIXES = ("non", "un", "in", "im", "ir", "dis", "anti", "a", "ab")
_MIN_NEGATED_LETTERS = 4
_EQUAL = 0.9999
_MIN_MISSPELT_LETTERS = 5
# In a graph of a few names, a word that two of them share is not therefore common.
_IMAGINED_NAMES = 20


def name_evidence(
    names: NamePairs, sources: Ints, targets: Ints, anchors: tuple[Ints, Ints], is_leading: Bools
) -> Columns:
    """Compare all names of each pair, then its two closest names in detail. Pairs without names get zeros."""
    better_rank, worse_rank = np.minimum(*names.ranks), np.maximum(*names.ranks)
    has_same_stems = names.wording > _EQUAL
    columns = {
        "names.spelling": names.best(names.spelling),
        "names.wording": names.best(names.wording),
        "names.label_spelling": names.best(names.spelling * (worse_rank == 0)),
        "synonyms.label_is_synonym": names.best(has_same_stems * (better_rank == 0) * (worse_rank == Scope.EXACT)),
        "synonyms.only_loose": names.best(has_same_stems) - names.best(has_same_stems * (worse_rank <= Scope.EXACT)),
    }
    named = names.owners[names.closest]
    details = _ClosestNames(names, anchors).columns(sources[named], targets[named], is_leading[named])
    details["synonyms.rank"] = (better_rank + worse_rank)[names.closest].astype(np.float32)
    # The entities have full names too, and those are less alike than their acronyms.
    have_others = (names.graphs[0].name_table.counts[sources[named]] > 1) & (
        names.graphs[1].name_table.counts[targets[named]] > 1
    )
    details["differences.only_acronyms"] = details["names.acronym"] * have_others
    for name, values in details.items():
        columns[name] = np.zeros(names.size, np.float32)
        columns[name][named] = values
    return columns


def _similarities(lefts: Sequence[str], rights: Sequence[str], scorer: Callable[..., float]) -> Floats:
    return np.asarray(process.cpdist(lefts, rights, scorer=scorer, dtype=np.float32)).reshape(-1)


class _ClosestNames:
    """The two closest names of each pair, and the words that only one of them has."""

    def __init__(self, names: NamePairs, anchors: tuple[Ints, Ints]) -> None:
        self._names, self._graphs, self._anchors = names, names.graphs, anchors
        self._rows = names.left[names.closest], names.right[names.closest]
        self._distinct = [np.unique(rows, return_inverse=True) for rows in self._rows]
        self._space = word_space(*names.graphs)
        left, right = (binary(matrix[rows]) for matrix, rows in zip(self._space.members, self._rows, strict=True))
        self._shared = binary(left * right)
        self._only = binary((left - self._shared).tocsr()), binary((right - self._shared).tocsr())
        self._words = self._of_pairs(name_words(*names.graphs))
        self._leftovers = _unshared(*self._of_pairs(name_stems(*names.graphs)))
        """The stems that each name has and the other lacks."""
        self._rests = self._leftovers[0].joined(""), self._leftovers[1].joined("")

    def _of_pairs(self, table: WordTable) -> tuple[WordTable, WordTable]:
        return self._names.words(table, self._names.closest)

    def _per_name(self, describe: Callable[[str, str], object], dtype: type = object) -> list[np.ndarray]:
        """Describe each distinct name once, from its text and its key, and return the two sides' descriptions."""
        sides: list[np.ndarray] = []
        for graph, (distinct, inverse) in zip(self._graphs, self._distinct, strict=True):
            names, keys = graph.name_table.names, graph.name_table.keys
            described = (describe(names[row].text, keys[row]) for row in distinct.tolist())
            sides.append(np.fromiter(described, dtype, len(distinct))[inverse])
        return sides

    def _keys(self, pairs: Ints) -> tuple[list[str], list[str]]:
        return self._names.keys(self._names.closest[pairs])

    def columns(self, sources: Ints, targets: Ints, is_leading: Bools) -> Columns:
        extra_counts = [row_sums(only) for only in self._only]
        return {
            **self._spellings(),
            "names.initials": self._abbreviated(),
            "names.fewer_extra_words": np.minimum(np.minimum(*extra_counts), 3),
            "names.extra_words_alike": _similarities(*self._rests, distance.Indel.normalized_similarity),
            "names.extra_words_begin_alike": _similarities(*self._rests, distance.Prefix.normalized_similarity),
            "names.misspelt": self._misspelt(),
            "names.extra_words_common": self._commonness(),
            **self._differences(),
            "structure.extra_words_in_context": self._in_context(sources, targets) / np.maximum(sum(extra_counts), 1),
            **self._substitutions(np.maximum(*extra_counts), is_leading),
        }

    def _spellings(self) -> Columns:
        keys = self._per_name(lambda _, key: key.replace(" ", ""))
        acronyms = self._per_name(lambda text, _: is_acronym(text), bool)
        scripts = self._per_name(lambda _, key: "LATIN" if key.isascii() else script_of(key))
        edit = distance.Indel.normalized_similarity
        return {
            "names.edit": _similarities(keys[0].tolist(), keys[1].tolist(), edit),
            "names.equal_without_spaces": keys[0] == keys[1],
            "names.other_script": scripts[0] != scripts[1],
            "names.acronym": (acronyms[0] | acronyms[1]).astype(np.float32),
        }

    def _abbreviated(self) -> Bools:
        """Mark the pairs in which one name's only word of its own is the initials of the other's."""
        found, lengths = np.zeros(len(self._rows[0]), bool), ints(map(len, self._leftovers[0].vocabulary))
        for short, long in (self._leftovers, self._leftovers[::-1]):
            pairs = np.flatnonzero((short.counts == 1) & (long.counts > 1))
            pairs = pairs[lengths[short.words[short.starts[pairs]]] == long.counts[pairs]]
            spelt_out = long.texts(pairs).joined()
            found[pairs] = [
                letters == "".join(word[0] for word in words.split())
                for letters, words in zip(short.texts(pairs).joined(), spelt_out, strict=True)
            ]
        return found

    def _differences(self) -> Columns:
        written = name_words(*self._graphs).rewritten(number_of)
        numbers = self._of_pairs(written.only(written.marked(bool)))
        own_numbers = [side.counts for side in _unshared(*numbers)]
        own_signs = _unshared(*(side.only(side.marked(SIGNS.__contains__)) for side in self._words))
        signs_differ = own_signs[0].counts + own_signs[1].counts > 0
        negated = [side.count(side.marked(_NEGATIONS.__contains__)) > 0 for side in self._words]
        qualifiers = self._per_name(lambda text, _: text.partition("(")[2].casefold())
        is_inverse, has_prefix = np.zeros((2, len(signs_differ)), bool)
        # Only where the words are otherwise the same: "author of" is no inverse of "writes".
        alike = np.flatnonzero(self._leftovers[0].counts + self._leftovers[1].counts == 0)
        is_inverse[alike] = list(map(_are_inverses, *self._keys(alike)))
        lefts, rights = self._rests
        ends_alike = np.flatnonzero(_similarities(lefts, rights, distance.Postfix.similarity) >= _MIN_NEGATED_LETTERS)
        has_prefix[ends_alike] = [_one_negates_the_other(lefts[pair], rights[pair]) for pair in ends_alike.tolist()]
        return {
            "differences.numbers": (own_numbers[0] > 0) & (own_numbers[1] > 0),
            "differences.one_number": (own_numbers[0] > 0) != (own_numbers[1] > 0),
            "differences.signs": signs_differ,
            "differences.signed_number": signs_differ & (numbers[0].counts > own_numbers[0]),
            "differences.inverse": is_inverse,
            "differences.negation": (negated[0] != negated[1]) | has_prefix,
            "differences.qualifiers": (qualifiers[0] != qualifiers[1]) & (qualifiers[0] != "") & (qualifiers[1] != ""),
        }

    def _misspelt(self) -> Bools:
        """Mark the names that differ by one slip in one long word, unless both forms are words: adduct and abduct."""
        slips = process.cpdist(*self._rests, scorer=distance.OSA.distance, score_cutoff=1)
        pairs, differing = np.flatnonzero(np.ravel(slips) == 1), {}
        for pair, left, right in zip(pairs.tolist(), *self._keys(pairs), strict=True):
            words = set(left.split()) ^ set(right.split())
            if len(words) == 2 and all(word.isalpha() and len(word) >= _MIN_MISSPELT_LETTERS for word in words):
                differing[pair] = words
        known = zipf_frequencies(set().union(*differing.values()), "en", "small").keys() if differing else ()
        is_misspelt = np.zeros(len(self._rows[0]), bool)
        is_misspelt[[pair for pair, words in differing.items() if sum(word in known for word in words) == 1]] = True
        return is_misspelt

    def _commonness(self) -> Floats:
        """Where one name only adds words, tell how much of its own graph has them: they may just name its subject."""
        found, counts = np.zeros(len(self._rows[0]), np.float32), [row_sums(only) for only in self._only]
        for side, (only, members) in enumerate(zip(self._only, self._space.members, strict=True)):
            uses = np.bincount(members.indices, minlength=members.shape[1])
            shares = only @ ((uses - 1).clip(0) / (members.shape[0] + _IMAGINED_NAMES)) / np.maximum(counts[side], 1)
            found += np.sqrt(shares) * (counts[1 - side] == 0)
        return found

    def _in_context(self, sources: Ints, targets: Ints) -> Floats:
        """Count the extra words that the other entity has in its synonyms or its parents' names."""
        found = np.zeros(len(sources), np.float32)
        sides = zip(self._graphs, all_name_words(*self._graphs), (sources, targets), reversed(self._only), strict=True)
        for graph, own_words, entities, extra in sides:
            above = graph.hierarchy + graph.typing + graph.domains
            context = binary((own_words + above @ own_words).tocsr())
            found += row_dots(extra, np.arange(len(entities)), context, entities)
        return found

    def _substitutions(self, most_extra_words: Floats, is_leading: Bools) -> Columns:
        single = np.flatnonzero(most_extra_words == 1)
        left, right = ((only @ np.arange(1, only.shape[1] + 1))[single].astype(np.int64) - 1 for only in self._only)
        keeping, changing = np.zeros((2, len(most_extra_words)), np.float32)
        keeping[single], changing[single] = substitution_counts(*self._graphs, self._anchors, left, right)
        is_partly_shared = row_sums(self._shared) > 0
        return {
            "substitutions.keeping": np.log1p(keeping),
            "substitutions.changing": np.log1p(changing),
            "substitutions.balance": (keeping - changing) / (keeping + changing + 1),
            "substitutions.recurring": np.log1p(recurrences(*self._only, is_leading & is_partly_shared))
            * is_partly_shared,
        }


def _unshared(left: WordTable, right: WordTable) -> tuple[WordTable, WordTable]:
    """Keep the words that the other table lacks in its text at that position."""
    in_right, in_left = shared_words(left, right)
    return left.only(~in_right), right.only(~in_left)


def _one_negates_the_other(left: str, right: str) -> bool:
    shorter, longer = (left, right) if len(left) < len(right) else (right, left)
    return (
        len(shorter) >= _MIN_NEGATED_LETTERS
        and longer.endswith(shorter)
        and longer.removesuffix(shorter) in _NEGATING_PREFIXES
    )


def _are_inverses(*keys: str) -> bool:
    """Tell "owner" from "owner of", and "reviews" from "reviewed by"."""
    is_passive, is_active = (
        any(key.endswith("ed by") for key in keys),
        any(key.endswith("s") and " " not in key for key in keys),
    )
    return sum(key.endswith(" of") for key in keys) == 1 or (is_passive and is_active)
