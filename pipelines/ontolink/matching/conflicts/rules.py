"""The axioms of two graphs, rewritten as the few kinds of rule that the conflict filter applies."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from ontolink.data.axioms import NOTHING, THING, AllOf, AnyOf, Arrow, AtLeast, AtMost, Expression, Not, Only, negated
from ontolink.data.graph import Family, Graph, Kind
from ontolink.data.vocabulary import XSD

MAX_AXIOMS_CHECKED_IN_FULL = 2000
"""With more inclusions than this in both graphs together, only the hierarchy, domains and ranges are followed."""

# No value is in two of these groups of datatypes, each named after its first member.
_VALUE_SPACES = {
    "number": [
        "decimal byte int integer long negativeInteger nonNegativeInteger nonPositiveInteger positiveInteger short "
        "unsignedByte unsignedInt unsignedLong unsignedShort",
        "float",
        "double",
    ],
    "time": ["dateTime dateTimeStamp date time"],  # OWL knows only the first two, so it parts none of them.
    "truth value": ["boolean"],
    "": ["string normalizedString token language Name NCName NMTOKEN", "anyURI", "hexBinary", "base64Binary"],
}
_SORT_AND_SPACE = {
    XSD + name: (sort, XSD + space.split()[0])
    for sort, spaces in _VALUE_SPACES.items()
    for space in spaces
    for name in space.split()
}


@dataclass(frozen=True, slots=True)
class ValueOf:
    """The value that a restriction such as "has some part that is a wheel" calls for."""

    restriction: AtLeast


Node: TypeAlias = Expression | Arrow | ValueOf
"""Something that can hold of a thing. An `Arrow` holds of a value that was reached along it."""


def class_node(side: int, iri: str) -> str:
    """Name an entity's node. An IRI means the same in both graphs, but a bare id such as 17 does not."""
    return iri if ":" in iri else f"{side} {iri}"


def arrow_edges(narrower: Arrow, broader: Arrow) -> list[tuple[Node, Node]]:
    """Return the edges that say that one property implies another."""
    both_ways = ((narrower, broader), (narrower.inverse, broader.inverse))
    return [*both_ways, *((AtLeast(one), AtLeast(other)) for one, other in both_ways)]


class Rules:
    """Edges from each node to those that it implies, groups of nodes that exclude each other, and restrictions."""

    def __init__(self, source: Graph, target: Graph) -> None:
        self.above: defaultdict[Node, list[Node]] = defaultdict(list)
        self.disjoint_groups: list[tuple[Node, ...]] = [
            tuple(class_node(side, iri) for iri in group)
            for side, graph in enumerate((source, target))
            for group in graph.disjoint_groups
        ]
        self.conjunctions: list[tuple[tuple[Expression, ...], Expression]] = []
        """What follows from several nodes together."""
        self.expressions: dict[Expression, None] = {}
        """Every class that an axiom mentions, in a fixed order."""
        self.transitive = source.axioms.transitive | target.axioms.transitive
        self.value_spaces: tuple[Node, ...] = ()
        """Datatypes that share no value, though one property is often given either, as with an age as a text."""
        self._stand_ins: dict[Expression, str] = {}
        self._mention(THING)
        inclusions = [*_inclusions(0, source), *_inclusions(1, target)]
        self.is_checked_in_full = len(inclusions) <= MAX_AXIOMS_CHECKED_IN_FULL
        for narrower, broader in inclusions:
            self._include(narrower, broader)
        self.disjoint_groups += [(node.iri, node) for node in self.expressions if isinstance(node, Not)]
        self.has_disjoint_classes = has_disjoint_classes = bool(self.disjoint_groups) or NOTHING in self.expressions
        self._add_datatypes()
        has_bounds = any(isinstance(node, AtMost) for node in self.expressions)
        self.is_checked_in_full &= bool(inclusions) and (has_disjoint_classes or has_bounds or bool(self.value_spaces))
        self.can_conflict = has_disjoint_classes or bool(self.disjoint_groups) or self.is_checked_in_full
        for side, graph in enumerate((source, target)) if self.can_conflict else ():
            self._add_hierarchy(side, graph, with_instances=has_disjoint_classes)

    def must_be_satisfiable(self, node: Node) -> bool:
        """Tell whether it is a conflict if nothing can be this node. A part of an expression may well be empty."""
        if isinstance(node, str):
            return not node.startswith("_:")
        return isinstance(node, ValueOf) or (isinstance(node, AtLeast) and _is_plain(node))

    def _add_edges(self, edges: Iterable[tuple[Node, Node]]) -> None:
        for narrower, broader in edges:
            self.above[narrower].append(broader)

    def _add_hierarchy(self, side: int, graph: Graph, with_instances: bool) -> None:
        for narrower, broader in graph.axioms.arrow_inclusions:
            self._add_edges(arrow_edges(narrower, broader))
        for entity, family in zip(graph, graph.families.tolist(), strict=True):
            node = class_node(side, entity.iri)
            if family == Family.PROPERTY:
                for parent in entity.parents:
                    self._add_edges(arrow_edges(Arrow(node), Arrow(class_node(side, parent))))
                if self.is_checked_in_full and entity.kind is Kind.OBJECT_PROPERTY:
                    self._mention(AtLeast(Arrow(node)))
            elif family == Family.CLASS or with_instances:
                above = (*entity.parents, *entity.types) if family == Family.INSTANCE else entity.parents
                if above:
                    self.above[node] += [class_node(side, iri) for iri in above]

    def _add_datatypes(self) -> None:
        used = {node: _SORT_AND_SPACE[node] for node in self.expressions if node in _SORT_AND_SPACE}
        for datatype, (sort, space) in used.items():
            self.above[datatype] += [node for node in (sort, space) if node not in ("", datatype)]
        if len(sorts := sorted({sort for sort, _ in used.values()} - {""})) > 1:
            self.disjoint_groups.append(tuple(sorts))
        if self.is_checked_in_full and len(spaces := sorted({space for _, space in used.values()})) > 1:
            self.value_spaces = tuple(spaces)

    def _include(self, narrower: Expression, broader: Expression) -> None:
        """Add the rules that say that one class lies within another."""
        if isinstance(broader, AllOf):
            for part in broader.parts:
                self._include(narrower, part)
        elif isinstance(narrower, AnyOf):
            for part in narrower.parts:
                self._include(part, broader)
        elif _is_plain(narrower):
            self._mention(narrower)
            self._mention(broader)
            self.above[narrower].append(broader)
            if isinstance(broader, AtLeast) and broader.filler != THING and self.must_be_satisfiable(narrower):
                self.above.setdefault(ValueOf(broader), [broader.filler, AtLeast(broader.arrow.inverse)])
        elif not self.is_checked_in_full:
            return
        elif isinstance(narrower, AtLeast) and narrower.count == 1:
            # "Whatever wrote a paper is an author" says the same as "a paper is written by authors only".
            self._include(narrower.filler, Only(narrower.arrow.inverse, broader))
        else:
            self._include_intersection(narrower.parts if isinstance(narrower, AllOf) else (narrower,), broader)

    def _include_intersection(self, parts: tuple[Expression, ...], broader: Expression) -> None:
        """Parts that no edge can lead to change sides: "A and not B is C" says the same as "A is B or C"."""
        conditions = [self._stand_in(part) for part in parts if _can_be_derived(part)]
        others = [part for part in parts if not _can_be_derived(part)]
        conditions += [AtLeast(part.arrow) for part in others if isinstance(part, AtLeast)]
        conclusion = AnyOf((*map(negated, others), broader)) if others else broader
        if len(conditions) > 1:
            for node in (*conditions, conclusion):
                self._mention(node)
            self.conjunctions.append((tuple(conditions), conclusion))
        else:
            self._include(conditions[0] if conditions else THING, conclusion)

    def _stand_in(self, expression: Expression) -> Expression:
        """Return a node that is derived wherever the expression holds."""
        if _is_plain(expression):
            return expression
        if expression not in self._stand_ins:
            self._stand_ins[expression] = f"_:{len(self._stand_ins)}"
            self._include(expression, self._stand_ins[expression])
        return self._stand_ins[expression]

    def _mention(self, expression: Expression) -> None:
        """Note an expression and its parts, with the edges that hold by its form alone."""
        if expression in self.expressions:
            return
        self.expressions[expression] = None
        if isinstance(expression, AllOf | AnyOf):
            for part in expression.parts:
                self._mention(part)
            if isinstance(expression, AllOf):
                self.above[expression] += expression.parts
        elif isinstance(expression, AtLeast | AtMost | Only):
            self._mention(expression.filler)
            if isinstance(expression, AtLeast) and not _is_plain(expression):
                self._mention(AtLeast(expression.arrow))
                self.above[expression].append(AtLeast(expression.arrow))


def _inclusions(side: int, graph: Graph) -> Iterable[tuple[Expression, Expression]]:
    """A graph that was made in Python has no axioms, but its properties may have a domain and a range."""
    if graph.axioms.inclusions:
        return graph.axioms.inclusions
    properties = (graph.entities[row] for row in (graph.families == Family.PROPERTY).nonzero()[0].tolist())
    return [
        (AtLeast(Arrow(class_node(side, entity.iri), is_range)), class_node(side, ends[0]))
        for entity in properties
        for is_range, ends in ((False, entity.domains), (True, entity.ranges))
        if len(ends) == 1 and not entity.ends_are_hints
    ]


def _is_plain(expression: Expression) -> bool:
    """Tell whether a class is named, or is simply "has any value"."""
    if isinstance(expression, AtLeast):
        return expression.count == 1 and expression.filler == THING
    return isinstance(expression, str)


def _can_be_derived(expression: Expression) -> bool:
    return isinstance(expression, str | AllOf | AnyOf) or (isinstance(expression, AtLeast) and expression.count == 1)
