"""Reads the OWL axioms among an RDF graph's statements."""

from collections.abc import Container, Iterator

from ontolink.data.axioms import (
    NOTHING,
    THING,
    AllOf,
    AnyOf,
    Arrow,
    AtLeast,
    AtMost,
    Axioms,
    Expression,
    Only,
    at_most,
    negated,
)
from ontolink.data.vocabulary import OWL, RDFS, Role
from ontolink.formats.graphs.statements import Statements, is_blank

_EVERYTHING = frozenset({THING, RDFS + "Literal", RDFS + "Resource"})
_OPERATORS = (Role.ON_PROPERTY, Role.INTERSECTION, Role.UNION, Role.COMPLEMENT)
_MAX_NESTING = 30  # Real expressions nest three or four deep, and Python's stack has room for this.


def read_axioms(statements: Statements, entities: Container[str]) -> Axioms:
    """Read class expressions, domains, ranges and what is said of properties. Enumerations and chains are left out."""
    inclusions: set[tuple[Expression, Expression]] = set()

    def read(node: str, is_superclass: bool) -> Expression:
        return node if node in entities else _ExpressionReader(statements).read(node, is_superclass)

    for node, other in _links(statements, Role.SUBCLASS):
        # An entity holds those of its parents that are entities.
        if other not in entities or node not in entities:
            inclusions.add((read(node, False), read(other, True)))
    for node, other in _links(statements, Role.EQUIVALENT):
        inclusions |= {(read(node, False), read(other, True)), (read(other, False), read(node, True))}
    for node, other in _links(statements, Role.DISJOINT):
        if is_blank(node) or is_blank(other):
            inclusions.add((read(node, False), negated(read(other, False))))
    for node in statements.about(*_OPERATORS):
        if not is_blank(node):
            inclusions.add((node, _ExpressionReader(statements).describe(node, True)))
            inclusions.add((_ExpressionReader(statements).describe(node, False), node))
    for node in statements.links[Role.DISJOINT_UNION]:
        parts = sorted(statements.list_items(node, Role.DISJOINT_UNION))
        if not any(map(is_blank, (node, *parts))):
            inclusions |= {(node, AnyOf(tuple(parts))), *((part, node) for part in parts)}
    for role, is_inverse in ((Role.DOMAIN, False), (Role.RANGE, True)):
        for node, end in _links(statements, role):
            if not is_blank(node):
                inclusions.add((AtLeast(Arrow(node, is_inverse)), read(end, True)))

    typed = _properties_by_type(statements)
    for name, is_inverse in (("FunctionalProperty", False), ("InverseFunctionalProperty", True)):
        arrows = (Arrow(iri, is_inverse) for iri in typed[OWL + name])
        inclusions.update((AtLeast(arrow), AtMost(arrow)) for arrow in arrows)
    same_arrows = [(Arrow(iri), Arrow(iri, True)) for iri in typed[OWL + "SymmetricProperty"]]
    for role, is_inverse in ((Role.EQUIVALENT_PROPERTY, False), (Role.INVERSE, True)):
        named = (pair for pair in _links(statements, role) if not any(map(is_blank, pair)))
        same_arrows += [(Arrow(one), Arrow(other, is_inverse)) for one, other in named]
    return Axioms(
        tuple(sorted((pair for pair in inclusions if pair[0] != NOTHING and pair[1] != THING), key=_sort_key)),
        tuple(sorted({*same_arrows, *((other, one) for one, other in same_arrows)})),
        frozenset(typed[OWL + "TransitiveProperty"]),
    )


def _sort_key(inclusion: tuple[Expression, Expression]) -> tuple[str, ...]:
    """Nearly all inclusions are "every A has some value in B", which is spelt out here because `repr` is slow."""
    match inclusion:
        case str(iri), AtLeast(Arrow(predicate, False), 1, str(filler)):
            return iri, predicate, filler
    return (repr(inclusion),)


def _links(statements: Statements, role: Role) -> Iterator[tuple[str, str]]:
    return ((node, other) for node, others in statements.links[role].items() for other in others)


def _properties_by_type(statements: Statements) -> dict[str, list[str]]:
    names = ("Functional", "InverseFunctional", "Symmetric", "Transitive")
    found: dict[str, list[str]] = {f"{OWL}{name}Property": [] for name in names}
    for node, types in statements.links[Role.TYPE].items():
        for type_ in types:
            if type_ in found and not is_blank(node):
                found[type_].append(node)
    return found


class _ExpressionReader:
    """Reads one class expression.

    What it cannot read becomes everything in a superclass, and nothing in a subclass. Either way the axiom only gets
    weaker, so no conflict is found that the ontology does not imply.
    """

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._seen: set[str] = set()
        self._nesting = 0

    def read(self, node: str, is_superclass: bool) -> Expression:
        """Return the class that a node stands for."""
        if not is_blank(node):
            return THING if node in _EVERYTHING else node
        if node in self._seen or self._nesting >= _MAX_NESTING:
            return _unknown(is_superclass)
        self._seen.add(node)
        self._nesting += 1
        expression = self.describe(node, is_superclass)
        self._nesting -= 1
        return expression

    def describe(self, node: str, is_superclass: bool) -> Expression:
        """Return the class that a node's own operator makes."""
        statements = self._statements
        if properties := statements.linked(node, Role.ON_PROPERTY):
            inverted = statements.linked(properties[0], Role.INVERSE) if is_blank(properties[0]) else []
            arrow = Arrow(inverted[0], True) if inverted else Arrow(properties[0])
            return _unknown(is_superclass) if is_blank(arrow.iri) else self._restriction(node, arrow, is_superclass)
        for role, operator in ((Role.INTERSECTION, AllOf), (Role.UNION, AnyOf)):
            if parts := {self.read(part, is_superclass) for part in statements.list_items(node, role)}:
                return operator(tuple(sorted(parts, key=repr))) if len(parts) > 1 else parts.pop()
        if complements := statements.linked(node, Role.COMPLEMENT):
            return negated(self.read(complements[0], not is_superclass))
        return _unknown(is_superclass)

    def _restriction(self, node: str, arrow: Arrow, is_superclass: bool) -> Expression:
        statements = self._statements
        if fillers := statements.linked(node, Role.SOME_VALUES):
            return AtLeast(arrow, 1, self.read(fillers[0], is_superclass))
        if fillers := statements.linked(node, Role.ALL_VALUES):
            return Only(arrow, self.read(fillers[0], is_superclass))
        if statements.linked(node, Role.HAS_VALUE) or node in statements.texts[Role.HAS_VALUE]:
            return AtLeast(arrow) if is_superclass else NOTHING
        filler = next(iter(statements.linked(node, Role.ON_CLASS)), THING)
        parts: list[Expression] = []
        for role in (Role.MIN_COUNT, Role.MAX_COUNT, Role.EXACT_COUNT):
            for count in (int(text) for text, *_ in statements.texts[role].get(node, ()) if _is_count(text)):
                if role is not Role.MAX_COUNT:
                    parts.append(AtLeast(arrow, count, self.read(filler, is_superclass)) if count else THING)
                if role is not Role.MIN_COUNT:
                    parts.append(at_most(arrow, count, self.read(filler, not is_superclass)))
        return AllOf(tuple(parts)) if len(parts) > 1 else next(iter(parts), _unknown(is_superclass))


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _unknown(is_superclass: bool) -> str:
    return THING if is_superclass else NOTHING
