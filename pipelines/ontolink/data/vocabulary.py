"""What the predicates and types of the common vocabularies mean to a matcher."""

from enum import IntEnum, auto

from ontolink.base.text import split_iri, words
from ontolink.data.graph import Kind, Scope

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
SWRL = "http://www.w3.org/2003/11/swrl#"

BUILT_IN = (RDF, RDFS, OWL, XSD, SKOS, SKOSXL, OBO_IN_OWL, SWRL)
"""The languages in which ontologies are written. Their terms are never entities."""


class Role(IntEnum):
    """What a statement says about its subject, if it does not name it."""

    DEFINITION = len(Scope)  # Roles and scopes are keys of one table, and integers hash fastest.
    COMMENT = auto()
    CROSS_REFERENCE = auto()
    TYPE = auto()
    SUBCLASS = auto()
    SUBPROPERTY = auto()
    BROADER = auto()
    NARROWER = auto()
    IN_SCHEME = auto()
    DOMAIN = auto()
    RANGE = auto()
    INVERSE = auto()
    EQUIVALENT = auto()
    DISJOINT = auto()
    DISJOINT_LIST = auto()
    DISJOINT_UNION = auto()
    ON_PROPERTY = auto()
    FILLER = auto()
    INTERSECTION = auto()
    UNION = auto()
    FIRST = auto()
    REST = auto()
    DEPRECATED = auto()
    IMPORT = auto()
    OTHER = auto()
    IGNORED = auto()


_ROLES: dict[str, Role | Scope] = {
    RDF + "type": Role.TYPE,
    RDF + "first": Role.FIRST,
    RDF + "rest": Role.REST,
    RDF + "value": Role.OTHER,
    RDFS + "subClassOf": Role.SUBCLASS,
    RDFS + "subPropertyOf": Role.SUBPROPERTY,
    RDFS + "domain": Role.DOMAIN,
    RDFS + "range": Role.RANGE,
    OWL + "inverseOf": Role.INVERSE,
    OWL + "equivalentClass": Role.EQUIVALENT,
    OWL + "equivalentProperty": Role.CROSS_REFERENCE,
    OWL + "sameAs": Role.CROSS_REFERENCE,
    OWL + "disjointWith": Role.DISJOINT,
    OWL + "members": Role.DISJOINT_LIST,
    OWL + "disjointUnionOf": Role.DISJOINT_UNION,
    OWL + "onProperty": Role.ON_PROPERTY,
    OWL + "someValuesFrom": Role.FILLER,
    OWL + "allValuesFrom": Role.FILLER,
    OWL + "hasValue": Role.FILLER,
    OWL + "onClass": Role.FILLER,
    OWL + "intersectionOf": Role.INTERSECTION,
    OWL + "unionOf": Role.UNION,
    OWL + "deprecated": Role.DEPRECATED,
    OWL + "imports": Role.IMPORT,
    SKOS + "broader": Role.BROADER,
    SKOS + "narrower": Role.NARROWER,
    SKOS + "inScheme": Role.IN_SCHEME,
    SKOS + "topConceptOf": Role.IN_SCHEME,
    SKOS + "related": Role.OTHER,
    SKOS + "notation": Role.OTHER,
    SKOS + "exactMatch": Role.CROSS_REFERENCE,
    SKOS + "closeMatch": Role.CROSS_REFERENCE,
    SKOS + "scopeNote": Role.COMMENT,
    SKOSXL + "literalForm": Scope.LABEL,
    OBO + "IAO_0000111": Scope.EXACT,  # editor preferred term
    OBO + "IAO_0000115": Role.DEFINITION,
    OBO + "IAO_0000118": Scope.EXACT,  # alternative term
    "http://purl.org/dc/elements/1.1/title": Scope.LABEL,
    "http://purl.org/dc/terms/title": Scope.LABEL,
    "http://schema.org/domainIncludes": Role.DOMAIN,
    "https://schema.org/domainIncludes": Role.DOMAIN,
    "http://schema.org/rangeIncludes": Role.RANGE,
    "https://schema.org/rangeIncludes": Role.RANGE,
}

# Many ontologies coin their own annotation properties, under much the same local names.
_LOCAL_NAMES: dict[Role | Scope, tuple[str, ...]] = {
    Scope.LABEL: ("label", "name", "preflabel", "preferredlabel", "preferredname", "preferredterm"),
    Scope.EXACT: (
        *("exactsynonym", "synonym", "synonyms", "altlabel", "alternatename", "alternativename"),
        *("alternativelabel", "alternativeterm", "alias", "abbreviation", "acronym"),
    ),
    Scope.RELATED: ("relatedsynonym", "hiddenlabel"),
    Scope.BROAD: ("broadsynonym",),
    Scope.NARROW: ("narrowsynonym",),
    Role.DEFINITION: ("definition", "def"),
    Role.COMMENT: ("comment", "description", "abstract"),
    Role.CROSS_REFERENCE: ("dbxref", "xref", "sameas"),
}
_ROLE_OF_LOCAL_NAME = {name: role for role, names in _LOCAL_NAMES.items() for name in names}

KIND_OF_TYPE = {
    OWL + "Class": Kind.CLASS,
    RDFS + "Class": Kind.CLASS,
    OWL + "ObjectProperty": Kind.OBJECT_PROPERTY,
    OWL + "TransitiveProperty": Kind.OBJECT_PROPERTY,
    OWL + "SymmetricProperty": Kind.OBJECT_PROPERTY,
    OWL + "AsymmetricProperty": Kind.OBJECT_PROPERTY,
    OWL + "ReflexiveProperty": Kind.OBJECT_PROPERTY,
    OWL + "IrreflexiveProperty": Kind.OBJECT_PROPERTY,
    OWL + "DatatypeProperty": Kind.DATA_PROPERTY,
    OWL + "AnnotationProperty": Kind.ANNOTATION_PROPERTY,
    OWL + "FunctionalProperty": Kind.PROPERTY,
    OWL + "InverseFunctionalProperty": Kind.PROPERTY,
    RDF + "Property": Kind.PROPERTY,
    SKOS + "Concept": Kind.CONCEPT,
    OWL + "NamedIndividual": Kind.INSTANCE,
    OWL + "Thing": Kind.INSTANCE,
    RDFS + "Resource": Kind.INSTANCE,
}
DEPRECATED_TYPES = frozenset({OWL + "DeprecatedClass", OWL + "DeprecatedProperty"})
OBSOLETE_PARENTS = frozenset({OBO_IN_OWL + "ObsoleteClass", OBO_IN_OWL + "ObsoleteProperty"})


def obo_iri(curie: str) -> str:
    """Return the IRI that an OBO CURIE such as UBERON:0000948 stands for."""
    return OBO + curie.replace(":", "_")


def role_of(predicate: str) -> Role | Scope:
    """Return the scope of the names that a predicate gives, or its other role."""
    if predicate in _ROLES:
        return _ROLES[predicate]
    local_name = "".join(words(split_iri(predicate)[1])).removeprefix("has")
    return _ROLE_OF_LOCAL_NAME.get(local_name, Role.IGNORED if predicate.startswith(BUILT_IN) else Role.OTHER)
