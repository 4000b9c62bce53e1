"""A linker problem as checked arrays."""

from functools import cached_property

import numpy as np

from ontolink.base.arrays import Ints, best_per_pair, distinct, expand_ranges, ints, pair_keys
from ontolink.base.errors import InputError, ModelError
from ontolink.service.feature_tables import feature_table
from ontolink.service.problem import Edges, Problem


def _column(name: str, values: list[int], length: int, bound: int) -> Ints:
    column = ints(values)
    if len(column) != length or column.max(initial=-1) >= bound:
        raise InputError(f"invalid problem: {name} must hold {length} numbers below {bound}")
    return column


def _edges(name: str, edges: Edges, nodes: int) -> tuple[Ints, Ints, Ints]:
    length = len(edges.tails)
    tails, heads = (_column(name, ends, length, nodes) for ends in (edges.tails, edges.heads))
    return tails, heads, _column(name, edges.types, length, 2**31)


class ProblemArrays:
    """The columns of a `Problem`, with the features that one model reads, in that model's order."""

    def __init__(self, problem: Problem, feature_names: list[str]) -> None:
        mentions, candidates, entities = problem.mentions, problem.candidates, problem.entities
        texts, size = len(problem.texts), len(candidates.mentions)
        self.texts = problem.texts
        self.token_budget = problem.token_budget
        self.mention_count = count = len(mentions.contexts)
        self.contexts = _column("mentions.contexts", mentions.contexts, count, texts)
        self.starts = _column("mentions.starts", mentions.starts, count, 2**31)
        self.ends = _column("mentions.ends", mentions.ends, count, 2**31)
        self.decided = _column("mentions.decided", list(map(int, mentions.decided)), count, 2).astype(bool)
        entity_count = len(entities.descriptions)
        self.descriptions = _column("entities.descriptions", entities.descriptions, entity_count, texts)
        self.log_degrees = np.log1p(
            _column("entities.degrees", entities.degrees, entity_count, 2**31), dtype=np.float32
        )
        self.mentions = _column("candidates.mentions", candidates.mentions, size, count)
        self.entities = _column("candidates.entities", candidates.entities, size, entity_count)
        self.mention_names = _column("candidates.mention_names", candidates.mention_names, size, texts)
        self.entity_names = _column("candidates.entity_names", candidates.entity_names, size, texts)
        self.priors = np.array(candidates.priors, np.float32)
        if len(self.priors) != size or len(candidates.features) != 4 * size * len(candidates.feature_names):
            raise InputError("invalid problem: every candidate needs a prior and a row of features")
        if (np.diff(self.mentions) < 0).any():
            raise InputError("invalid problem: candidates must be ordered by mention")
        if missing := [name for name in feature_names if name not in candidates.feature_names]:
            raise ModelError(f"the model needs features that were not sent: {', '.join(missing[:5])}")
        table = feature_table(candidates)
        is_as_sent = feature_names == candidates.feature_names
        self.features = (
            table if is_as_sent else table[:, [candidates.feature_names.index(name) for name in feature_names]]
        )
        if not np.isfinite(self.features).all():
            raise InputError("invalid problem: a feature is not a finite number")
        tails, heads, types = _edges("related", problem.related, count)
        self.tails, self.heads, self.edge_types = (column[tails != heads] for column in (tails, heads, types))
        self._links = _edges("links", problem.links, entity_count)

    @cached_property
    def degrees(self) -> Ints:
        """How many edges each mention is an end of."""
        return np.bincount(np.append(self.tails, self.heads), minlength=self.mention_count)

    @cached_property
    def _edges_by_mention(self) -> tuple[Ints, Ints]:
        edges = np.tile(np.arange(len(self.tails)), 2)[np.argsort(np.append(self.tails, self.heads))]
        return edges, np.cumsum(self.degrees) - self.degrees

    def edges_of(self, mentions: Ints) -> Ints:
        """Return the edges that have an end among these mentions."""
        edges, starts = self._edges_by_mention
        return distinct(edges[expand_ranges(starts[mentions], self.degrees[mentions])[1]])

    @cached_property
    def _link_table(self) -> tuple[Ints, Ints]:
        tails, heads, types = self._links
        # Where two entities are linked in several ways, the lowest type counts, forwards before backwards.
        codes = np.append(2 + 2 * types, 3 + 2 * types).astype(np.float32)
        lefts, rights, inverted = best_per_pair(np.append(tails, heads), np.append(heads, tails), 100 - codes)
        return np.append(pair_keys(lefts, rights), np.iinfo(np.int64).max), np.append(100 - inverted, 0).astype(
            np.int64
        )

    def link_codes(self, left: Ints, right: Ints) -> Ints:
        """Tell how entities are linked: 0 not, 1 the same entity, then two codes per type, forwards and backwards."""
        known_keys, codes = self._link_table
        keys = pair_keys(left, right)
        places = np.searchsorted(known_keys, keys)
        return np.where(left == right, 1, np.where(known_keys[places] == keys, codes[places], 0))
