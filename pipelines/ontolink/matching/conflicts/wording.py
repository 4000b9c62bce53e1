"""Puts a conflict into a sentence."""

from collections.abc import Sequence

from ontolink.base.text import split_iri
from ontolink.data.axioms import NOTHING, Arrow, AtLeast, AtMost, Not
from ontolink.data.graph import Graph
from ontolink.data.vocabulary import XSD
from ontolink.matching.conflicts.merged_hierarchy import Clash, Join
from ontolink.matching.conflicts.rules import Node, ValueOf


class ConflictWording:
    """Names nodes by their entities' labels."""

    def __init__(self, source: Graph, target: Graph) -> None:
        self._graphs = source, target

    def sentence(self, clash: Clash, others: Sequence[Join], is_indirect: bool) -> str:
        """Say what a pair would lead to. `is_indirect` says that the clash may lie in a related thing."""
        pairs = " and ".join(f"{self._name(join.one)} = {self._name(join.other)}" for join in others)
        opening = f"Together with {pairs}, it" if others else "It"
        if isinstance(clash.one, Arrow) and isinstance(clash.other, AtLeast | AtMost):
            counted = self._name(clash.other.arrow.iri)
            return f"{opening} would make {counted} transitive, though its number of values is restricted."
        subject = self._subject(clash.node) + (", or something that it must be related to," if is_indirect else "")
        return f"{opening} would make {subject} {self._contradiction(clash.one, clash.other)}."

    def _subject(self, node: Node) -> str:
        match node:
            case ValueOf(AtLeast(arrow, _, str(filler))):
                return f"a {self._name(filler)} that is related by {self._name(arrow.iri)}"
            case ValueOf(AtLeast(arrow)) | AtLeast(arrow) if arrow.is_inverse != isinstance(node, ValueOf):
                return f"every value of {self._name(arrow.iri)}"
            case ValueOf(AtLeast(arrow)) | AtLeast(arrow):
                return f"whatever has {self._name(arrow.iri)}"
        return self._name(node)

    def _contradiction(self, one: Node, other: Node) -> str:
        if isinstance(one, AtLeast) and isinstance(other, AtMost):
            least, most = self._name(one.arrow.iri), self._name(other.arrow.iri)
            return f"have at least {one.count} of {least} but at most {other.count} of {most}"
        if one == NOTHING:
            return "something that is declared impossible"
        is_complement = isinstance(one, Not) or isinstance(other, Not)
        return f"both {self._name(one)} and {self._name(other)}" + ("" if is_complement else ", which are disjoint")

    def _name(self, node: Node) -> str:
        if isinstance(node, Not):
            return f"not {self._name(node.iri)}"
        text = str(node)
        if text.startswith(XSD):
            return "xsd:" + text.removeprefix(XSD)
        graphs: Sequence[Graph] = self._graphs
        if ":" not in text:
            side, _, iri = text.partition(" ")
            if not side.isdigit():
                return f"a {text}"  # A sort of datatype, such as "number".
            graphs, text = [self._graphs[int(side)]], iri
        label = next((graph[text].label for graph in graphs if text in graph), "")
        return f'"{label or split_iri(text)[1]}"'
