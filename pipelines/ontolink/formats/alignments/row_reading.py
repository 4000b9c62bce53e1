"""Turns the rows of a table or of SSSOM JSON into correspondences that keep every cell."""

import logging
import math
from collections.abc import Iterable, Sequence

from ontolink.base.errors import InputError
from ontolink.data.alignment import RELATIONS, Alignment, Correspondence, MappingSet
from ontolink.data.records import (
    EQUIVALENT,
    INCOMPATIBLE,
    NO_TERM,
    PREDICATES,
    UNKNOWN,
    is_denial,
    relation_of,
    relation_of_predicate,
    stated_confidence,
)
from ontolink.formats.alignments.curies import Prefixes, from_iri, split_curie

logger = logging.getLogger(__name__)

Row = tuple[str, dict[str, str]]
"""A row's place, for messages, and its cells that are not empty."""

MELT_NO_PARTNER = "null"
"""What MELT takes for "no partner" in a `%` pair. Anywhere else it is an id like any other."""

# Some matchers add bonuses to a confidence of 1. A score above this is on another scale.
_HIGHEST_CONFIDENCE = 2
_IDS = ("subject_id", "object_id")
_BROKEN_BY_SPACES = (*_IDS, "predicate_id", "predicate_modifier", "relation", "confidence")


def alignment_from_rows(rows: Iterable[Row], mapping_set: MappingSet, name: str, *, is_sssom: bool) -> Alignment:
    """Read rows by SSSOM's column names. Those of a plain table may have a `relation` instead of a predicate."""
    given = list(rows)
    # With neither two ids nor a relation, a row is a note, a total, or work not yet done.
    listed = [
        (place, checked_record(record, place))
        for place, record in given
        if "predicate_id" in record or "relation" in record or all(column in record for column in _IDS)
    ]
    _scale_percentages([record for _, record in listed if "confidence" in record], name)
    cells = _sssom_cells(listed, mapping_set, name) if is_sssom else _plain_cells(listed)
    if left_out := len(given) - len(cells):
        logger.warning("%s: left out %s rows that lack a source or a target", name, f"{left_out:,}")
    return Alignment(cells).with_mapping_set(mapping_set)


def checked_record(record: dict[str, str], place: str) -> dict[str, str]:
    """Check the cells that are interpreted, and put them in SSSOM's form."""
    for column in _BROKEN_BY_SPACES:
        if column in record:
            record[column] = record[column].strip()
    if "predicate_modifier" in record:
        if (modifier := record["predicate_modifier"]).lower() != "not":
            raise InputError(f"{place}: the predicate modifier is {modifier!r}; it can only be Not")
        record["predicate_modifier"] = "Not"
    if (cell := record.get("confidence")) is not None:
        # A confidence has no thousands, so a comma can only be a decimal mark.
        number = cell.removesuffix("%").replace(",", ".")
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{place}: the confidence {cell!r} is not a number")
        record["confidence"] = _from_percent(value) if cell.endswith("%") else number
    return record


def _from_percent(value: float) -> str:
    return str(round(value / 100, 10))


def _scale_percentages(records: Sequence[dict[str, str]], name: str) -> None:
    scores = list(map(stated_confidence, records))
    highest = max(scores, default=0)
    # One mistyped score must not shrink all the others.
    if _HIGHEST_CONFIDENCE < highest <= 100 and 2 * sum(score > 1 for score in scores) >= len(scores):
        logger.warning("%s: the scores go up to %g, so they are read as percentages", name, highest)
        for record in records:
            record["confidence"] = _from_percent(stated_confidence(record))


def _take_relation(record: dict[str, str], place: str) -> str:
    """Return a row's relation, and leave in the record the predicate that says more than the relation, if any."""
    if "relation" in record and "predicate_id" in record:
        symbol, predicate = record.pop("relation"), relation_of(record)
        if symbol.lower() != predicate.lower():
            raise InputError(
                f"{place}: the relation {symbol!r} contradicts the predicate {record['predicate_id']!r}; clear one"
            )
        return predicate
    stated = record.pop("relation", "") or record.pop("predicate_id", EQUIVALENT)
    if ":" not in stated:
        relation = RELATIONS.get(stated.lower()) or relation_of_predicate(stated)
        if relation == UNKNOWN != stated:
            raise InputError(
                f"{place}: {stated!r} is no relation; use =, %, <, >, Close, Related, ? or a SKOS predicate"
            )
        if relation not in PREDICATES or not is_denial(record):
            return relation
        stated = PREDICATES[relation]
    record["predicate_id"] = stated
    return relation_of(record)


def _sssom_cells(rows: Iterable[Row], mapping_set: MappingSet, name: str) -> list[Correspondence]:
    prefixes, undeclared = Prefixes(mapping_set.prefixes), set()

    def identifier(cell: str) -> str:
        prefix, _, local = cell.partition(":")
        if cell == NO_TERM:
            return ""
        if prefix in mapping_set.prefixes and not local.startswith("//"):
            return from_iri(mapping_set.prefixes[prefix] + local)
        if (expanded := prefixes.expand(cell)) == cell and split_curie(cell):
            undeclared.add(prefix)
        return from_iri(expanded)

    cells = []
    for place, record in rows:
        relation = _take_relation(record, place)
        ends = record.get("subject_id", ""), record.get("object_id", "")
        # A row without an id maps a literal, or is not finished. It is kept, and says nothing on any pair.
        source, target = map(identifier, ends)
        relation = relation if all(ends) else UNKNOWN
        cells.append(Correspondence(source, target, stated_confidence(record), relation, records=(record,)))
    if undeclared:
        logger.warning("%s: its curie_map lacks the prefixes %s", name, ", ".join(sorted(undeclared)[:10]))
    return cells


def _plain_cells(rows: Iterable[Row]) -> list[Correspondence]:
    cells = []
    for place, record in rows:
        # An empty cell in a spreadsheet is work not yet done; only an explicit row says "no partner".
        symbol = record.get("relation", record.get("predicate_id"))
        if symbol == INCOMPATIBLE or (symbol == UNKNOWN and "predicate_id" in record):
            absent = ("",) if "predicate_id" in record else ("", MELT_NO_PARTNER)
            record |= {column: NO_TERM for column in _IDS if record.get(column, "") in absent}
        relation = _take_relation(record, place)
        ends = [record.get(column, "") for column in _IDS]
        if not all(ends) or ends == [NO_TERM, NO_TERM]:
            continue
        source, target = ("" if end == NO_TERM else end for end in ends)
        kept = {column: cell for column, cell in record.items() if column not in _IDS or cell == NO_TERM}
        cells.append(Correspondence(source, target, stated_confidence(record), relation, records=(kept,)))
    return cells
