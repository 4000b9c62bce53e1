"""Turns an alignment into SSSOM's header and rows, which TSV and JSON then only spell out."""

import logging
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ontolink.data.alignment import Alignment, Correspondence
from ontolink.data.judgements import ANSWERS, JUDGE_ANSWER
from ontolink.data.records import (
    ANY_PREDICATE,
    EQUIVALENT,
    INCOMPATIBLE,
    NO_TERM,
    PREDICATES,
    relation_of,
    stated_confidence,
)
from ontolink.formats.alignments.curies import PLACEHOLDER, Prefixes, is_iri, split_curie
from ontolink.formats.alignments.match_fields import match_fields
from ontolink.formats.alignments.sssom_slots import COLUMN_ORDER, REFERENCES, REQUIRED_COLUMNS
from ontolink.formats.alignments.standard_prefixes import BUILT_IN_PREFIXES, SSSOM

logger = logging.getLogger(__name__)

UNSPECIFIED_LICENCE = f"{SSSOM}license/unspecified"


@dataclass(frozen=True)
class SssomTable:
    """A mapping set as SSSOM states it."""

    header: dict[str, Any]
    columns: list[str]
    rows: list[dict[str, str]]


def current_records(cell: Correspondence) -> list[dict[str, str]]:
    """Return copies of a pair's records, or one for a pair that has none.

    Where a program has changed the pair's relation or confidence since it was read, the new value counts.
    """
    if not cell.records:
        return [{"confidence": str(cell.bounded_confidence)}]
    records = [dict(record) for record in cell.records]
    is_rescored = abs(cell.confidence - max(map(stated_confidence, records))) > 1e-6  # Files carry six decimals.
    for record in records:
        if is_rescored:
            record["confidence"] = str(cell.bounded_confidence)
        elif not 0 <= (confidence := stated_confidence(record)) <= 1:
            record["confidence"] = str(min(max(confidence, 0.0), 1.0))
        if cell.source and cell.target and "predicate_id" in record and relation_of(record) != cell.relation:
            for column in ("predicate_id", "predicate_label", "predicate_modifier"):
                record.pop(column, None)
    return records


def sssom_table(alignment: Alignment) -> SssomTable:
    """State every row of an alignment, with the rows that it carries. Nothing is added that SSSOM does not require."""
    mapping_set = alignment.mapping_set
    prefixes = Prefixes(mapping_set.prefixes, mapping_set.graph_prefixes)
    whole = alignment.extended(Alignment(mapping_set.carried)) if mapping_set.carried else alignment
    pairs = [(cell, record) for cell in whole.sorted() for record in current_records(cell)]
    # CURIEs that were stated come first, so that no prefix is coined that one of them needs.
    references = _References(prefixes)
    metadata = {
        slot: references.in_header(value) if slot in REFERENCES else value
        for slot, value in mapping_set.metadata.items()
    }
    for cell, row in pairs:
        _complete(row, cell, alignment)
        references.declare(row)
    for cell, row in pairs:
        row["subject_id"] = _id_cell(cell.source, row.get("subject_id"), "source", cell, prefixes)
        row["object_id"] = _id_cell(cell.target, row.get("object_id"), "target", cell, prefixes)
    rows = [row for _, row in pairs]
    header = {"curie_map": _curie_map(mapping_set.prefixes, prefixes.namespaces), **metadata}
    if unknown := [prefix for prefix, namespace in prefixes.namespaces.items() if namespace.startswith(PLACEHOLDER)]:
        logger.info(
            "No namespace is known for %s, so placeholder IRIs stand in. To publish the set, give a curie_map in "
            "--metadata.",
            ", ".join(f"{prefix}:" for prefix in unknown[:10]),
        )
    header.setdefault("license", UNSPECIFIED_LICENCE)
    if "mapping_set_id" not in header:
        identity = ascii([(cell.source, cell.target, cell.relation) for cell, _ in pairs])
        header["mapping_set_id"] = f"{SSSOM}mappings/{uuid.uuid5(uuid.NAMESPACE_URL, identity)}"
    return SssomTable(header, _columns(mapping_set.columns, rows), rows)


def _complete(row: dict[str, str], cell: Correspondence, alignment: Alignment) -> None:
    """Fill in the cells that SSSOM requires, the labels, and the provenance of a pair that ontolink found."""
    if "predicate_id" not in row:
        is_rejected = cell.relation == INCOMPATIBLE
        row["predicate_id"] = PREDICATES.get(EQUIVALENT if is_rejected else cell.relation, ANY_PREDICATE)
        if is_rejected and cell.source and cell.target:
            row["predicate_modifier"] = "Not"
    left, right = alignment.source_entities.get(cell.source), alignment.target_entities.get(cell.target)
    for column, entity in (("subject_label", left), ("object_label", right)):
        if entity and entity.label:
            row.setdefault(column, entity.label)
    if not cell.records and (provenance := alignment.mapping_set.provenance):
        # A value in the header holds for every row, and the user may have put one there.
        row |= {column: value for column, value in provenance.items() if column not in alignment.mapping_set.metadata}
        names = match_fields(left, right) if left and right and cell.relation == EQUIVALENT else {}
        is_lexical = names and not any(stage.endswith("Scorer") for stage in cell.evidence)
        row |= names
        if answer := ANSWERS.get(cell.evidence.get(JUDGE_ANSWER, -1)):
            row.setdefault("comment", f"An automated judge answered {answer}.")
        row.setdefault("mapping_justification", "semapv:LexicalMatching" if is_lexical else "semapv:CompositeMatching")
    row.setdefault("mapping_justification", "semapv:UnspecifiedMatching")


def _id_cell(identifier: str, stated: str | None, side: str, cell: Correspondence, prefixes: Prefixes) -> str:
    if not identifier:
        return stated or (NO_TERM if cell.relation == INCOMPATIBLE or not cell.records else "")
    # The spelling of the file that was read stays, as long as it still means this entity.
    if stated and split_curie(stated) and prefixes.expand(stated) == prefixes.iri(identifier, side):
        return prefixes.curie(stated, side)
    return prefixes.curie(identifier, side)


class _References:
    """Makes sure that the cells which must hold CURIEs do, and that their prefixes are declared."""

    def __init__(self, prefixes: Prefixes) -> None:
        self._prefixes = prefixes
        self._cells: dict[str, str] = {}

    def _curies(self, cell: str) -> str:
        if cell not in self._cells:
            items = [item.strip() for item in cell.split("|")]
            curies = [self._prefixes.curie(item) if is_iri(item) or split_curie(item) else item for item in items]
            self._cells[cell] = cell if curies == items else "|".join(curies)
        return self._cells[cell]

    def in_header(self, value: object) -> object:
        if isinstance(value, list):
            return [self.in_header(item) for item in value]
        return self._curies(value) if isinstance(value, str) else value

    def declare(self, row: dict[str, str]) -> None:
        for column in [column for column in row if column in REFERENCES]:
            row[column] = self._curies(row[column])
            # A person's name in the place of an id would make the file invalid.
            if column in ("author_id", "reviewer_id", "creator_id") and ":" not in row[column]:
                label = column.replace("_id", "_label")
                row[label] = "|".join(dict.fromkeys(filter(None, (row.get(label), row.pop(column)))))


def _curie_map(declared: Mapping[str, str], used: Mapping[str, str]) -> dict[str, str]:
    """Keep what a set declared, apart from second prefixes for one namespace, and add what it lacks."""
    added = {
        prefix: namespace
        for prefix, namespace in sorted(used.items())
        if not (declared and prefix not in declared and BUILT_IN_PREFIXES.get(prefix) == namespace)
    }
    in_use = set(used.values())
    kept = {prefix: namespace for prefix, namespace in declared.items() if prefix in used or namespace not in in_use}
    return kept | added


def _columns(as_read: tuple[str, ...], rows: list[dict[str, str]]) -> list[str]:
    filled = dict.fromkeys(column for row in rows for column in row)
    if not as_read:
        filled |= dict.fromkeys(("subject_label", "object_label"))
    standard = [column for column in COLUMN_ORDER if column in filled or column in REQUIRED_COLUMNS]
    return list(dict.fromkeys([*as_read, *standard, *filled]))
