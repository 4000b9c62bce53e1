"""What an ontology states in logic, beyond its named parents and disjoint classes. The conflict filter reads it."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

THING = "http://www.w3.org/2002/07/owl#Thing"
NOTHING = "http://www.w3.org/2002/07/owl#Nothing"


class Arrow(NamedTuple):
    """A property, read from its subject to its value or, if `is_inverse`, the other way."""

    iri: str
    is_inverse: bool = False

    @property
    def inverse(self) -> "Arrow":
        """The same property, read the other way."""
        return Arrow(self.iri, not self.is_inverse)


@dataclass(frozen=True, slots=True)
class AllOf:
    """The intersection of classes."""

    parts: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    """The union of classes."""

    parts: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Not:
    """The complement of a named class. `negated` gives that of any expression."""

    iri: str


@dataclass(frozen=True, slots=True)
class AtLeast:
    """The things that have at least `count` values in `filler`. By default, those that have any value."""

    arrow: Arrow
    count: int = 1
    filler: "Expression" = THING


@dataclass(frozen=True, slots=True)
class AtMost:
    """The things that have at most `count` values in `filler`, which is one or more."""

    arrow: Arrow
    count: int = 1
    filler: "Expression" = THING


@dataclass(frozen=True, slots=True)
class Only:
    """The things whose values, if any, are all in `filler`."""

    arrow: Arrow
    filler: "Expression"


Expression: TypeAlias = str | AllOf | AnyOf | Not | AtLeast | AtMost | Only
"""A class. A text is the IRI of a named class or a datatype."""


@dataclass(frozen=True)
class Axioms:
    """An ontology's axioms. A domain, a range and a functional property are each an inclusion too."""

    inclusions: tuple[tuple[Expression, Expression], ...] = ()
    """Pairs of a class and one that it lies within."""
    arrow_inclusions: tuple[tuple[Arrow, Arrow], ...] = ()
    """Pairs of a property and one that it implies: inverses, and symmetric and equivalent properties."""
    transitive: frozenset[str] = frozenset()


def at_most(arrow: Arrow, count: int, filler: Expression) -> Expression:
    """Return the class of the things that have at most `count` values in `filler`, where that may be none."""
    return AtMost(arrow, count, filler) if count > 0 else Only(arrow, negated(filler))


def negated(expression: Expression) -> Expression:
    """Return the complement of a class, with `Not` only around named classes."""
    match expression:
        case AllOf(parts):
            return AnyOf(tuple(map(negated, parts)))
        case AnyOf(parts):
            return AllOf(tuple(map(negated, parts)))
        case Not(iri):
            return iri
        case AtLeast(arrow, count, filler):
            return at_most(arrow, count - 1, filler)
        case AtMost(arrow, count, filler):
            return AtLeast(arrow, count + 1, filler)
        case Only(arrow, filler):
            return AtLeast(arrow, 1, negated(filler))
        case _:
            return {THING: NOTHING, NOTHING: THING}.get(expression, Not(expression))
