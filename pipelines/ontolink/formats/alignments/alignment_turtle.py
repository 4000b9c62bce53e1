"""Alignments as RDF links, for loading beside the two graphs."""

import io
import re
from typing import IO, TYPE_CHECKING
from urllib.parse import quote

from ontolink.data.alignment import EQUIVALENT, Alignment, Correspondence
from ontolink.data.graph import Family, Kind
from ontolink.formats.alignments.alignment_tables import PREDICATES
from ontolink.formats.alignments.curies import BUILT_IN_PREFIXES, as_iri

if TYPE_CHECKING:
    import rdflib

_OWL_PREDICATES = {
    Family.CLASS: "owl:equivalentClass",
    Family.PROPERTY: "owl:equivalentProperty",
    Family.INSTANCE: "owl:sameAs",
}
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def write_turtle(alignment: Alignment, stream: IO[bytes]) -> None:
    """Write one triple per pair. Rejections, and relations that have no predicate, are no links and are left out."""
    stream.writelines(f"@prefix {name}: <{BUILT_IN_PREFIXES[name]}> .\n".encode() for name in ("owl", "rdf", "skos"))
    for cell in alignment.sorted():
        if cell.relation in PREDICATES:
            subject, object_ = (
                _NOT_IN_IRI.sub(lambda found: quote(found[0]), as_iri(iri, side))
                for iri, side in ((cell.source, "source"), (cell.target, "target"))
            )
            stream.write(f"<{subject}> {_predicate(alignment, cell)} <{object_}> .\n".encode())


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
