"""Alignments as tables: SSSOM TSV, and plain CSV."""

import codecs
import csv
import math
import uuid
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

import yaml

from ontolink import __version__
from ontolink.base.errors import InputError, one_line
from ontolink.base.files import as_text
from ontolink.base.text import split_iri
from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, NO_PARTNER, RELATIONS, UNKNOWN, Alignment, Correspondence
from ontolink.data.graph import Entity, Kind, Name
from ontolink.formats.alignments.curies import BUILT_IN_PREFIXES, SSSOM, Prefixes, as_iri, from_iri
from ontolink.formats.tables import find_header, read_table, write_rows

PREDICATES = {
    "=": "skos:exactMatch",
    "<": "skos:broadMatch",
    ">": "skos:narrowMatch",
    "Close": "skos:closeMatch",
    "Related": "skos:relatedMatch",
    "InstanceOf": "rdf:type",
}
ANY_PREDICATE = "skos:mappingRelation"
NO_TERM = "sssom:NoTermFound"
UNSPECIFIED_LICENCE = f"{SSSOM}license/unspecified"

_RELATION_OF_PREDICATE = {
    predicate.partition(":")[2].lower(): relation for relation, predicate in PREDICATES.items()
} | {
    **dict.fromkeys(("equivalentclass", "equivalentproperty", "sameas"), EQUIVALENT),
    **dict.fromkeys(("subclassof", "subpropertyof"), "<"),
    **dict.fromkeys(("hasdbxref", "seealso"), "Related"),
}
_KEPT_COLUMNS = ("author_id", "author_label", "comment")
_COLUMNS = {
    "source": ("subjectid", "source", "sourceid", "entity1"),
    "target": ("objectid", "target", "targetid", "entity2"),
    "relation": ("predicateid", "relation", "predicate"),
    "modifier": ("predicatemodifier",),
    "confidence": ("confidence", "measure", "score"),
    "source_label": ("subjectlabel", "sourcelabel"),
    "target_label": ("objectlabel", "targetlabel"),
    "mapping_justification": ("mappingjustification",),
    **{column: (column.replace("_", ""),) for column in _KEPT_COLUMNS},
}


def read_alignment_table(stream: IO[bytes], name: str) -> Alignment:
    """Read SSSOM, or a table with the columns source and target, and perhaps confidence and relation."""
    lines = iter(as_text(stream))
    first = list(islice(lines, 2000))
    is_sssom = find_header(first, {"subject": ("subjectid",)}, ["subject"]) is not None
    above, rows = read_table(chain(first, lines), name, _COLUMNS, ("source", "target"))
    namespaces = BUILT_IN_PREFIXES | _curie_map(above, name) if is_sssom else None
    cells, sides = [], (dict[str, Entity](), dict[str, Entity]())
    for place, row in rows:
        source, target = (_identifier(row[side], namespaces, place) for side in ("source", "target"))
        relation = _relation(row, place)
        if source in NO_PARTNER and target in NO_PARTNER:
            continue
        if source in NO_PARTNER or target in NO_PARTNER:
            # An empty cell in a spreadsheet is work not yet done; only an explicit row says "no partner".
            if relation != INCOMPATIBLE and NO_TERM not in (row["source"], row["target"]):
                continue
            relation = INCOMPATIBLE
        notes = {SSSOM + column: row[column] for column in (*_KEPT_COLUMNS, "mapping_justification") if row[column]}
        cells.append(Correspondence(source, target, _confidence(row["confidence"], place), relation, {}, notes))
        for entities, iri, label in zip(
            sides, (source, target), (row["source_label"], row["target_label"]), strict=True
        ):
            entities[iri] = Entity(iri, Kind.CONCEPT, (Name(label),))
    return Alignment(cells).described_by(*sides)


def _curie_map(lines: Iterable[str], name: str) -> dict[str, str]:
    """Read the YAML in the comment lines, which a spreadsheet pads with separators and sometimes quotes."""
    trimmed = (line.rstrip().rstrip("\t,;") for line in lines)
    unquoted = (next(csv.reader([line], delimiter="\t"))[0] if line.startswith('"#') else line for line in trimmed)
    try:
        metadata = yaml.load("\n".join(line[1:] for line in unquoted if line.startswith("#")), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name}: the SSSOM header is not valid YAML: {one_line(error)}") from error
    declared = metadata.get("curie_map") if isinstance(metadata, dict) else None
    return (
        {prefix: iri for prefix, iri in declared.items() if isinstance(iri, str)} if isinstance(declared, dict) else {}
    )


def _identifier(cell: str, namespaces: dict[str, str] | None, place: str) -> str:
    prefix, _, local = cell.partition(":")
    if cell == NO_TERM:
        return ""
    if namespaces is None or not cell or local.startswith("//"):
        return cell
    if prefix not in namespaces:
        raise InputError(f"{place}: the prefix of {cell!r} is not in the header's curie_map")
    return from_iri(namespaces[prefix] + local)


def _relation(row: dict[str, str], place: str) -> str:
    stated = row["relation"] or EQUIVALENT
    relation = RELATIONS.get(stated.lower()) or _RELATION_OF_PREDICATE.get(split_iri(stated)[1].lower())
    if relation is None and ":" not in stated and stated != UNKNOWN:
        raise InputError(f"{place}: {stated!r} is no relation; use =, %, <, >, Close, Related, ? or a SKOS predicate")
    if row["modifier"]:
        if row["modifier"].lower() != "not":
            raise InputError(f"{place}: the predicate modifier is {row['modifier']!r}; it can only be Not")
        return INCOMPATIBLE if relation == EQUIVALENT else UNKNOWN
    return relation or UNKNOWN


def _confidence(cell: str, place: str) -> float:
    try:
        # A confidence is at most 1, so a comma can only be a decimal mark.
        value = float(cell.removesuffix("%").replace(",", ".") or 1) / (100 if cell.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{place}: the confidence {cell!r} is not a number")
    return value


def write_csv(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write the four columns that MELT reads, then the labels."""
    # Without the mark, Excel takes UTF-8 for a local code page.
    stream.write(codecs.BOM_UTF8)
    rows = ((c.source, c.target, c.bounded_confidence, c.relation, *alignment.labels(c)) for c in alignment.sorted())
    write_rows(
        chain([("source", "target", "confidence", "relation", "source_label", "target_label")], rows), stream, ","
    )


def write_sssom(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write SSSOM 1.0 TSV."""
    prefixes = Prefixes()
    rows = list(_sssom_rows(alignment, prefixes))
    metadata = {
        "curie_map": prefixes.namespaces,
        "license": UNSPECIFIED_LICENCE,
        "mapping_set_id": f"{SSSOM}mappings/{uuid.uuid5(uuid.NAMESPACE_URL, ascii(rows))}",
        "mapping_tool": "ontolink",
        "mapping_tool_version": __version__,
    }
    stream.writelines(f"#{line}\r\n".encode() for line in yaml.safe_dump(metadata, width=math.inf).splitlines())
    header = ["subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label"]
    write_rows([[*header, "mapping_justification", "confidence", *_KEPT_COLUMNS], *rows], stream, "\t")


def _sssom_rows(alignment: Alignment, prefixes: Prefixes) -> Iterator[list[object]]:
    for cell in alignment.sorted():
        subject, object_ = (
            NO_TERM if iri in NO_PARTNER else prefixes.curie(as_iri(iri, side))
            for iri, side in ((cell.source, "source"), (cell.target, "target"))
        )
        predicate = PREDICATES.get(EQUIVALENT if cell.relation == INCOMPATIBLE else cell.relation, ANY_PREDICATE)
        modifier = "Not" if cell.relation == INCOMPATIBLE and NO_TERM not in (subject, object_) else ""
        notes = {column: cell.extensions.get(SSSOM + column, "") for column in _KEPT_COLUMNS}
        if any(
            author.partition(":")[0] not in BUILT_IN_PREFIXES for author in filter(None, notes["author_id"].split("|"))
        ):
            notes["author_id"], notes["author_label"] = "", notes["author_label"] or notes["author_id"]
        left, right = alignment.labels(cell)
        yield [
            subject,
            left,
            predicate,
            modifier,
            object_,
            right,
            _justification(cell),
            cell.bounded_confidence,
            *notes.values(),
        ]


def _justification(cell: Correspondence) -> str:
    if stated := cell.extensions.get(f"{SSSOM}mapping_justification"):
        return stated
    if "KnownPairs" in cell.evidence:
        return "semapv:ManualMappingCuration"
    if not cell.evidence:
        return "semapv:UnspecifiedMatching"
    return (
        "semapv:CompositeMatching"
        if any(name.endswith("Scorer") for name in cell.evidence)
        else "semapv:LexicalMatching"
    )
