"""Alignments as JSON: ontolink's own, which has each pair's evidence, and SSSOM's."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import msgspec

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import as_text
from ontolink.data.alignment import EQUIVALENT, Alignment, Correspondence, MappingSet
from ontolink.data.graph import Entity, Kind, Name
from ontolink.formats.alignments.row_reading import Row, alignment_from_rows, checked_record
from ontolink.formats.alignments.sssom_metadata import as_mapping_set, with_user_metadata
from ontolink.formats.alignments.sssom_rows import sssom_table
from ontolink.formats.alignments.sssom_slots import LISTS, NUMBERS

_ENCODER = msgspec.json.Encoder(enc_hook=str)


class _Pair(msgspec.Struct):
    source: str
    target: str
    confidence: float = 1.0
    relation: str = EQUIVALENT
    source_label: str = ""
    target_label: str = ""
    evidence: dict[str, float] = {}
    extensions: Mapping[str, str] | msgspec.UnsetType = msgspec.UNSET
    records: tuple[Mapping[str, str], ...] | msgspec.UnsetType = msgspec.UNSET


class _File(msgspec.Struct, omit_defaults=True):
    correspondences: list[_Pair]
    metadata: dict[str, Any] = {}
    columns: tuple[str, ...] = ()
    provenance: dict[str, str] = {}
    extensions: dict[str, str] = {}


def write_json(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write one object with the list "correspondences"."""
    pairs = [
        _Pair(
            cell.source,
            cell.target,
            cell.bounded_confidence,
            cell.relation,
            *alignment.labels(cell),
            {stage: round(score, 6) for stage, score in cell.evidence.items()},
            cell.extensions or msgspec.UNSET,
            cell.records or msgspec.UNSET,
        )
        for cell in alignment.sorted()
    ]
    about = alignment.mapping_set
    metadata = {**({"curie_map": about.prefixes} if about.prefixes else {}), **about.metadata}
    _write(_File(pairs, metadata, about.columns, dict(about.provenance), dict(alignment.extensions)), stream)


def write_sssom_json(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write SSSOM JSON."""
    table = sssom_table(alignment)
    mappings = [
        {column: _typed(column, row[column]) for column in table.columns if row.get(column)} for row in table.rows
    ]
    header = {slot: _typed(slot, value) if isinstance(value, str) else value for slot, value in table.header.items()}
    # sssom-py takes the prefixes from a JSON-LD context, and the specification from the curie_map.
    _write({**header, "mappings": mappings, "@context": header["curie_map"]}, stream)


def _typed(slot: str, text: str) -> object:
    if slot in NUMBERS:
        with suppress(ValueError):
            return float(text)
    return text.split("|") if slot in LISTS else text


def _write(content: object, stream: IO[bytes]) -> None:
    stream.write(msgspec.json.format(_ENCODER.encode(content)) + b"\n")


def read_json(stream: IO[bytes], name: str, user: MappingSet) -> Alignment:
    """Read either kind of JSON."""
    try:
        content = msgspec.json.decode(as_text(stream).read(), type=dict[str, Any])
        if "correspondences" in content or not content.keys() & {"mappings", "mapping_set_id"}:
            return _from_own(msgspec.convert(content, _File), name, user)
        mappings = msgspec.convert(content.pop("mappings", []), list[dict[str, Any]])
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"{name}: this is not an alignment in JSON: {one_line(error)}") from error
    declared = as_mapping_set({slot: value for slot, value in content.items() if not slot.startswith("@")}, name)
    rows = list(_rows(mappings, name))
    used = {text.partition(":")[0] for _, row in rows for cell in row.values() for text in cell.split("|")}
    context = content.get("@context")
    in_context = {
        prefix: namespace
        for prefix, entry in (context.items() if isinstance(context, dict) else ())
        if prefix in used and isinstance(namespace := entry.get("@id") if isinstance(entry, dict) else entry, str)
    }
    mapping_set = with_user_metadata(replace(declared, prefixes={**in_context, **declared.prefixes}), user)
    return alignment_from_rows(rows, mapping_set, name, is_sssom=True)


def _rows(mappings: list[dict[str, Any]], name: str) -> Iterator[Row]:
    for number, mapping in enumerate(mappings, 1):
        cells = {
            slot: "|".join(map(str, value)) if isinstance(value, list) else str(value)
            for slot, value in mapping.items()
            if value is not None
        }
        yield f"{name}, mapping {number}", {slot: cell for slot, cell in cells.items() if cell.strip()}


def _from_own(file: _File, name: str, user: MappingSet) -> Alignment:
    pairs = file.correspondences
    alignment = Alignment(
        Correspondence(
            *(pair.source, pair.target, pair.confidence, pair.relation, pair.evidence, pair.extensions or {}),
            records=tuple(checked_record(dict(record), name) for record in pair.records or ()),
        )
        for pair in pairs
    )
    alignment.extensions = file.extensions
    sources = _labelled({pair.source: pair.source_label for pair in pairs if not pair.records})
    targets = _labelled({pair.target: pair.target_label for pair in pairs if not pair.records})
    mapping_set = replace(as_mapping_set(file.metadata, name), columns=file.columns, provenance=file.provenance)
    return alignment.described_by(sources, targets).with_mapping_set(with_user_metadata(mapping_set, user))


def _labelled(labels: Mapping[str, str]) -> dict[str, Entity]:
    return {iri: Entity(iri, Kind.CONCEPT, (Name(label),)) for iri, label in labels.items() if label}
