"""Reads OBO Graphs JSON, as the OWL statements that it stands for."""

import msgspec
from msgspec import Struct, field

from ontolink.base.errors import InputError, one_line
from ontolink.data.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS, obo_iri
from ontolink.formats.graphs.statements import Statements

_TYPES = {
    "CLASS": OWL + "Class",
    "INDIVIDUAL": OWL + "NamedIndividual",
    "PROPERTY": RDF + "Property",
    "OBJECT": OWL + "ObjectProperty",
    "DATA": OWL + "DatatypeProperty",
    "ANNOTATION": OWL + "AnnotationProperty",
}
_SHORT_PREDICATES = {
    "is_a": RDFS + "subClassOf",
    "subClassOf": RDFS + "subClassOf",
    "subPropertyOf": RDFS + "subPropertyOf",
    "inverseOf": OWL + "inverseOf",
    "type": RDF + "type",
}


class _Value(Struct):
    val: str = ""
    pred: str = ""


class _Meta(Struct, rename="camel"):
    definition: _Value | None = None
    comments: tuple[str, ...] = ()
    synonyms: tuple[_Value, ...] = ()
    xrefs: tuple[_Value, ...] = ()
    basic_property_values: tuple[_Value, ...] = ()
    deprecated: bool = False
    version: str | None = None


class _Node(Struct, rename="camel"):
    id: str
    lbl: str | None = None
    type: str | None = None
    property_type: str | None = None
    meta: _Meta | None = None


class _Edge(Struct):
    sub: str
    pred: str
    obj: str


class _Restriction(Struct, rename="camel"):
    property_id: str
    filler_id: str


class _Definition(Struct, rename="camel"):
    defined_class_id: str
    genus_ids: tuple[str, ...] = ()
    restrictions: tuple[_Restriction | None, ...] = ()


class _Equivalents(Struct, rename="camel"):
    node_ids: tuple[str, ...] = ()


class _Ends(Struct, rename="camel"):
    predicate_id: str
    domain_class_ids: tuple[str, ...] = ()
    range_class_ids: tuple[str, ...] = ()


class _Graph(Struct, rename="camel"):
    id: str | None = None
    meta: _Meta | None = None
    nodes: tuple[_Node, ...] = ()
    edges: tuple[_Edge, ...] = ()
    logical_definition_axioms: tuple[_Definition, ...] = ()
    equivalent_nodes_sets: tuple[_Equivalents, ...] = ()
    domain_range_axioms: tuple[_Ends, ...] = ()


class _Document(Struct):
    graphs: list[_Graph] = field(default_factory=list)


def add_obo_graphs(statements: Statements, content: bytes, name: str) -> None:
    """Add every graph of a document."""
    try:
        document = msgspec.json.decode(content, type=_Document)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name}: the OBO Graphs JSON is truncated or malformed: {one_line(error)}") from error
    for graph in document.graphs:
        if graph.id:
            statements.add_link(graph.id, RDF + "type", OWL + "Ontology")
            statements.add_text(graph.id, OWL + "versionInfo", (graph.meta and graph.meta.version) or "")
        for node in graph.nodes:
            _add_node(statements, node)
        _add_edges(statements, graph)
        _add_axioms(statements, graph)


def _iri(identifier: str) -> str:
    return identifier if "://" in identifier or identifier.startswith(("urn:", "_:")) else obo_iri(identifier)


def _add_node(statements: Statements, node: _Node) -> None:
    subject, meta = _iri(node.id), node.meta or _Meta()
    # Some writers leave out the type, which is then nearly always a class.
    statements.add_link(subject, RDF + "type", _TYPES.get(node.property_type or node.type or "", OWL + "Class"))
    texts = [
        (RDFS + "label", node.lbl or ""),
        (OBO + "IAO_0000115", meta.definition.val if meta.definition else ""),
        (OWL + "deprecated", "true" if meta.deprecated else ""),
        *((RDFS + "comment", comment) for comment in meta.comments),
        *((OBO_IN_OWL + (synonym.pred or "hasRelatedSynonym"), synonym.val) for synonym in meta.synonyms),
        *((OBO_IN_OWL + "hasDbXref", reference.val) for reference in meta.xrefs),
    ]
    for predicate, text in texts:
        statements.add_text(subject, predicate, text)
    for value in meta.basic_property_values:
        is_link = value.val.startswith(("http://", "https://")) and " " not in value.val
        (statements.add_link if is_link else statements.add_text)(subject, _iri(value.pred), value.val)


def _add_edges(statements: Statements, graph: _Graph) -> None:
    not_classes = {node.id for node in graph.nodes if node.type in ("INDIVIDUAL", "PROPERTY")}
    for edge in graph.edges:
        is_plain = edge.pred in _SHORT_PREDICATES or edge.sub in not_classes
        add = statements.add_link if is_plain else statements.add_restriction
        add(_iri(edge.sub), _SHORT_PREDICATES.get(edge.pred) or _iri(edge.pred), _iri(edge.obj))


def _add_axioms(statements: Statements, graph: _Graph) -> None:
    for definition in graph.logical_definition_axioms:
        subject = _iri(definition.defined_class_id)
        for genus in definition.genus_ids:
            statements.add_link(subject, RDFS + "subClassOf", _iri(genus))
        for restriction in filter(None, definition.restrictions):
            statements.add_restriction(subject, _iri(restriction.property_id), _iri(restriction.filler_id))
    for equivalents in graph.equivalent_nodes_sets:
        for other in equivalents.node_ids[1:]:
            statements.add_link(_iri(equivalents.node_ids[0]), OWL + "equivalentClass", _iri(other))
    for ends in graph.domain_range_axioms:
        for predicate, classes in (("domain", ends.domain_class_ids), ("range", ends.range_class_ids)):
            for end in classes:
                statements.add_link(_iri(ends.predicate_id), RDFS + predicate, _iri(end))
