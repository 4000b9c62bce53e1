"""What a mapping file states about a pair, in SSSOM's terms, and what that means for the pair's relation.

A record is one row of such a file: its cells that are not empty, as text, by column name.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

from ontolink.base.text import split_iri

Record: TypeAlias = Mapping[str, str]

EQUIVALENT = "="
INCOMPATIBLE = "%"
BROADER = "<"
"""The target is broader than the source."""
UNKNOWN = "?"
NO_TERM = "sssom:NoTermFound"

PREDICATES = {
    EQUIVALENT: "skos:exactMatch",
    BROADER: "skos:broadMatch",
    ">": "skos:narrowMatch",
    "Close": "skos:closeMatch",
    "Related": "skos:relatedMatch",
    "InstanceOf": "rdf:type",
    "PartOf": "dcterms:isPartOf",
    "HasA": "dcterms:hasPart",
}
"""The SSSOM predicate of each relation that has one."""
ANY_PREDICATE = "skos:mappingRelation"

# The tables below know a predicate by its local name in lower case.
_RELATIONS = {predicate.partition(":")[2].lower(): relation for relation, predicate in PREDICATES.items()} | {
    **dict.fromkeys(("equivalentclass", "equivalentproperty", "sameas"), EQUIVALENT),
    **dict.fromkeys(("differentfrom", "disjointwith", "propertydisjointwith"), INCOMPATIBLE),
    **dict.fromkeys(("subclassof", "subpropertyof"), BROADER),
    **dict.fromkeys(("hasdbxref", "seealso"), "Related"),
    "superclassof": ">",
}
_IMPLIED_BY_EQUIVALENCE = {"closematch", "subclassof", "subpropertyof", "superclassof", "mappingrelation"}
_SYMMETRIC = {
    name for name, relation in _RELATIONS.items() if relation in (EQUIVALENT, INCOMPATIBLE, "Close", "Related")
}
_SYMMETRIC |= {"mappingrelation", "crossspeciesexactmatch"}
_INVERSE_PREDICATES = {
    "broadmatch": "skos:narrowMatch",
    "narrowmatch": "skos:broadMatch",
    "subclassof": "sssom:superClassOf",
    "superclassof": "rdfs:subClassOf",
    "subpropertyof": "skos:narrowMatch",
    "ispartof": "dcterms:hasPart",
    "haspart": "dcterms:isPartOf",
}


@lru_cache(maxsize=256)
def _local_name(predicate: str) -> str:
    return split_iri(predicate.strip())[1].lower()


def relation_of_predicate(predicate: str) -> str:
    """Return the relation that a predicate, as a CURIE, an IRI or a local name, asserts."""
    return _RELATIONS.get(_local_name(predicate), UNKNOWN)


def is_denial(record: Record) -> bool:
    """Tell whether a row says that its predicate does not hold: of its pair, or of one entity and any other."""
    return "predicate_modifier" in record or NO_TERM in (record.get("subject_id"), record.get("object_id"))


def relation_of(record: Record) -> str:
    """Return the relation of a row that has a predicate.

    A denial is `%` if it rules equivalence out, as "not a close match" does. Any other, such as "not broader", says
    nothing on equivalence and is `?`.
    """
    relation = relation_of_predicate(record["predicate_id"])
    if not is_denial(record):
        return relation
    is_denied_twice = "predicate_modifier" in record and NO_TERM in (record.get("subject_id"), record.get("object_id"))
    rules_out = relation == EQUIVALENT or _local_name(record["predicate_id"]) in _IMPLIED_BY_EQUIVALENCE
    return INCOMPATIBLE if rules_out and not is_denied_twice else UNKNOWN


def other_side(column: str) -> str:
    """Turn the name of a column about the subject into that about the object, and the reverse."""
    side, bar, rest = column.partition("_")
    return {"subject": "object", "object": "subject"}.get(side, side) + bar + rest if bar else column


def can_be_inverted(record: Record) -> bool:
    """Tell whether the row's predicate has a known inverse."""
    name = _local_name(record.get("predicate_id", ANY_PREDICATE))
    return name in _SYMMETRIC or name in _INVERSE_PREDICATES


def inverted_record(record: Record) -> Record:
    """Say the same from the object's side. A predicate without a known inverse is left out."""
    turned = {other_side(column): cell for column, cell in record.items()}
    if "predicate_id" in record and (name := _local_name(record["predicate_id"])) not in _SYMMETRIC:
        turned.pop("predicate_label", None)
        del turned["predicate_id"]
        if name in _INVERSE_PREDICATES:
            turned["predicate_id"] = _INVERSE_PREDICATES[name]
    if "mapping_cardinality" in record:
        turned["mapping_cardinality"] = ":".join(reversed(record["mapping_cardinality"].split(":")))
    return turned


def stated_confidence(record: Record) -> float:
    """Return a row's confidence. A row that states none counts as certain."""
    return float(record.get("confidence", 1))
