"""Links a list of terms, such as a column of a table: each distinct term once, as a document of its own."""

import logging
import os
import re
from collections.abc import Callable, Iterable
from functools import cache

from ontolink.base.errors import InputError
from ontolink.data.documents import Document, Mention, StoredDocument
from ontolink.data.graph import Graph
from ontolink.data.terms import TermLink, term_text

logger = logging.getLogger(__name__)

_LOOKS_LIKE_A_LIST = re.compile(r"\w\s*[;|\n]\s*\w")


def link_each_term(
    cells: Iterable[object],
    split: str,
    graph: Graph | None,
    link: Callable[[Iterable[Document]], Iterable[Document]],
) -> list[TermLink]:
    """Cut the cells at the characters of `split`, have `link` link the distinct terms, and return a link for each.

    A cell that is a name in `graph` is never cut.
    """
    if isinstance(cells, str | bytes | os.PathLike) or hasattr(cells, "columns"):
        raise InputError("give the terms as a list of strings or as one column, such as ['asthma'] or table['trait']")
    texts = list(map(term_text, cells))
    names = cache(lambda: {name.text.casefold() for entity in graph or () for name in entity.names})
    parts = {text: _parts(text, split, names) for text in dict.fromkeys(texts)}
    if not split and (lists := [text for text in parts if _LOOKS_LIKE_A_LIST.search(text)]):
        logger.warning(
            "%s distinct cells seem to list several terms, such as %r; --split links each term on its own",
            len(lists),
            lists[0][:80],
        )
    distinct = [term for term in dict.fromkeys(term for listed in parts.values() for term in listed) if term]
    documents = (StoredDocument(term, None, [Mention(0, len(term))], f"the term {term[:80]!a}") for term in distinct)
    answers = {linked.text: mention for linked in link(documents) for mention in linked.mentions or ()}
    return [_term_link(row, term, answers.get(term)) for row, text in enumerate(texts) for term in parts[text]]


def _parts(text: str, separators: str, names: Callable[[], set[str]]) -> list[str]:
    if not any(separator in text for separator in separators) or text.casefold() in names():
        return [text]
    # A separator between brackets belongs to its term.
    pieces = re.split(rf"[{re.escape(separators)}](?![^()]{{0,200}}\))", text)
    return [piece.strip() for piece in pieces if piece.strip()] or [""]


def _term_link(row: int, term: str, mention: Mention | None) -> TermLink:
    if mention is None:
        return TermLink(row, term)
    return TermLink(
        row,
        term,
        mention.entity if isinstance(mention.entity, str) else None,
        mention.entity_label or None,
        mention.confidence or 0.0,
        mention.relation or None,
        mention.best_guess or None,
        mention.best_guess_label or None,
        (mention.ranking or [])[1:],
    )
