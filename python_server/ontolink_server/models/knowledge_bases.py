"""The knowledge bases that a server holds, so that its callers send only their texts and terms."""

from functools import lru_cache

from ontolink.base.errors import InputError
from ontolink.data.graph import Kind
from ontolink.data.selection import Selection
from ontolink.formats.graphs.read import GraphSource
from ontolink.formats.term_tables import KnownSource, read_known
from ontolink.linking.kept_graph import read_knowledge_base
from ontolink.linking.text_linker import TextLinker
from ontolink.service.client import Models
from ontolink.service.protocol import LinkOptions

# Each part of a knowledge base that callers ask for has indexes of its own.
_PARTS_KEPT = 8


class HeldKnowledgeBase:
    """One knowledge base, with its known links and models."""

    def __init__(
        self,
        kb: GraphSource,
        models: Models,
        known: KnownSource | None = None,
        model: str | None = None,
        name_model: str | None = None,
    ) -> None:
        graph, documents = read_knowledge_base(kb), None if known is None else list(read_known(known))

        def build(only: Selection) -> TextLinker:
            return TextLinker(graph, models, known=documents, only=only, model=model, name_model=name_model)

        self._whole = build(Selection())
        self._part = lru_cache(_PARTS_KEPT)(build)

    def linker(self, options: LinkOptions) -> TextLinker:
        """Return the linker for the part of the knowledge base that a request asks for."""
        if not (options.kinds or options.prefixes or options.branches):
            return self._whole
        try:
            kinds = tuple(map(Kind, options.kinds))
        except ValueError:
            raise InputError(f"`kinds` may only hold {', '.join(Kind)}") from None
        return self._part(Selection(kinds, tuple(options.prefixes), tuple(options.branches)))
