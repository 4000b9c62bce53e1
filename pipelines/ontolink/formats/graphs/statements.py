"""Sorts a stream of triples by what they mean, keeping only what matching needs."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from ontolink.data.graph import Name, Scope
from ontolink.data.vocabulary import BUILT_IN, Role, role_of

_BLANK = "_:"


def is_blank(node: str) -> bool:
    """Tell a blank node from an IRI."""
    return node.startswith(_BLANK)


class _Destination(NamedTuple):
    """Where one predicate's literals and resources go. None stands for the plain values and relations."""

    predicate: str
    scope: Scope
    is_name: bool
    texts: defaultdict[str, list[Name]] | None
    links: defaultdict[str, list[str]] | None


class Statements:
    """The statements about each node, by role."""

    def __init__(self, triples: Iterable[Quad]) -> None:
        self.subjects: set[str] = set()
        self.names: defaultdict[str, list[Name]] = defaultdict(list)
        self.texts: defaultdict[Role | Scope, defaultdict[str, list[Name]]] = defaultdict(lambda: defaultdict(list))
        """Literals that are neither names nor plain values."""
        self.links: defaultdict[Role | Scope, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.values: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.relations: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.name_predicates: Counter[str] = Counter()
        self._add(triples)

    def _add(self, triples: Iterable[Quad]) -> None:
        """This loop sees every triple, so all that depends on the predicate or the subject alone is done once."""
        destinations: dict[NamedNode, _Destination | None] = {}
        language_for, intern = cache(_primary_language), sys.intern
        last_node, subject = None, ""
        for triple in triples:
            if (predicate_node := triple.predicate) not in destinations:
                destinations[predicate_node] = self._destination(predicate_node.value)
            if (destination := destinations[predicate_node]) is None:
                continue
            if (node := triple.subject) != last_node:
                if not isinstance(node, NamedNode | BlankNode):
                    continue
                last_node, subject = node, intern(node.value if type(node) is NamedNode else _BLANK + node.value)
                self.subjects.add(subject)
            predicate, scope, is_name, texts, links = destination
            term = triple.object
            if type(term) is Literal:
                if not (text := term.value.strip()):
                    continue
                if texts is None:
                    self.values[subject].append((predicate, text))
                else:
                    texts[subject].append(Name(text, scope, language_for(term.language)))
            elif type(term) is NamedNode or type(term) is BlankNode:
                other = intern(term.value if type(term) is NamedNode else _BLANK + term.value)
                if links is None:
                    self.relations[subject].append((predicate, other))
                    continue
                links[subject].append(other)
            if is_name:
                self.name_predicates[predicate] += 1

    def _destination(self, predicate: str) -> _Destination | None:
        role = role_of(predicate := sys.intern(predicate))
        if isinstance(role, Scope):
            # Outside the standard vocabularies, a "label" that is a resource is a record label or the like.
            is_relation = role is Scope.LABEL and not predicate.startswith(BUILT_IN)
            return _Destination(predicate, role, True, self.names, None if is_relation else self.links[role])
        if role is Role.OTHER:
            return _Destination(predicate, Scope.LABEL, False, None, None)
        return (
            None
            if role is Role.IGNORED
            else _Destination(predicate, Scope.LABEL, False, self.texts[role], self.links[role])
        )

    def about(self, *roles: Role | Scope) -> set[str]:
        """Return the nodes of which something is said in one of these roles."""
        return set().union(*(table.get(role, ()) for role in roles for table in (self.links, self.texts)))

    def linked(self, node: str, role: Role | Scope) -> list[str]:
        """Return the nodes that `node` points to in one role."""
        return self.links[role].get(node, [])

    def list_items(self, node: str, role: Role) -> Iterator[str]:
        """Walk the RDF lists that `node` points to in one role."""
        pending, seen = list(self.linked(node, role)), set()
        while pending:
            if (cell := pending.pop()) not in seen:
                seen.add(cell)
                yield from self.linked(cell, Role.FIRST)
                pending += self.linked(cell, Role.REST)

    def operands(self, expressions: Iterable[str], operator: Role) -> set[str]:
        """Flatten nested unions or intersections into their members."""
        pending, seen = list(expressions), set()
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                if is_blank(node):
                    pending += self.list_items(node, operator)
        return seen


def _primary_language(tag: str | None) -> str:
    return (tag or "").replace("_", "-").split("-")[0].lower()
