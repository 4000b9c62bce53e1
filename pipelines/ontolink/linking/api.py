"""Linking documents, or a list of terms, from end to end."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ontolink.base.errors import InputError
from ontolink.service.private_server import PrivateServer, connect, model_location

if TYPE_CHECKING:
    from ontolink.base.files import Location
    from ontolink.data.documents import Document
    from ontolink.data.selection import Selection
    from ontolink.data.terms import TermLink
    from ontolink.formats.document_files import DocumentSource
    from ontolink.formats.graphs.read import GraphSource
    from ontolink.formats.term_tables import KnownSource
    from ontolink.service.client import Models


def link(
    documents: "DocumentSource",
    kb: "GraphSource | None" = None,
    *,
    known: "KnownSource | None" = None,
    only: "Selection | None" = None,
    threshold: float | None = None,
    runners_up: int = 0,
    model: "Location | None" = None,
    name_model: "Location | None" = None,
    server: "str | Models | None" = None,
    ray: str | None = None,
) -> Iterator["Document"]:
    """Yield the documents with an `entity` and a `confidence` on each mention, as they are read.

    - `documents` is a file, one text, or an iterable of texts, `Document` objects or dictionaries. Where a document
      has no `mentions`, the knowledge base's names are looked for in it. For a list of terms, use `link_terms`.
    - `kb` is a file or a graph. With `server`, it may be the name of one that the server holds, or be left out.
    - `known` are annotated documents, a table of earlier answers or a dictionary from terms to ids. They are used
      without training.
    - `only` limits the knowledge base, for example to a branch.
    - Below `threshold`, `entity` is None and the best candidate is `best_guess`. The default is 0.05, or 0.2 for
      names that were looked for.
    - With `runners_up`, each mention also gets a `ranking` of its best candidates, with each part's score.
    - `model` and `name_model` are folders from `train_linker` and `train_names`.
    - `ray` is the address of a Ray cluster to do the work, or "auto".

    For many calls, keep a `TextLinker`, which builds its indexes once.
    """
    source = [documents] if isinstance(documents, str) and _is_prose(documents) else documents
    yield from _link(source, kb, known, only, threshold, runners_up, model, name_model, server, ray)


def link_terms(
    terms: Iterable[object],
    kb: "GraphSource | None" = None,
    *,
    split: str = "",
    known: "KnownSource | None" = None,
    only: "Selection | None" = None,
    threshold: float | None = None,
    runners_up: int = 0,
    model: "Location | None" = None,
    name_model: "Location | None" = None,
    server: "str | Models | None" = None,
    ray: str | None = None,
) -> list["TermLink"]:
    """Return the best entity for each term of a list or a pandas column, in order.

    A repeated term is linked once, an empty one gets no entity, and an id or cross-reference gets its own entity.
    With `split`, such as ";", a cell is cut at each of those characters, and gives one link per term; `row` then says
    which cell a link belongs to. `link` explains the other arguments.
    """
    from ontolink.linking.kept_graph import read_knowledge_base
    from ontolink.linking.terms import link_each_term

    graph = read_knowledge_base(kb) if split and kb is not None and not _is_held(kb, server) else None
    options = (known, only, threshold, runners_up, model, name_model, server, ray)
    return link_each_term(terms, split, graph, lambda documents: _link(documents, graph or kb, *options))


def _is_prose(text: str) -> bool:
    """Tell a text from the name of a file, which may be misspelt: that has an extension, or is one word."""
    has_words = " " in text or not text.isascii()
    return has_words and not re.search(r"\.[A-Za-z]\w{0,7}$", text) and not os.path.exists(text)  # noqa: PTH110


def is_held_name(kb: "GraphSource | None") -> bool:
    """Tell whether `kb` is no file, and so may stand for a knowledge base that a server holds."""
    return kb is None or (isinstance(kb, str) and bool(re.fullmatch(r"[\w-]+", kb)) and not os.path.exists(kb))  # noqa: PTH110


def _is_held(kb: "GraphSource | None", server: "str | Models | None") -> bool:
    return server is not None and not isinstance(server, PrivateServer) and is_held_name(kb)


def _link(
    documents: "DocumentSource",
    kb: "GraphSource | None",
    known: "KnownSource | None",
    only: "Selection | None",
    threshold: float | None,
    runners_up: int,
    model: "Location | None",
    name_model: "Location | None",
    server: "str | Models | None",
    ray: str | None,
) -> Iterator["Document"]:
    folder, names = model_location(model), model_location(name_model)
    if ray and server:
        raise InputError("a Ray cluster's workers run their own servers; give a cluster or a server, not both")
    if _is_held(kb, server):
        if known is not None or folder or names:
            raise InputError("a server's own knowledge base comes with the known links and models it was started with")
        from ontolink.linking.on_server import link_on_server

        with connect(server) as client:
            yield from link_on_server(client, documents, str(kb) if kb else None, only, threshold, runners_up)
    elif kb is None:
        raise InputError("give a knowledge base, or a server that holds one")
    elif ray:
        from ontolink.linking.cluster import LinkerOptions, link_on_cluster

        yield from link_on_cluster(ray, documents, kb, known, LinkerOptions(only, folder, names, threshold, runners_up))
    else:
        with connect(server, [f"names={names or ''}", f"first-pass={folder or ''}"]) as models:
            from ontolink.linking.text_linker import TextLinker  # Imported once the server is starting.

            linker = TextLinker(kb, models, known=known, only=only, model=folder, name_model=names)
            yield from linker.link(documents, threshold=threshold, runners_up=runners_up)
