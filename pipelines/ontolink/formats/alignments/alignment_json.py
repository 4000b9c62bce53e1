"""Alignments as JSON, with each pair's labels and evidence."""

from typing import IO

import msgspec

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import as_text
from ontolink.data.alignment import EQUIVALENT, Alignment, Correspondence


class _Pair(msgspec.Struct):
    source: str
    target: str
    confidence: float = 1.0
    relation: str = EQUIVALENT
    source_label: str = ""
    target_label: str = ""
    evidence: dict[str, float] = {}


class _File(msgspec.Struct):
    correspondences: list[_Pair]


def write_json(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write one object with the list "correspondences"."""
    pairs = [
        _Pair(
            c.source,
            c.target,
            c.bounded_confidence,
            c.relation,
            *alignment.labels(c),
            {k: round(v, 6) for k, v in c.evidence.items()},
        )
        for c in alignment.sorted()
    ]
    stream.write(msgspec.json.format(msgspec.json.encode(_File(pairs))) + b"\n")


def read_json(stream: IO[bytes], name: str) -> Alignment:
    """Read what `write_json` wrote."""
    try:
        pairs = msgspec.json.decode(as_text(stream).read(), type=_File).correspondences
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name}: this is not an alignment in JSON: {one_line(error)}") from error
    return Alignment(Correspondence(p.source, p.target, p.confidence, p.relation, p.evidence) for p in pairs)
