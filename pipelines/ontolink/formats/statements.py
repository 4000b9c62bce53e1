"""Sorts a stream of triples by what they mean, keeping only what matching needs."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from ontolink.formats.vocabulary import BUILT_IN, Role, role_of
from ontolink.graph import Name, Scope

_BLANK = "_:"


def is_blank(node: str) -> bool:
    """Tell a blank node from an IRI."""
    return node.startswith(_BLANK)


class Statements:
    """The statements about each node, by role."""

    def __init__(self, triples: Iterable[Quad]) -> None:
        self.subjects: set[str] = set()
        self.names: defaultdict[str, list[Name]] = defaultdict(list)
        self.texts: defaultdict[Role, defaultdict[str, list[Name]]] = defaultdict(lambda: defaultdict(list))
        """Literals that are neither names nor plain values."""
        self.links: defaultdict[Role | Scope, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.values: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.relations: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.name_predicates: Counter[str] = Counter()
        self._add(triples)

    def _add(self, triples: Iterable[Quad]) -> None:
        role_for, language_for, intern = cache(role_of), cache(_primary_language), sys.intern
        for triple in triples:
            predicate = intern(triple.predicate.value)
            role = role_for(predicate)
            node, term = triple.subject, triple.object
            if role is Role.IGNORED or not isinstance(node, NamedNode | BlankNode):
                continue
            subject = intern(node.value if type(node) is NamedNode else _BLANK + node.value)
            self.subjects.add(subject)
            if type(term) is Literal:
                if not (text := term.value.strip()):
                    continue
                if role is Role.OTHER:
                    self.values[subject].append((predicate, text))
                elif isinstance(role, Scope):
                    self.name_predicates[predicate] += 1
                    self.names[subject].append(Name(text, role, language_for(term.language)))
                else:
                    self.texts[role][subject].append(Name(text, Scope.LABEL, language_for(term.language)))
            elif isinstance(term, NamedNode | BlankNode):
                other = intern(term.value if type(term) is NamedNode else _BLANK + term.value)
                # Outside the standard vocabularies, a "label" that is a resource is a record label or the like.
                if role is Role.OTHER or (role is Scope.LABEL and not predicate.startswith(BUILT_IN)):
                    self.relations[subject].append((predicate, other))
                else:
                    self.links[role][subject].append(other)
                    if isinstance(role, Scope):
                        self.name_predicates[predicate] += 1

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
