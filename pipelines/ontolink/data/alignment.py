"""Correspondences between the entities of two graphs."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ontolink.base.arrays import Bools, Floats, Ints, among, ints
from ontolink.base.errors import InputError
from ontolink.data.conflicts import Conflict
from ontolink.data.graph import Entity
from ontolink.data.records import BROADER as BROADER
from ontolink.data.records import EQUIVALENT as EQUIVALENT
from ontolink.data.records import INCOMPATIBLE as INCOMPATIBLE
from ontolink.data.records import UNKNOWN as UNKNOWN
from ontolink.data.records import Record, inverted_record, other_side

NO_PARTNER = ("",)
"""An incompatibility with an empty text in place of an entity says that the other has no partner at all."""
RELATIONS = {
    symbol.lower(): symbol
    for symbol in ("=", "%", "<", ">", "InstanceOf", "HasInstance", "~>", "PartOf", "HasA", "Related", "Close")
}
"""The relations of the Alignment format, by their lower-case form."""

_INVERSES = {"<": ">", "InstanceOf": "HasInstance", "PartOf": "HasA"}
_INVERSES |= {inverse: relation for relation, inverse in _INVERSES.items()}


@dataclass(frozen=True, slots=True)
class Correspondence:
    """One statement about a source entity and a target entity."""

    source: str
    target: str
    confidence: float = 1.0
    relation: str = EQUIVALENT
    evidence: Mapping[str, float] = field(default_factory=dict, compare=False)
    """The score that each stage gave."""
    extensions: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Other tools' annotations, by IRI. They pass through unchanged."""
    records: tuple[Record, ...] = field(default=(), compare=False)
    """The rows of a mapping file that state this, such as one by each curator. Each holds its cells by SSSOM column."""

    @property
    def bounded_confidence(self) -> float:
        """The confidence as files carry it: from 0 to 1, with six decimals."""
        return round(min(max(float(self.confidence), 0.0), 1.0), 6)


@dataclass(frozen=True)
class MappingSet:
    """What holds for an alignment as a whole, in SSSOM's terms."""

    metadata: Mapping[str, Any] = field(default_factory=dict)
    """SSSOM's header without its `curie_map`: the licence, the set's id, and so on."""
    prefixes: Mapping[str, str] = field(default_factory=dict)
    """The `curie_map`: each prefix with its namespace."""
    columns: tuple[str, ...] = ()
    """The columns of the file that was read, in order."""
    graph_prefixes: Mapping[str, str] = field(default_factory=dict)
    """The prefixes that the graphs declare. Only those that a row needs are written."""
    provenance: Record = field(default_factory=dict)
    """The tool, date and source versions of the pairs that ontolink found, which are those without records."""
    carried: tuple[Correspondence, ...] = ()
    """Known rows that are no part of a match's result: denials, and rows about entities that the graphs lack.

    SSSOM output holds them, so that the file can be the next run's known pairs.
    """


class StageCount(NamedTuple):
    """The size of the alignment after one stage."""

    stage: str
    pairs: int
    certain: int


class Alignment:
    """A set of correspondences. Stages return a new one and leave their input as it was.

    It is stored by column, so that a stage can handle millions of candidates at once; iterating gives
    `Correspondence` objects. Of several with the same entities and relation, the most confident is kept,
    with the records of them all.
    """

    def __init__(self, correspondences: Iterable[Correspondence] = ()) -> None:
        distinct: dict[tuple[str, str, str], Correspondence] = {}
        records: dict[tuple[str, str, str], list[Record]] = {}
        for cell in correspondences:
            key = (cell.source, cell.target, cell.relation)
            if key in distinct:
                records.setdefault(key, list(distinct[key].records)).extend(cell.records)
            if key not in distinct or cell.confidence > distinct[key].confidence:
                distinct[key] = cell
        listed = list(distinct.values())
        self.sources = _objects([cell.source for cell in listed])
        self.targets = _objects([cell.target for cell in listed])
        self.relations = _objects([cell.relation for cell in listed])
        self.confidences: Floats = _finite([cell.confidence for cell in listed])
        self.evidence: dict[str, Floats] = {
            name: np.array([cell.evidence.get(name, np.nan) for cell in listed])
            for name in dict.fromkeys(name for cell in listed for name in cell.evidence)
        }
        """One column per score; NaN where a pair has none."""
        self._notes = _objects(
            [_notes(cell.extensions, tuple(records.get(key, cell.records))) for key, cell in distinct.items()]
        )
        self.stage_counts: tuple[StageCount, ...] = ()
        """How a pipeline arrived at this alignment."""
        self.conflicts: tuple[Conflict, ...] = ()
        """The pairs that the conflict filter removed, each with the reason."""
        self.extensions: Mapping[str, str] = {}
        self.mapping_set = MappingSet()
        self.source_entities: Mapping[str, Entity] = {}
        """What is known of the entities, for the formats that carry labels or depend on kinds."""
        self.target_entities: Mapping[str, Entity] = {}

    @classmethod
    def from_columns(cls, sources: np.ndarray, targets: np.ndarray, confidences: ArrayLike) -> "Alignment":
        """Build equivalences from object arrays of IRIs. The pairs must be distinct."""
        alignment = cls()
        alignment.sources, alignment.targets = sources, targets
        alignment.relations = _objects([EQUIVALENT]).repeat(len(sources))
        alignment.confidences = _finite(confidences)
        alignment._notes = np.full(len(sources), None)
        return alignment

    def __len__(self) -> int:
        return len(self.sources)

    def __repr__(self) -> str:
        return f"<Alignment of {len(self):,} correspondences>"

    def __iter__(self) -> Iterator[Correspondence]:
        scores = {name: column.tolist() for name, column in self.evidence.items()}
        for row, confidence in enumerate(self.confidences.tolist()):
            evidence = {name: column[row] for name, column in scores.items() if column[row] == column[row]}
            extensions, records = self._notes[row] or ({}, ())
            yield Correspondence(
                self.sources[row], self.targets[row], confidence, self.relations[row], evidence, extensions, records
            )

    def annotated(self) -> "Alignment":
        """Keep the rows that have records or extensions."""
        return self.select(self._notes.astype(bool))

    def described_by(self, sources: Mapping[str, Entity], targets: Mapping[str, Entity]) -> "Alignment":
        """Attach the entities, by IRI."""
        result = copy(self)
        result.source_entities, result.target_entities = sources, targets
        return result

    def with_mapping_set(self, mapping_set: MappingSet) -> "Alignment":
        """Replace what holds for the alignment as a whole."""
        result = copy(self)
        result.mapping_set = mapping_set
        return result

    def with_correspondences(self, correspondences: Iterable[Correspondence]) -> "Alignment":
        """Replace the rows, and keep the metadata and the entities."""
        return self.select(np.zeros(len(self), bool)).extended(Alignment(correspondences))

    def labels(self, cell: Correspondence) -> tuple[str, str]:
        """Return the labels of a pair's entities; empty where they are not known."""
        left, right = self.source_entities.get(cell.source), self.target_entities.get(cell.target)
        stated = cell.records[0] if cell.records else {}
        return (
            left.label if left else stated.get("subject_label", "").strip(),
            right.label if right else stated.get("object_label", "").strip(),
        )

    def pairs(self, relation: str = EQUIVALENT) -> set[tuple[str, str]]:
        """Return the (source, target) pairs that stand in one relation."""
        wanted = self.relations == relation
        return set(zip(self.sources[wanted], self.targets[wanted], strict=True))

    def among(self, pairs: set[tuple[str, str]]) -> Bools:
        """Mark the rows whose entities are one of `pairs`."""
        return np.fromiter((pair in pairs for pair in zip(self.sources, self.targets, strict=True)), bool, len(self))

    def marked(self, keys: Container[tuple[str, str, str]]) -> Bools:
        """Mark the rows whose source, target and relation are one of `keys`."""
        return np.fromiter(map(keys.__contains__, self._keys()), bool, len(self))

    def is_between(self, source: Container[str], target: Container[str]) -> Bools:
        """Mark the rows whose two entities are in these graphs."""
        pairs = zip(self.sources, self.targets, strict=True)
        return np.fromiter((left in source and right in target for left, right in pairs), bool, len(self))

    def between(self, source: Container[str], target: Container[str]) -> "Alignment":
        """Keep the rows about these graphs' entities, including those that deny one of them a partner."""
        is_refusal = self.is_between(source, NO_PARTNER) | self.is_between(NO_PARTNER, target)
        is_denial = (self.relations == INCOMPATIBLE) | (self.relations == UNKNOWN)
        return self.select(self.is_between(source, target) | (is_refusal & is_denial))

    def select(self, rows: Bools | Ints) -> "Alignment":
        """Keep the marked or listed rows."""
        result = copy(self)
        result.sources, result.targets, result.relations = self.sources[rows], self.targets[rows], self.relations[rows]
        result.confidences, result._notes = self.confidences[rows], self._notes[rows]
        result.evidence = {name: column[rows] for name, column in self.evidence.items()}
        return result

    def with_evidence(self, scores: Mapping[str, Floats]) -> "Alignment":
        """Record one more score per row under each name."""
        result = copy(self)
        result.evidence = {**self.evidence, **scores}
        return result

    def rescored(self, stage: str, confidences: ArrayLike) -> "Alignment":
        """Replace the confidences, and keep them as evidence under the stage's name."""
        scores = _finite(confidences)
        result = self.with_evidence({stage: scores})
        result.confidences = scores
        return result

    def without_evidence(self, name: str) -> "Alignment":
        """Forget the scores under one name."""
        result = copy(self)
        result.evidence = {other: column for other, column in self.evidence.items() if other != name}
        return result

    def union(self, other: "Alignment") -> "Alignment":
        """Append the rows of `other` that are not here already."""
        if len(self) and len(other):
            # Only the rows that may be in both go into a set, which for millions would take a gigabyte.
            own_hashes, other_hashes = (ints(map(hash, part._keys())) for part in (self, other))
            present = set(self.select(among(own_hashes, other_hashes))._keys())
            other = other.select(~other.marked(present))
        return self.extended(other)

    def _keys(self) -> Iterator[tuple[str, str, str]]:
        return zip(self.sources.tolist(), self.targets.tolist(), self.relations.tolist(), strict=True)

    def extended(self, other: "Alignment") -> "Alignment":
        """Append rows that are known to be new."""
        result = copy(self)
        for column in ("sources", "targets", "relations", "confidences", "_notes"):
            setattr(result, column, np.concatenate([getattr(self, column), getattr(other, column)]))
        result.evidence = {
            name: np.concatenate([part.evidence.get(name, np.full(len(part), np.nan)) for part in (self, other)])
            for name in {**self.evidence, **other.evidence}
        }
        return result

    def inverted(self) -> "Alignment":
        """Say the same from the target's side."""
        result = self.with_relations([_INVERSES.get(relation, relation) for relation in map(str, self.relations)])
        result.sources, result.targets = self.targets, self.sources
        result.source_entities, result.target_entities = self.target_entities, self.source_entities
        result._notes = _objects([notes and (notes[0], tuple(map(inverted_record, notes[1]))) for notes in self._notes])
        metadata = {other_side(slot): value for slot, value in self.mapping_set.metadata.items()}
        result.mapping_set = replace(self.mapping_set, metadata=metadata)
        return result

    def with_relations(self, relations: Sequence[str]) -> "Alignment":
        """Replace each row's relation."""
        result = copy(self)
        result.relations = _objects(relations)
        return result

    def entity_numbers(self) -> tuple[Ints, Ints]:
        """Number each row's source and target, in the order of their IRIs."""
        return _sorted_numbers(self.sources), _sorted_numbers(self.targets)

    def sorted(self) -> "Alignment":
        """Order the rows by source, target and relation."""
        sources, targets = self.entity_numbers()
        return self.select(np.lexsort((_sorted_numbers(self.relations), targets, sources)))


def _notes(extensions: Mapping[str, str], records: tuple[Record, ...]) -> object:
    """Put both in one cell, so that millions of candidates, which have neither, pay for one empty column only."""
    return (extensions, records) if extensions or records else None


def _objects(items: Sequence[object]) -> np.ndarray:
    return np.fromiter(items, object, len(items))


def _finite(confidences: ArrayLike) -> Floats:
    values = np.asarray(confidences, np.float64)
    if not np.isfinite(values).all():
        raise InputError("a confidence is not a finite number")
    return values


def _sorted_numbers(texts: np.ndarray) -> Ints:
    listed = texts.tolist()
    numbers = {text: number for number, text in enumerate(sorted(dict.fromkeys(listed)))}
    return ints(map(numbers.__getitem__, listed))
