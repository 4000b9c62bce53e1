"""Says which names of two entities are equal, in SSSOM's terms."""

from ontolink.base.text import normalise
from ontolink.data.graph import Entity, Kind, Name, Scope

_SYNONYM_FIELDS = {
    Scope.EXACT: "oboInOwl:hasExactSynonym",
    Scope.RELATED: "oboInOwl:hasRelatedSynonym",
    Scope.BROAD: "oboInOwl:hasBroadSynonym",
    Scope.NARROW: "oboInOwl:hasNarrowSynonym",
}


def match_fields(source: Entity, target: Entity) -> dict[str, str]:
    """Return the fields and the string of the best pair of equal names. It is empty if no names are equal."""
    targets = {normalise(name.text): name for name in reversed(target.names)}
    equal = [(name, targets[key]) for name in source.names if (key := normalise(name.text)) and key in targets]
    if not equal:
        return {}
    left, right = min(equal, key=lambda names: names[0].scope + names[1].scope)
    return {
        "subject_match_field": _field(source, left),
        "object_match_field": _field(target, right),
        "match_string": left.text.replace("|", " "),  # A bar would separate two strings.
    }


def _field(entity: Entity, name: Name) -> str:
    """A graph keeps a name's scope and not its property, so this is the usual property for that scope."""
    if entity.kind is Kind.CONCEPT:
        return "skos:prefLabel" if name.scope is Scope.LABEL else "skos:altLabel"
    return _SYNONYM_FIELDS.get(name.scope, "rdfs:label")
