"""The features that need no context: those of the names, of the entity, and of a candidate among its rivals.

The part of a feature's name before the dot is its group. These are all that a term has, so they are worked out for
whole columns of candidates, with no Python for each.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ontolink.base.arrays import (
    Bools,
    Floats,
    Ints,
    group_max,
    ints,
    number_distinct,
    pair_keys,
    ranks_within,
)
from ontolink.base.matrices import cells
from ontolink.base.text import is_acronym, normalise
from ontolink.linking.candidates import Query
from ontolink.linking.knowledge_base import KnowledgeBase, bare_label
from ontolink.linking.known import KnownLinks
from ontolink.linking.name_comparison import compare_names, spelling_ratios
from ontolink.linking.readings import Readings, denied_words
from ontolink.linking.word_alignment import Columns, NameWords, align_words
from ontolink.linking.word_forms import loose_key
from ontolink.search.dense import row_cosines

_OF_KNOWN_ALIASES = ("similarity", "cosine", "missing_meaning", "extra_meaning", "uncovered_words", "heads_alike")
# The name model's head is the dearest feature, so only the likeliest candidates get it.
_CANDIDATES_RELATED = 10
_CANDIDATES_RELATED_BESIDE_AN_EQUAL = 3


class NameEvidence:
    """The features of every candidate of some mentions, in order. At least one mention must have a candidate."""

    def __init__(self, kb: KnowledgeBase, known: KnownLinks, queries: Sequence[Query]) -> None:
        self._kb, self._known, self._queries = kb, known, queries
        self.mentions: Ints = np.repeat(np.arange(len(queries)), [len(query.candidates) for query in queries])
        self.rows = ints(candidate.row for query in queries for candidate in query.candidates)
        self.priors: Floats = np.array([prior for query in queries for prior in query.priors()])
        distinct, name_numbers = number_distinct((query.name, query.is_searched) for query in queries)
        names, searched = zip(*distinct, strict=True)
        self._readings = Readings(names, searched, kb.names)

        # Texts repeat their names, so each pair of a name and an entity is compared once.
        pairs, pair_numbers = np.unique(pair_keys(name_numbers[self.mentions], self.rows), return_inverse=True)
        self._names, self._entities = pairs >> 32, pairs & 0xFFFFFFFF
        self._is_searched: Bools = np.array(searched)[self._names]
        self._closest = closest = compare_names(kb.names, kb.names.rarity, self._readings, self._names, self._entities)
        # The two names that agree best, which a known alias may take over.
        self._left_readings, self._closeness = closest.readings.copy(), closest.closeness.copy()
        self._right_keys = kb.names.keys[kb.names.key_numbers[closest.names]]
        self._right_texts = kb.names.texts[closest.names]
        of_pairs = self._of_closest_name() | self._of_label() | self._of_entity() | self._of_known_aliases()

        self.closest_names: list[str] = self._right_texts[pair_numbers].tolist()
        """For each candidate, its name or known alias that is closest to the mention."""
        self.columns: Columns = {name: column[pair_numbers] for name, column in of_pairs.items()}
        self.columns |= self._of_mention() | self._of_known_counts() | self._among_rivals()
        self.columns |= self._relations(pair_numbers)

    def _of_closest_name(self) -> Columns:
        index, readings, closest, searched = self._kb.names, self._readings, self._closest, self._is_searched
        keys = index.key_numbers[closest.names]
        retrieval = np.zeros(len(keys), np.float32)
        retrieval[searched] = index.spelling_cosines(readings.keys, closest.readings[searched], keys[searched])
        columns = {
            f"{'meaning' if 'cosine' in name else 'names'}.{name}": column for name, column in closest.features.items()
        }
        columns["names.unexplained_words"] = columns.pop("names.extra_beginnings")
        return columns | {
            "names.equal_with_case": np.array(readings.names, object)[self._names] == index.texts[closest.names],
            "names.retrieval": retrieval,
            "meaning.denied": self._denied(),
        }

    def _denied(self) -> Floats:
        """Tell how much of what the mention says that it is not stands in the candidate's name."""
        denials = np.array([normalise(denied_words(name)) for name in self._readings.names], object)[self._names]
        denied = np.zeros(len(denials), np.float32)
        if len(pairs := np.flatnonzero(denials.astype(bool))):
            words = NameWords([*denials[pairs], *self._right_keys[pairs]], self._kb.names.rarity)
            lefts, rights = np.arange(2 * len(pairs)).reshape(2, -1)
            shares = align_words(words, lefts, rights, self._kb.name_model)["missing_share"]
            denied[pairs] = (1 - shares) * ~words.is_negated[rights]
        return denied

    def _of_label(self) -> Columns:
        index, readings, left = self._kb.names, self._readings, self._closest.readings
        entities, numbers = np.unique(self._entities, return_inverse=True)
        labels, label_keys = index.texts[index.starts[entities]].tolist(), index.key_numbers[index.starts[entities]]
        keys = index.keys[label_keys]
        bare = np.array(
            [
                bare_label(label) if "(" in label or "," in label else key
                for label, key in zip(labels, keys, strict=True)
            ],
            object,
        )
        capitals = np.array(
            [
                "".join(word[0] for word in label.replace("-", " ").split() if word[0].isupper()).casefold()
                for label in labels
            ],
            object,
        )
        said, label = np.array(readings.keys, object)[left], keys[numbers]
        return {
            "names.label_equal": said == label,
            "names.bare_label_equal": said == bare[numbers],
            "names.label_similarity": spelling_ratios(said, label),
            "names.initials": np.array([key.replace(" ", "") for key in readings.keys], object)[left]
            == capitals[numbers],
            "names.label_ends_alike": np.array(list(map(str.endswith, label, said))),
            "names.label_begins_alike": np.array(list(map(str.startswith, label, said))),
            "names.label_qualified": (bare != keys)[numbers],
            "names.label_words": np.log1p([key.count(" ") + 1 for key in keys])[numbers],
            "names.label_capitalised": np.array([label[:1].isupper() for label in labels])[numbers],
            "meaning.label": row_cosines(readings.vectors, left, index.vectors(label_keys), label_keys[numbers]),
        }

    def _of_entity(self) -> Columns:
        kb, index, rows, left = self._kb, self._kb.names, self._entities, self._closest.readings
        entities, numbers = np.unique(rows, return_inverse=True)
        pairs, parent_rows = kb.parents(rows)
        parents = index.key_numbers[index.starts[parent_rows]]
        to_parents = row_cosines(self._readings.vectors, left[pairs], index.vectors(parents), parents).clip(0)
        return {
            "entity.popularity": np.log1p(kb.popularity[rows].clip(0, 1e15)) / 3,
            "entity.degree": np.log1p(np.diff(kb.graph.neighbours.indptr)[rows]),
            "entity.children": np.log1p(np.bincount(kb.upward.indices, minlength=len(kb.graph))[rows]),
            "entity.described": np.array([bool(kb.graph.entities[row].definitions) for row in entities.tolist()])[
                numbers
            ],
            "entity.names": np.log(index.counts[rows]),
            "meaning.description": row_cosines(
                self._readings.vectors, left, kb.opening_vectors.with_rows(entities), rows
            ),
            "meaning.parents": group_max(pairs, to_parents, len(rows)),
        }

    def _of_known_aliases(self) -> Columns:
        columns = {f"known.{name}": np.zeros(len(self._names), np.float32) for name in _OF_KNOWN_ALIASES}
        uncovered = columns["known.uncovered_words"] = self._closest.features["uncovered_words"].copy()
        if not self._known.aliases:
            return columns
        index = self._known.names
        if len(pairs := np.flatnonzero(self._is_searched & index.has_names[self._entities])):
            found = compare_names(
                index, self._kb.names.rarity, self._readings, self._names[pairs], self._entities[pairs]
            )
            found.features["uncovered_words"] = np.minimum(found.features["uncovered_words"], uncovered[pairs])
            for name in _OF_KNOWN_ALIASES:
                columns[f"known.{name}"][pairs] = found.features[name]
            is_closer = found.closeness > self._closeness[pairs]
            closer = pairs[is_closer]
            self._left_readings[closer], self._closeness[closer] = found.readings[is_closer], found.closeness[is_closer]
            self._right_keys[closer] = self._right_texts[closer] = index.texts[found.names[is_closer]]
        return columns

    def _of_mention(self) -> Columns:
        of_each = [
            (
                len(query.candidates) or 1,
                normalise(query.name).count(" "),
                query.mention.candidates is not None,
                query.is_term,
                is_acronym(query.surface),
                # A cell's first letter is a capital or not by the table's style.
                query.surface[0].isupper() and not query.is_term,
                query.name != query.surface,
                bool(query.longer),
            )
            for query in self._queries
        ]
        counts, spaces, *flags = np.array(of_each, np.float32)[self.mentions].T
        names = ("given", "alone", "acronym", "capitalised", "expanded", "shortened")
        # Candidates of equal weight share a rank, so that their order tells nothing.
        places = np.arange(len(self.rows))
        is_new = (np.diff(self.priors, prepend=-1) != 0) | (np.diff(self.mentions, prepend=-1) > 0)
        ranks = np.maximum.accumulate(places * is_new) - np.searchsorted(self.mentions, self.mentions)
        return {
            "prior.prior": self.priors,
            "prior.log": np.log(self.priors + 1e-5),
            "prior.rank": 1 / (1 + ranks),
            "mention.candidates": np.log(counts),
            "mention.words": np.log1p(spaces),
            **{f"mention.{name}": flag for name, flag in zip(names, flags, strict=True)},
        }

    def _of_known_counts(self) -> Columns:
        known, counts = self._known, np.zeros((3, len(self.rows)), np.float32)
        if known.entity_counts:
            keys = [normalise(query.name) for query in self._queries]
            nothing: Counter[int] = Counter()
            tables = [
                (known.aliases.get(key, nothing), known.loose_aliases.get(loose_key(key), nothing)) for key in keys
            ]
            counts[:] = np.array(
                [
                    (exact.get(row, 0), loose.get(row, 0), known.entity_counts.get(row, 0))
                    for query, (exact, loose) in zip(self._queries, tables, strict=True)
                    for row, _, _ in query.candidates
                ]
            ).T
        totals = [np.bincount(self.mentions, column)[self.mentions] for column in counts]
        return {
            "known.present": np.full(len(self.rows), bool(known.entity_counts)),
            "known.alias_count": np.log1p(counts[0]),
            "known.alias_share": counts[0] / (totals[0] + 1),
            "known.loose_share": counts[1] / (totals[1] + 1),
            "known.alias_total": np.log1p(totals[1]),
            "known.entity_count": np.log1p(counts[2]),
            "known.entity_share": counts[2] / (totals[2] + 1),
        }

    def _among_rivals(self) -> Columns:
        """Follow the knowledge base's edges from each candidate to the other candidates of its mention."""
        size, keys = len(self.rows), pair_keys(self.mentions, self.rows)
        tails, ends, _ = cells(self._kb.outgoing[self.rows])
        wanted, order = pair_keys(self.mentions[tails], ends), np.argsort(keys)
        heads = order[np.searchsorted(keys[order][:-1], wanted)]
        tails, heads = (column[keys[heads] == wanted] for column in (tails, heads))
        cosines = self.columns["meaning.cosine"].clip(0)
        return {
            "links.from_rivals": np.bincount(heads, self.priors[tails], size),
            "links.to_rivals": np.bincount(tails, self.priors[heads], size),
            "links.among_rivals": np.log1p(np.bincount(np.append(tails, heads), minlength=size)),
            "links.best_child": group_max(heads, cosines[tails], size),
            "links.best_parent": group_max(tails, cosines[heads], size),
            "links.inherited": np.array([one.inherited for query in self._queries for one in query.candidates]),
        }

    def _relations(self, pair_numbers: Ints) -> Columns:
        """Ask the name model whether the closest name is the same as the mention, broader or narrower."""
        closeness = self._closeness[pair_numbers]
        has_equal = np.bincount(self.mentions, self.columns["names.stems_equal"])[self.mentions] > 0
        most = np.where(has_equal, _CANDIDATES_RELATED_BESIDE_AN_EQUAL, _CANDIDATES_RELATED)
        # Entities of one name are asked about alike, wherever they stand in the list.
        least = np.full(len(self._queries), -np.inf)
        is_last = ranks_within(self.mentions, closeness) == most - 1
        least[self.mentions[is_last]] = closeness[is_last]
        is_asked = (closeness >= least[self.mentions]) & self._is_searched[pair_numbers]
        pairs, numbers = np.unique(pair_numbers[is_asked], return_inverse=True)
        lefts, rights = np.array(self._readings.keys, object)[self._left_readings[pairs]], self._right_keys[pairs]
        answers = np.zeros((3, len(pairs)), np.float32)
        answers[0] = is_same = lefts == rights
        relations = self._kb.name_model.relations(lefts[~is_same].tolist(), rights[~is_same].tolist(), normalised=True)
        answers[:, ~is_same] = relations[:3]
        table = np.zeros((3, len(self.rows)), np.float32)
        table[:, is_asked] = answers[:, numbers]
        same, broader, narrower = table
        return {
            "meaning.closeness": closeness,
            "meaning.asked": is_asked,
            "meaning.same": same,
            "meaning.broader": broader,
            "meaning.narrower": narrower,
            "meaning.same_log": np.log(same + 1e-3),
            "meaning.broader_log": np.log(broader + 1e-3),
        }
