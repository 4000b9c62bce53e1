"""Evidence from names and synonyms."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import distance, process

from ontolink.base.arrays import Bools, Floats, Ints
from ontolink.base.matrices import binary, row_dots, row_sums
from ontolink.base.text import SIGNS, is_acronym, numbers_in, script_of
from ontolink.data.graph import Scope
from ontolink.data.word_frequencies import zipf_frequencies
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.features.substitutions import recurrences, substitution_counts
from ontolink.matching.features.term_vectors import all_name_words, name_stems, word_space

Columns = dict[str, Floats]

_NEGATIONS = frozenset({"no", "non", "not", "without", "except", "excluding"})
_NEGATING_PREFIXES = ("non", "un", "in", "im", "ir", "dis", "anti", "a", "ab")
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
        self._graphs, self._anchors = names.graphs, anchors
        self._rows = names.left[names.closest], names.right[names.closest]
        self._distinct = [np.unique(rows, return_inverse=True) for rows in self._rows]
        self._space = word_space(*names.graphs)
        left, right = (binary(matrix[rows]) for matrix, rows in zip(self._space.members, self._rows, strict=True))
        self._shared = binary(left * right)
        self._only = binary((left - self._shared).tocsr()), binary((right - self._shared).tocsr())

    def _per_name(self, describe: Callable[[str, str], object]) -> list[np.ndarray]:
        """Describe each distinct name once, from its text and its key, and return the two sides' descriptions."""
        sides = []
        for graph, (distinct, inverse) in zip(self._graphs, self._distinct, strict=True):
            names, keys = graph.name_table.names, graph.name_table.keys
            described = (describe(names[row].text, keys[row]) for row in distinct.tolist())
            sides.append(np.fromiter(described, object, len(distinct))[inverse])
        return sides

    def columns(self, sources: Ints, targets: Ints, is_leading: Bools) -> Columns:
        leftovers = self._leftovers()
        left_rest, right_rest = (list(map("".join, side)) for side in leftovers)
        extra_counts = [row_sums(only) for only in self._only]
        return {
            **self._spellings(),
            "names.initials": np.fromiter(map(_one_abbreviates_the_other, *leftovers), bool, len(left_rest)),
            "names.fewer_extra_words": np.minimum(np.minimum(*extra_counts), 3),
            "names.extra_words_alike": _similarities(left_rest, right_rest, distance.Indel.normalized_similarity),
            "names.extra_words_begin_alike": _similarities(
                left_rest, right_rest, distance.Prefix.normalized_similarity
            ),
            "names.misspelt": self._misspelt(left_rest, right_rest),
            "names.extra_words_common": self._commonness(),
            **self._differences(left_rest, right_rest),
            "structure.extra_words_in_context": self._in_context(sources, targets) / np.maximum(sum(extra_counts), 1),
            **self._substitutions(np.maximum(*extra_counts), is_leading),
        }

    def _spellings(self) -> Columns:
        keys = self._per_name(lambda _, key: key.replace(" ", ""))
        acronyms = self._per_name(lambda text, _: is_acronym(text))
        scripts = self._per_name(lambda _, key: script_of(key))
        edit = distance.Indel.normalized_similarity
        return {
            "names.edit": _similarities(keys[0].tolist(), keys[1].tolist(), edit),
            "names.equal_without_spaces": keys[0] == keys[1],
            "names.other_script": scripts[0] != scripts[1],
            "names.acronym": (acronyms[0] | acronyms[1]).astype(np.float32),
        }

    def _differences(self, left_rest: list[str], right_rest: list[str]) -> Columns:
        numbers = self._per_name(lambda _, key: numbers_in(key.split()))
        signs = self._per_name(lambda _, key: SIGNS.intersection(key.split()))
        negated = self._per_name(lambda _, key: not _NEGATIONS.isdisjoint(key.split()))
        qualifiers = self._per_name(lambda text, _: text.partition("(")[2].casefold())
        has_own = (numbers[0] - numbers[1]).astype(bool), (numbers[1] - numbers[0]).astype(bool)
        # Only where the words are otherwise the same: "author of" is no inverse of "writes".
        alike = np.flatnonzero([not (left or right) for left, right in zip(left_rest, right_rest, strict=True)])
        keys = (
            [graph.name_table.keys[row] for row in rows[alike].tolist()]
            for graph, rows in zip(self._graphs, self._rows, strict=True)
        )
        is_inverse = np.zeros(len(left_rest), bool)
        is_inverse[alike] = list(map(_are_inverses, *keys))
        has_prefix = np.fromiter(map(_one_negates_the_other, left_rest, right_rest), bool, len(left_rest))
        return {
            "differences.numbers": has_own[0] & has_own[1],
            "differences.one_number": has_own[0] != has_own[1],
            "differences.signs": signs[0] != signs[1],
            "differences.signed_number": (signs[0] != signs[1]) & (numbers[0] & numbers[1]).astype(bool),
            "differences.inverse": is_inverse,
            "differences.negation": (negated[0] != negated[1]) | has_prefix,
            "differences.qualifiers": (qualifiers[0] != qualifiers[1]) & (qualifiers[0] != "") & (qualifiers[1] != ""),
        }

    def _misspelt(self, left_rest: list[str], right_rest: list[str]) -> Bools:
        """Mark the names that differ by one slip in one long word, unless both forms are words: adduct and abduct."""
        slips = process.cpdist(left_rest, right_rest, scorer=distance.OSA.distance, score_cutoff=1)
        keys, differing = [graph.name_table.keys for graph in self._graphs], {}
        for pair in np.flatnonzero(np.ravel(slips) == 1).tolist():
            left, right = (set(side[rows[pair]].split()) for side, rows in zip(keys, self._rows, strict=True))
            words = left ^ right
            if len(words) == 2 and all(word.isalpha() and len(word) >= _MIN_MISSPELT_LETTERS for word in words):
                differing[pair] = words
        known = zipf_frequencies(set().union(*differing.values()), "en", "small") if differing else {}
        is_misspelt = np.zeros(len(left_rest), bool)
        is_misspelt[[pair for pair, words in differing.items() if len(words & known.keys()) == 1]] = True
        return is_misspelt

    def _commonness(self) -> Floats:
        """Where one name only adds words, tell how much of its own graph has them: they may just name its subject."""
        found, counts = np.zeros(len(self._rows[0]), np.float32), [row_sums(only) for only in self._only]
        for side, (only, members) in enumerate(zip(self._only, self._space.members, strict=True)):
            uses = np.bincount(members.indices, minlength=members.shape[1])
            shares = only @ ((uses - 1).clip(0) / (members.shape[0] + _IMAGINED_NAMES)) / np.maximum(counts[side], 1)
            found += np.sqrt(shares) * (counts[1 - side] == 0)
        return found

    def _leftovers(self) -> tuple[list[list[str]], list[list[str]]]:
        left_stems, right_stems = name_stems(*self._graphs)
        lefts, rights = [], []
        for left_row, right_row in zip(self._rows[0].tolist(), self._rows[1].tolist(), strict=True):
            left, right = left_stems[left_row], right_stems[right_row]
            lefts.append([stem for stem in left if stem not in right])
            rights.append([stem for stem in right if stem not in left])
        return lefts, rights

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


def _one_abbreviates_the_other(left: list[str], right: list[str]) -> bool:
    short, long = (left, right) if len(left) < len(right) else (right, left)
    return len(short) == 1 and len(short[0]) == len(long) and short[0] == "".join([word[0] for word in long])


def _one_negates_the_other(left: str, right: str) -> bool:
    shorter, longer = (left, right) if len(left) < len(right) else (right, left)
    return len(shorter) > 3 and longer.endswith(shorter) and longer.removesuffix(shorter) in _NEGATING_PREFIXES


def _are_inverses(*keys: str) -> bool:
    """Tell "owner" from "owner of", and "reviews" from "reviewed by"."""
    is_passive, is_active = (
        any(key.endswith("ed by") for key in keys),
        any(key.endswith("s") and " " not in key for key in keys),
    )
    return sum(key.endswith(" of") for key in keys) == 1 or (is_passive and is_active)
