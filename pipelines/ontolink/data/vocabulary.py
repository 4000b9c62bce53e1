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
    TOP_CONCEPT = auto()
    DOMAIN = auto()
    RANGE = auto()
    USUAL_DOMAIN = auto()
    USUAL_RANGE = auto()
    INVERSE = auto()
    EQUIVALENT = auto()
    EQUIVALENT_PROPERTY = auto()
    DISJOINT = auto()
    DISJOINT_LIST = auto()
    DISJOINT_UNION = auto()
    ON_PROPERTY = auto()
    SOME_VALUES = auto()
    ALL_VALUES = auto()
    HAS_VALUE = auto()
    ON_CLASS = auto()
    MIN_COUNT = auto()
    MAX_COUNT = auto()
    EXACT_COUNT = auto()
    COMPLEMENT = auto()
    ONE_OF = auto()
    INTERSECTION = auto()
    UNION = auto()
    FIRST = auto()
    REST = auto()
    DEPRECATED = auto()
    CONSIDER = auto()
    FORMER_ID = auto()
    VERSION = auto()
    IMPORT = auto()
    OTHER = auto()
    IGNORED = auto()


FILLERS = (Role.SOME_VALUES, Role.ALL_VALUES, Role.HAS_VALUE, Role.ON_CLASS)
EQUIVALENCES = (Role.EQUIVALENT, Role.EQUIVALENT_PROPERTY, Role.CROSS_REFERENCE)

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
    OWL + "equivalentProperty": Role.EQUIVALENT_PROPERTY,
    OWL + "sameAs": Role.CROSS_REFERENCE,
    OWL + "disjointWith": Role.DISJOINT,
    OWL + "members": Role.DISJOINT_LIST,
    OWL + "disjointUnionOf": Role.DISJOINT_UNION,
    OWL + "onProperty": Role.ON_PROPERTY,
    OWL + "someValuesFrom": Role.SOME_VALUES,
    OWL + "allValuesFrom": Role.ALL_VALUES,
    OWL + "hasValue": Role.HAS_VALUE,
    OWL + "onClass": Role.ON_CLASS,
    OWL + "onDataRange": Role.ON_CLASS,
    OWL + "complementOf": Role.COMPLEMENT,
    OWL + "oneOf": Role.ONE_OF,
    OWL + "minQualifiedCardinality": Role.MIN_COUNT,
    OWL + "minCardinality": Role.MIN_COUNT,
    OWL + "maxQualifiedCardinality": Role.MAX_COUNT,
    OWL + "qualifiedCardinality": Role.EXACT_COUNT,
    OWL + "maxCardinality": Role.MAX_COUNT,
    OWL + "cardinality": Role.EXACT_COUNT,
    OWL + "intersectionOf": Role.INTERSECTION,
    OWL + "unionOf": Role.UNION,
    OWL + "deprecated": Role.DEPRECATED,
    OWL + "imports": Role.IMPORT,
    OWL + "versionIRI": Role.VERSION,
    OWL + "versionInfo": Role.VERSION,
    OBO_IN_OWL + "consider": Role.CONSIDER,
    OBO_IN_OWL + "hasAlternativeId": Role.FORMER_ID,
    SKOS + "hasTopConcept": Role.TOP_CONCEPT,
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
    "http://purl.org/dc/dcam/domainIncludes": Role.USUAL_DOMAIN,
    "http://purl.org/dc/dcam/rangeIncludes": Role.USUAL_RANGE,
    "http://schema.org/domainIncludes": Role.USUAL_DOMAIN,
    "https://schema.org/domainIncludes": Role.USUAL_DOMAIN,
    "http://schema.org/rangeIncludes": Role.USUAL_RANGE,
    "https://schema.org/rangeIncludes": Role.USUAL_RANGE,
}

# Many ontologies coin their own annotation properties, under much the same local names.
_LOCAL_NAMES: dict[Role | Scope, tuple[str, ...]] = {
    Scope.LABEL: ("label", "name", "preflabel", "preferredlabel", "preferredname", "preferredterm"),
    Scope.EXACT: (
        *("exactsynonym", "synonym", "synonyms", "altlabel", "alternatename", "alternativename"),
        *("alternativelabel", "alternativeterm", "alias", "abbreviation", "acronym", "fullsyn"),
    ),
    Scope.RELATED: ("relatedsynonym", "hiddenlabel"),
    Scope.BROAD: ("broadsynonym",),
    Scope.NARROW: ("narrowsynonym",),
    Role.DEFINITION: ("definition", "def", "altdefinition", "textualdefinition"),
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
REPLACED_BY = OBO + "IAO_0100001"
REPLACEMENT_PROPERTIES = frozenset(
    {
        REPLACED_BY,
        "http://purl.org/dc/terms/isReplacedBy",
        "http://schema.org/supersededBy",
        "https://schema.org/supersededBy",
    }
)
OBO_BOOKKEEPING = frozenset({REPLACED_BY, *(f"{OBO}IAO_{number:07}" for number in (115, 227, 231, 424, 425, 427))})
"""The terms by which OWL spells OBO's own tags: definition, merged, reason for obsolescence, and three for macros."""
OBO_BOOKKEEPING_PARENTS = frozenset({OBO_IN_OWL + "SubsetProperty", OBO_IN_OWL + "SynonymTypeProperty"})


def obo_iri(curie: str) -> str:
    """Return the IRI that an OBO CURIE such as UBERON:0000948 stands for."""
    return OBO + curie.replace(":", "_")


def role_of(predicate: str) -> Role | Scope:
    """Return the scope of the names that a predicate gives, or its other role."""
    if predicate in _ROLES:
        return _ROLES[predicate]
    role = role_of_name(split_iri(predicate)[1])
    return Role.IGNORED if role is Role.OTHER and predicate.startswith(BUILT_IN) else role


def role_of_name(name: str) -> Role | Scope:
    """Return the role of a property or column that is called "has exact synonym", "FULL_SYN" or the like."""
    return _ROLE_OF_LOCAL_NAME.get("".join(words(name)).removeprefix("has"), Role.OTHER)
