"""Checks given pairs against the two graphs, by their ids and by their labels."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.fuzz import token_set_ratio

from ontolink.base.errors import InputError
from ontolink.base.text import normalise
from ontolink.data.alignment import Alignment, Correspondence, MappingSet
from ontolink.data.graph import Graph
from ontolink.data.records import can_be_inverted
from ontolink.formats.alignments.curies import PLACEHOLDER, Prefixes, is_iri
from ontolink.formats.alignments.identifiers import same_terms

logger = logging.getLogger(__name__)

# Two labels are unrelated below this likeness, out of 100. A label and its correction are far above it.
_RELATED_LABELS = 50
_OTHER_SIDE = {"source": "target", "target": "source"}


class State(Enum):
    """What a graph has for one end of a given pair."""

    NO_PARTNER = auto()
    """The row names no entity here."""
    PRESENT = auto()
    """The entity, and the row gives no label."""
    CONFIRMED = auto()
    """The entity, with the row's label among its names."""
    RENAMED = auto()
    """The entity, under a similar name."""
    UNLIKE = auto()
    """An entity with this id and an unrelated name."""
    RENUMBERED = auto()
    """A term list in which the row's label now belongs to another id."""
    OBSOLETE = auto()
    GONE = auto()


class End(NamedTuple):
    """One end of a given pair: the graph's own id for it, the label that the row states, and how they fit."""

    identifier: str
    label: str
    state: State


class GivenPair(NamedTuple):
    """A given pair, from the source to the target and with the graphs' own ids."""

    cell: Correspondence
    source: End
    target: End
    is_trusted: bool = True
    """False if the labels show that the ids meant other entities, or the row cannot be turned round."""

    @property
    def is_usable(self) -> bool:
        """Whether the pair says something about entities that the graphs have."""
        states = {self.source.state, self.target.state}
        return self.is_trusted and states != {State.NO_PARTNER} and not states & {State.OBSOLETE, State.GONE}


@dataclass(frozen=True)
class FittedPairs:
    """Every row that was given, and what the graphs say of it."""

    pairs: Sequence[GivenPair] = ()
    empty: Alignment = Alignment()  # noqa: RUF009
    """An alignment with the given one's metadata and no rows."""

    @cached_property
    def usable(self) -> Alignment:
        """The rows about the graphs' entities."""
        return self.empty.with_correspondences(pair.cell for pair in self.pairs if pair.is_usable)

    @property
    def others(self) -> Alignment:
        """The rows about entities that are obsolete, gone or not the ones meant."""
        return self.empty.with_correspondences(pair.cell for pair in self.pairs if not pair.is_usable)

    @property
    def whole(self) -> Alignment:
        """All rows."""
        return self.empty.with_correspondences(pair.cell for pair in self.pairs)


def fitted_to(source: Graph, target: Graph, given: Alignment) -> Alignment:
    """Return the usable rows of `fit_pairs`, and warn of the others."""
    fitted = fit_pairs(source, target, given)
    if skipped := sum(not pair.is_usable for pair in fitted.pairs):
        logger.warning("Skipped %s given pairs whose entities the graphs lack", f"{skipped:,}")
    return fitted.usable


def fit_pairs(source: Graph, target: Graph, given: Alignment) -> FittedPairs:
    """Give the rows the graphs' own ids, and turn round those that run from the target to the source.

    No row is dropped. An alignment of other graphs is refused.
    """
    if given.mapping_set.carried:
        given = given.extended(Alignment(given.mapping_set.carried))
        given = given.with_mapping_set(replace(given.mapping_set, carried=()))
    sides = _Side(source, "source"), _Side(target, "target")
    turned = _inverted(given)
    forwards, backwards = _read(given, sides), _read(turned, sides)
    leads = [_lead(one, other) for one, other in zip(forwards, backwards, strict=True)]
    # A row that fits both ways equally runs like most of the others. Equal names settle it if no row does.
    lead_of_set = sum((lead > 0) - (lead < 0) for lead in leads)
    lead_of_set = lead_of_set or _equal_names(forwards, source, target) - _equal_names(backwards, source, target)
    pairs = []
    for forward, backward, lead in zip(forwards, backwards, leads, strict=True):
        if (lead or lead_of_set) >= 0:
            pairs.append(forward)
        elif all(map(can_be_inverted, forward.cell.records)):
            pairs.append(backward)
        else:
            pairs.append(forward._replace(is_trusted=False))
    if count := sum(pair is backward for pair, backward in zip(pairs, backwards, strict=True)):
        logger.info("Turned round %s given pairs that ran from the target to the source", f"{count:,}")
    pairs = _with_trust(pairs, source, target)
    return FittedPairs(pairs, (turned if 2 * count > len(pairs) else given).with_correspondences(()))


def _inverted(given: Alignment) -> Alignment:
    """Turn an alignment round, with the namespaces that it gives to each side's bare ids."""
    turned = given.inverted()
    prefixes = {
        prefix if iri.startswith(PLACEHOLDER) else _OTHER_SIDE.get(prefix, prefix): iri
        for prefix, iri in given.mapping_set.prefixes.items()
    }
    return turned.with_mapping_set(replace(turned.mapping_set, prefixes=prefixes))


class _Side:
    """One graph, in which the ends of given pairs are looked up."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    @cached_property
    def _labels(self) -> set[str]:
        return {normalise(entity.label) for entity in self.graph}

    def ends(self, identifiers: Sequence[str], labels: Sequence[str], mapping_set: MappingSet) -> list[End]:
        graph, prefixes = self.graph, Prefixes(mapping_set.prefixes, self.graph.prefixes)
        own = same_terms(identifiers, graph.row_of, prefixes, self.name)
        own |= same_terms(set(identifiers) - own.keys(), graph.obsolete, prefixes, self.name)
        ends = zip((own.get(identifier, identifier) for identifier in identifiers), labels, strict=True)
        return [End(identifier, label, self._state(identifier, label)) for identifier, label in ends]

    def _state(self, identifier: str, label: str) -> State:
        if not identifier:
            return State.NO_PARTNER
        if identifier not in self.graph:
            return State.OBSOLETE if identifier in self.graph.obsolete else State.GONE
        entity = self.graph[identifier]
        if not label or not entity.names:
            return State.PRESENT
        if label == entity.label:
            return State.CONFIRMED
        stated, names = normalise(label), [normalise(name.text) for name in entity.names]
        if stated in names:
            return State.CONFIRMED
        if not is_iri(identifier) and stated in self._labels:
            return State.RENUMBERED
        is_related = any(token_set_ratio(stated, name) >= _RELATED_LABELS for name in names)
        return State.RENAMED if is_related else State.UNLIKE


def _read(given: Alignment, sides: tuple[_Side, _Side]) -> list[GivenPair]:
    cells = list(given)
    labels = [given.labels(cell) for cell in cells]
    sources, targets = (
        side.ends(identifiers.tolist(), [pair[position] for pair in labels], given.mapping_set)
        for position, (side, identifiers) in enumerate(zip(sides, (given.sources, given.targets), strict=True))
    )
    return [
        GivenPair(_with_ids(cell, source.identifier, target.identifier), source, target)
        for cell, source, target in zip(cells, sources, targets, strict=True)
    ]


def _with_ids(cell: Correspondence, source: str, target: str) -> Correspondence:
    return cell if (source, target) == (cell.source, cell.target) else replace(cell, source=source, target=target)


def _lead(forward: GivenPair, backward: GivenPair) -> int:
    """Return how much better a row fits as it stands than turned round. One right label outweighs two ids."""

    def fit(pair: GivenPair) -> int:
        states = pair.source.state, pair.target.state
        return 3 * states.count(State.CONFIRMED) - states.count(State.GONE)

    return fit(forward) - fit(backward)


def _equal_names(pairs: Sequence[GivenPair], source: Graph, target: Graph) -> int:
    cells = (pair.cell for pair in pairs if pair.cell.source in source and pair.cell.target in target)
    return sum(normalise(source[cell.source].label) == normalise(target[cell.target].label) for cell in cells)


def _with_trust(pairs: list[GivenPair], source: Graph, target: Graph) -> list[GivenPair]:
    """Distrust the rows whose labels show that they mean other entities. Refuse a set that is mostly such rows."""
    wrong_labels = (State.UNLIKE, State.RENUMBERED)
    for graph, ends in ((source, [pair.source for pair in pairs]), (target, [pair.target for pair in pairs])):
        # An IRI names one thing everywhere, but every term list has a code 1.
        states = Counter(end.state for end in ends if not is_iri(end.identifier))
        wrong = sum(states[state] for state in wrong_labels)
        if wrong > max(states[State.CONFIRMED] + states[State.RENAMED], 1):
            example = next(end for end in ends if end.state in wrong_labels)
            raise _other_labels(wrong, example, graph)
    checked = []
    for pair in pairs:
        states = Counter((pair.source.state, pair.target.state))
        is_wrong = states[State.RENUMBERED] or states[State.UNLIKE] == 2
        checked.append(pair._replace(is_trusted=False) if is_wrong else pair)
    if pairs and not any(
        pair.is_trusted and State.GONE not in (pair.source.state, pair.target.state) for pair in checked
    ):
        for pair in pairs:
            for end, graph in ((pair.source, source), (pair.target, target)):
                if end.state in wrong_labels:
                    raise _other_labels(len(pairs), end, graph)
        raise InputError(
            f"none of the {len(pairs):,} given pairs joins an entity of {source.name} with one of {target.name}; "
            f"the first is {pairs[0].cell.source} and {pairs[0].cell.target}"
        )
    return checked


def _other_labels(count: int, example: End, graph: Graph) -> InputError:
    return InputError(
        f"{count:,} given pairs seem to be about other graphs: they call {example.identifier} {example.label!r}, but "
        f"in {graph.name} it is {graph[example.identifier].label!r}. If their ids are right, remove their labels"
    )
