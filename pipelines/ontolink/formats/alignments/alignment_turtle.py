"""Alignments as RDF links, for loading beside the two graphs."""

import io
import re
from typing import IO, TYPE_CHECKING
from urllib.parse import quote

from ontolink.data.alignment import EQUIVALENT, Alignment, Correspondence
from ontolink.data.graph import Family, Kind
from ontolink.data.records import PREDICATES, is_denial
from ontolink.formats.alignments.curies import Prefixes
from ontolink.formats.alignments.sssom_rows import current_records
from ontolink.formats.alignments.standard_prefixes import BUILT_IN_PREFIXES

if TYPE_CHECKING:
    import rdflib

_OWL_PREDICATES = {
    Family.CLASS: "owl:equivalentClass",
    Family.PROPERTY: "owl:equivalentProperty",
    Family.INSTANCE: "owl:sameAs",
}
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def is_link(cell: Correspondence) -> bool:
    """Tell whether a triple can state a correspondence. None can deny a predicate."""
    return bool(cell.source and cell.target and (cell.relation in PREDICATES or _stated_predicates(cell)))


def _stated_predicates(cell: Correspondence) -> list[str]:
    records = current_records(cell) if cell.records else ()
    return [record["predicate_id"] for record in records if "predicate_id" in record and not is_denial(record)]


def write_turtle(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write one triple per link, with the predicate that its row states, if any."""
    prefixes = Prefixes(alignment.mapping_set.prefixes, alignment.mapping_set.graph_prefixes)
    declared = ("owl", "rdf", "skos")

    def term(identifier: str, side: str) -> str:
        return f"<{_NOT_IN_IRI.sub(lambda found: quote(found[0]), prefixes.iri(identifier, side))}>"

    stream.writelines(f"@prefix {name}: <{BUILT_IN_PREFIXES[name]}> .\n".encode() for name in declared)
    for cell in filter(is_link, alignment.sorted()):
        for predicate in dict.fromkeys(_stated_predicates(cell) or [_predicate(alignment, cell)]):
            prefix, _, local = predicate.partition(":")
            verb = predicate if prefix in declared and local.isalpha() else term(predicate, "source")
            stream.write(f"{term(cell.source, 'source')} {verb} {term(cell.target, 'target')} .\n".encode())


def _predicate(alignment: Alignment, cell: Correspondence) -> str:
    """OWL's predicates make claims about the kinds; where those are unknown, or one is a concept, SKOS is safe."""
    entities = alignment.source_entities.get(cell.source), alignment.target_entities.get(cell.target)
    kinds = [Kind.CONCEPT if entity is None else entity.kind for entity in entities]
    if cell.relation != EQUIVALENT or Kind.CONCEPT in kinds or kinds[0].family != kinds[1].family:
        return PREDICATES[cell.relation]
    return _OWL_PREDICATES[kinds[0].family]


def to_rdflib(alignment: Alignment) -> "rdflib.Graph":
    """Return an alignment's links as an rdflib graph."""
    import rdflib

    write_turtle(alignment, stream := io.BytesIO())
    return rdflib.Graph().parse(data=stream.getvalue(), format="turtle")
