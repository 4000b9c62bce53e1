"""A linker problem as checked arrays."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ontolink.base.arrays import Ints, best_per_pair, distinct, expand_ranges, ints, pair_keys
from ontolink.base.errors import InputError, ModelError
from ontolink.service.feature_tables import feature_table
from ontolink.service.problem import Candidates, Edges, Problem
from ontolink_server.model_folder import LinkerConfig
from ontolink_server.runtime.shapes import FIRST_LINK, LINK_CODES, SAME_ENTITY, UNLINKED

_FEATURE_BYTES = np.dtype("<f4").itemsize


def _column(name: str, values: list[int], length: int, bound: int = 2**31) -> Ints:
    column = ints(values)
    if len(column) != length or column.max(initial=-1) >= bound:
        raise InputError(f"invalid problem: {name} must hold {length} numbers below {bound}")
    return column


def _edges(name: str, edges: Edges, nodes: int) -> tuple[Ints, Ints, Ints]:
    length = len(edges.tails)
    tails, heads = (_column(name, ends, length, nodes) for ends in (edges.tails, edges.heads))
    return tails, heads, _column(name, edges.types, length)


def _model_features(candidates: Candidates, config: LinkerConfig) -> NDArray[np.float32]:
    """Return the features in the model's order. An older model gets its training mean for those that are gone."""
    if candidates.feature_version < config.feature_version:
        raise ModelError(
            f"the model was trained on features of version {config.feature_version}, and version "
            f"{candidates.feature_version} was sent; it needs a newer ontolink"
        )
    table = feature_table(candidates)
    if candidates.feature_names == config.features:
        return table
    sent = {name: column for column, name in enumerate(candidates.feature_names)}
    columns = ints([sent.get(name, -1) for name in config.features])
    is_gone = columns < 0
    if is_gone.any() and (candidates.feature_version == config.feature_version or not sent):
        missing = [name for name in config.features if name not in sent]
        raise ModelError(f"the model needs features that were not sent: {', '.join(missing[:5])}")
    features = table[:, columns]
    if is_gone.any():
        features[:, is_gone] = np.array(config.feature_means)[is_gone]
    return features


class ProblemArrays:
    """The columns of a `Problem`, with the features that one model reads, in that model's order."""

    def __init__(self, problem: Problem, config: LinkerConfig) -> None:
        mentions, candidates, entities = problem.mentions, problem.candidates, problem.entities
        texts, size = len(problem.texts), len(candidates.mentions)
        self.texts = problem.texts
        self.token_budget = problem.token_budget
        self.mention_count = count = len(mentions.contexts)
        self.contexts = _column("mentions.contexts", mentions.contexts, count, texts)
        self.starts = _column("mentions.starts", mentions.starts, count)
        self.ends = _column("mentions.ends", mentions.ends, count)
        self.decided = _column("mentions.decided", list(map(int, mentions.decided)), count, 2).astype(bool)
        entity_count = len(entities.descriptions)
        self.descriptions = _column("entities.descriptions", entities.descriptions, entity_count, texts)
        self.log_degrees = np.log1p(_column("entities.degrees", entities.degrees, entity_count), dtype=np.float32)
        self.mentions = _column("candidates.mentions", candidates.mentions, size, count)
        self.entities = _column("candidates.entities", candidates.entities, size, entity_count)
        self.mention_names = _column("candidates.mention_names", candidates.mention_names, size, texts)
        self.entity_names = _column("candidates.entity_names", candidates.entity_names, size, texts)
        self.priors = np.array(candidates.priors, np.float32)
        if len(self.priors) != size or len(candidates.features) != _FEATURE_BYTES * size * len(
            candidates.feature_names
        ):
            raise InputError("invalid problem: every candidate needs a prior and a row of features")
        if (np.diff(self.mentions) < 0).any():
            raise InputError("invalid problem: candidates must be ordered by mention")
        self.features = _model_features(candidates, config)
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
        """The sorted keys of the linked pairs of entities, and their codes."""
        tails, heads, types = self._links
        forwards = FIRST_LINK + 2 * types
        codes = np.append(forwards, forwards + 1).astype(np.float32)
        # Where two entities are linked in several ways, the lowest code counts; `best_per_pair` keeps the highest.
        lefts, rights, inverted = best_per_pair(np.append(tails, heads), np.append(heads, tails), LINK_CODES - codes)
        # A last key above all others gives every search a place to land.
        keys = np.append(pair_keys(lefts, rights), np.iinfo(np.int64).max)
        return keys, np.append(LINK_CODES - inverted, UNLINKED).astype(np.int64)

    def link_codes(self, left: Ints, right: Ints) -> Ints:
        """Tell how entities are linked, in the codes of `runtime.shapes`."""
        known_keys, codes = self._link_table
        keys = pair_keys(left, right)
        places = np.searchsorted(known_keys, keys)
        return np.where(left == right, SAME_ENTITY, np.where(known_keys[places] == keys, codes[places], UNLINKED))
