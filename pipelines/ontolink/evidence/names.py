"""Evidence from names and synonyms."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import distance, process

from ontolink.arrays import (
    Floats,
    Ints,
    binary,
    row_dots,
    row_sums,
)
from ontolink.evidence.name_pairs import NamePairs
from ontolink.evidence.substitutions import substitution_counts
from ontolink.evidence.vectors import all_name_words, name_stems, word_space
from ontolink.graph import Scope
from ontolink.text import is_acronym, numbers_in, script_of

Columns = dict[str, Floats]

_NEGATIONS = frozenset({"no", "non", "not", "without", "except", "excluding"})
_NEGATING_PREFIXES = ("non", "un", "in", "im", "ir", "dis", "anti", "a", "ab")
_PREPOSITIONS = frozenset({"of", "for", "in", "to", "with", "by", "on", "from", "at"})
_EQUAL = 0.9999


def name_evidence(names: NamePairs, sources: Ints, targets: Ints, anchors: tuple[Ints, Ints]) -> Columns:
    """Compare all names of each pair, then its two closest names in detail. Pairs without names get zeros."""
    left_words, right_words = all_name_words(*names.graphs)
    better_rank, worse_rank = np.sort(names.ranks, axis=0)
    is_equal, has_same_stems = names.spelling > _EQUAL, names.wording > _EQUAL
    columns = {
        "names.likeness": names.best(names.likeness),
        "names.spelling": names.best(names.spelling),
        "names.wording": names.best(names.wording),
        "names.label_spelling": names.best(names.spelling * (worse_rank == 0)),
        "names.label_wording": names.best(names.wording * (worse_rank == 0)),
        "names.equal": names.best(is_equal * (worse_rank <= Scope.RELATED)),
        "names.same_stems": names.best(has_same_stems * (worse_rank <= Scope.RELATED)),
        "synonyms.label_is_synonym": names.best(has_same_stems * (better_rank == 0) * (worse_rank == Scope.EXACT)),
        "synonyms.only_loose": names.best(has_same_stems) - names.best(has_same_stems * (worse_rank <= Scope.EXACT)),
        "synonyms.equal_names": np.log1p(np.bincount(names.owners, has_same_stems, names.size)),
        "synonyms.all_words": row_dots(left_words, sources, right_words, targets),
    }
    closest = names.closest
    details = _ClosestNames(names, anchors).columns(sources[names.owners[closest]], targets[names.owners[closest]])
    details["synonyms.rank"] = (better_rank + worse_rank)[closest].astype(np.float32)
    details["names.present"] = np.ones(len(closest), np.float32)
    for name, values in details.items():
        columns[name] = np.zeros(names.size, np.float32)
        columns[name][names.owners[closest]] = values
    return columns


def _head(key: str) -> str:
    """Return the word that says what kind of thing an English name is: the last, or the last before a preposition."""
    key_words = key.split()
    return next(
        (key_words[place - 1] for place in range(1, len(key_words)) if key_words[place] in _PREPOSITIONS), key_words[-1]
    )


def _similarities(lefts: Sequence[str], rights: Sequence[str], scorer: Callable[..., float]) -> Floats:
    return np.asarray(process.cpdist(lefts, rights, scorer=scorer, dtype=np.float32, workers=-1)).reshape(-1)


class _ClosestNames:
    """The two closest names of each pair, and the words that only one of them has."""

    def __init__(self, names: NamePairs, anchors: tuple[Ints, Ints]) -> None:
        self._graphs, self._anchors = names.graphs, anchors
        self._rows = names.left[names.closest], names.right[names.closest]
        self._space = word_space(*names.graphs)
        left, right = (binary(matrix[rows]) for matrix, rows in zip(self._space.members, self._rows, strict=True))
        self._shared = binary(left * right)
        self._only = binary((left - self._shared).tocsr()), binary((right - self._shared).tocsr())

    def _per_name(self, describe: Callable[[str, str], object]) -> list[np.ndarray]:
        """Describe each distinct name once, from its text and its key, and return the two sides' descriptions."""
        sides = []
        for graph, rows in zip(self._graphs, self._rows, strict=True):
            distinct, inverse = np.unique(rows, return_inverse=True)
            table = graph.name_table
            described = (describe(table.names[row].text, table.keys[row]) for row in distinct.tolist())
            sides.append(np.fromiter(described, object, len(distinct))[inverse])
        return sides

    def columns(self, sources: Ints, targets: Ints) -> Columns:
        keys, heads = self._per_name(lambda _, key: key.replace(" ", "")), self._per_name(lambda _, key: _head(key))
        ordered = self._per_name(lambda _, key: "".join(sorted(key.split())))
        initials = self._per_name(lambda _, key: "".join(word[0] for word in key.split()))
        numbers = self._per_name(lambda _, key: numbers_in(key.split()))
        negated = self._per_name(lambda _, key: not _NEGATIONS.isdisjoint(key.split()))
        qualifiers = self._per_name(lambda text, _: text.partition("(")[2].casefold())
        acronyms = self._per_name(lambda text, _: is_acronym(text))
        scripts = self._per_name(lambda _, key: script_of(key))
        counts = np.sort([row_sums(only) for only in self._only], axis=0)
        rarity = (self._space.rarity / self._space.rarity.max()).astype(np.float32)
        weights = np.sort([only @ rarity for only in self._only], axis=0)
        left_rest, right_rest = self._leftovers()
        has_numbers = [side != frozenset() for side in numbers]
        return {
            "names.edit": _similarities(list(keys[0]), list(keys[1]), distance.Indel.normalized_similarity),
            "names.sorted_edit": _similarities(
                list(ordered[0]), list(ordered[1]), distance.Indel.normalized_similarity
            ),
            "names.equal_without_spaces": keys[0] == keys[1],
            "names.heads_alike": _similarities(list(heads[0]), list(heads[1]), distance.Indel.normalized_similarity),
            "names.other_script": scripts[0] != scripts[1],
            "names.acronym": (acronyms[0] | acronyms[1]).astype(np.float32),
            "names.initials": (keys[0] == initials[1]) | (keys[1] == initials[0]),
            "names.shared_words": np.log1p(row_sums(self._shared)),
            "names.shared_weight": np.log1p(self._shared @ rarity),
            "names.fewer_extra_words": np.minimum(counts[0], 3),
            "names.more_extra_words": np.minimum(counts[1], 4),
            "names.lighter_extra_words": np.minimum(weights[0], 2),
            "names.heavier_extra_words": np.minimum(weights[1], 2),
            "names.extra_words_alike": _similarities(left_rest, right_rest, distance.Indel.normalized_similarity),
            "names.extra_words_begin_alike": _similarities(
                left_rest, right_rest, distance.Prefix.normalized_similarity
            ),
            "differences.numbers": (numbers[0] != numbers[1]) & has_numbers[0] & has_numbers[1],
            "differences.one_number": has_numbers[0] != has_numbers[1],
            "differences.negation": (negated[0] != negated[1]) | _negates(left_rest, right_rest),
            "differences.qualifiers": (qualifiers[0] != qualifiers[1]) & (qualifiers[0] != "") & (qualifiers[1] != ""),
            "differences.one_qualifier": (qualifiers[0] == "") != (qualifiers[1] == ""),
            "structure.extra_words_in_context": self._explained_by_context(sources, targets),
            **self._substitutions(counts[1]),
        }

    def _leftovers(self) -> tuple[list[str], list[str]]:
        left_stems, right_stems = name_stems(*self._graphs)
        lefts, rights = [], []
        for left_row, right_row in zip(self._rows[0].tolist(), self._rows[1].tolist(), strict=True):
            left, right = left_stems[left_row], right_stems[right_row]
            lefts.append("".join([stem for stem in left if stem not in right]))
            rights.append("".join([stem for stem in right if stem not in left]))
        return lefts, rights

    def _explained_by_context(self, sources: Ints, targets: Ints) -> Floats:
        """Return the share of the extra words that the other entity has in its synonyms or its parents' names."""
        found = np.zeros(len(sources), np.float32)
        sides = zip(self._graphs, all_name_words(*self._graphs), (sources, targets), reversed(self._only), strict=True)
        for graph, own_words, entities, extra in sides:
            above = graph.hierarchy + graph.typing + graph.domains
            found += row_dots(
                extra, np.arange(len(entities)), binary((own_words + above @ own_words).tocsr()), entities
            )
        return np.asarray(found / np.maximum(sum(row_sums(only) for only in self._only), 1))

    def _substitutions(self, most_extra_words: Floats) -> Columns:
        single = np.flatnonzero(most_extra_words == 1)
        left, right = ((only @ np.arange(1, only.shape[1] + 1))[single].astype(np.int64) - 1 for only in self._only)
        keeping, changing = np.zeros((2, len(most_extra_words)), np.float32)
        keeping[single], changing[single] = substitution_counts(*self._graphs, self._anchors, left, right)
        return {
            "substitutions.keeping": np.log1p(keeping),
            "substitutions.changing": np.log1p(changing),
            "substitutions.balance": (keeping - changing) / (keeping + changing + 1),
        }


def _negates(lefts: list[str], rights: list[str]) -> np.ndarray:
    def is_negation(one: str, other: str) -> bool:
        return len(other) > 3 and one.endswith(other) and one.removesuffix(other) in _NEGATING_PREFIXES

    return np.array(
        [is_negation(left, right) or is_negation(right, left) for left, right in zip(lefts, rights, strict=True)], bool
    )
