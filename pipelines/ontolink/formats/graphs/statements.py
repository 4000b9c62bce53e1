"""Sorts a stream of triples by what they mean, keeping only what matching needs."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, count
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from ontolink.data.graph import Name, Scope, new_name
from ontolink.data.vocabulary import BUILT_IN, RDFS, Role, role_of
from ontolink.formats.graphs.notes import Notes

UNUSED = "statements skipped as of no use for matching"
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

    def __init__(self) -> None:
        self.subjects: set[str] = set()
        self.names: defaultdict[str, list[Name]] = defaultdict(list)
        self.texts: defaultdict[Role | Scope, defaultdict[str, list[Name]]] = defaultdict(lambda: defaultdict(list))
        """Literals that are neither names nor plain values."""
        self.links: defaultdict[Role | Scope, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.values: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
        """The other literals, each as its predicate, text and language."""
        self.relations: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.name_predicates: Counter[str] = Counter()
        self.prefixes: dict[str, str] = {}
        self.remote_contexts: set[str] = set()
        self.notes = Notes()
        self._destinations: dict[str, _Destination | None] = {}
        self._serial = count()

    def add_triples(self, triples: Iterable[Quad]) -> None:
        """Add one document. This loop sees every triple, so the work for a predicate or a subject is done once."""
        destinations: dict[NamedNode, _Destination | None] = {}
        language_for, intern = cache(_primary_language), sys.intern
        blank = self.new_blank() + "/"  # Two documents may use one name for different blank nodes.
        unused: Counter[NamedNode] = Counter()
        last_node, subject = None, ""
        for triple in triples:
            try:
                destination = destinations[triple.predicate]
            except KeyError:
                destination = destinations[triple.predicate] = self._destination(triple.predicate.value)
            if destination is None:
                unused[triple.predicate] += 1
                continue
            if (node := triple.subject) != last_node:
                if type(node) is not NamedNode and type(node) is not BlankNode:
                    continue
                last_node, subject = node, intern(node.value if type(node) is NamedNode else blank + node.value)
                self.subjects.add(subject)
            predicate, scope, is_name, texts, links = destination
            term = triple.object
            if type(term) is Literal:
                if not (text := term.value.strip()):
                    continue
                if texts is None:
                    self.values[subject].append((predicate, text, language_for(term.language)))
                else:
                    texts[subject].append(new_name((text, scope, language_for(term.language))))
            elif type(term) is NamedNode or type(term) is BlankNode:
                other = intern(term.value if type(term) is NamedNode else blank + term.value)
                if links is None:
                    self.relations[subject].append((predicate, other))
                    continue
                links[subject].append(other)
            if is_name:
                self.name_predicates[predicate] += 1
        for predicate_node, times in unused.items():
            self.notes.add(UNUSED, predicate_node.value, times)

    def add_text(self, subject: str, predicate: str, text: str, language: str = "") -> None:
        """Add a statement whose object is a literal."""
        if (destination := self._destination(predicate)) and (text := text.strip()):
            self.subjects.add(subject)
            predicate, scope, is_name, texts, _ = destination
            if texts is None:
                self.values[subject].append((predicate, text, language))
            else:
                texts[subject].append(new_name((text, scope, language)))
            if is_name:
                self.name_predicates[predicate] += 1

    def add_link(self, subject: str, predicate: str, other: str) -> None:
        """Add a statement whose object is a node."""
        if destination := self._destination(predicate):
            self.subjects.add(subject)
            if destination.links is None:
                self.relations[subject].append((predicate, other))
            else:
                destination.links[subject].append(other)

    def add_restriction(self, subject: str, predicate: str, filler: str) -> None:
        """State that each member of a class has a `predicate` of the class `filler`."""
        self.add_link(subject, RDFS + "subClassOf", node := self.new_blank())
        self.links[Role.ON_PROPERTY][node].append(predicate)
        self.links[Role.SOME_VALUES][node].append(filler)

    def new_blank(self) -> str:
        """Return a blank node that is not in use."""
        return f"{_BLANK}{next(self._serial)}"

    def reassign(self, roles: Mapping[str, Role | Scope]) -> None:
        """Sort again the plain values and relations of predicates whose role has become known."""
        self._destinations |= {predicate: self._route(predicate, role) for predicate, role in roles.items()}
        values, relations = self.values, self.relations
        self.values, self.relations = defaultdict(list), defaultdict(list)
        for subject, literals in values.items():
            for literal in literals:
                self.add_text(subject, *literal)
        for subject, facts in relations.items():
            for fact in facts:
                self.add_link(subject, *fact)

    def _destination(self, predicate: str) -> _Destination | None:
        if predicate not in self._destinations:
            self._destinations[predicate] = self._route(predicate, role_of(predicate))
        return self._destinations[predicate]

    def _route(self, predicate: str, role: Role | Scope) -> _Destination | None:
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

    def about_in_order(self, *roles: Role | Scope) -> Iterable[str]:
        """Like `about`, but in the file's order, which is that of memory and so much faster to visit than a set's."""
        return dict.fromkeys(chain(*(table.get(role, ()) for role in roles for table in (self.links, self.texts))))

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

    def operands(self, expressions: Iterable[str], *operators: Role) -> set[str]:
        """Flatten nested unions or intersections into their members."""
        pending, seen = list(expressions), set()
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                for operator in operators:
                    if node in self.links[operator] and is_blank(node):
                        pending += self.list_items(node, operator)
        return seen


def _primary_language(tag: str | None) -> str:
    return (tag or "").replace("_", "-").split("-")[0].lower()
