"""Linking documents from end to end."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ontolink.base.errors import InputError
from ontolink.service.private_server import connect, model_location

if TYPE_CHECKING:
    from ontolink.base.files import Location
    from ontolink.data.documents import Document
    from ontolink.data.selection import Selection
    from ontolink.formats.document_files import DocumentSource
    from ontolink.formats.graphs.read import GraphSource
    from ontolink.service.client import Models


def link(
    documents: "DocumentSource",
    kb: "GraphSource",
    *,
    known: "DocumentSource | None" = None,
    only: "Selection | None" = None,
    runners_up: int = 0,
    model: "Location | None" = None,
    server: "str | Models | None" = None,
    ray: str | None = None,
) -> Iterator["Document"]:
    """Yield the documents with an `entity` and a `confidence` on each mention, as they are read.

    `documents` and `known` are files, or iterables of `Document` objects or dictionaries. `known` are annotated
    documents, whose aliases and counts are used without training. For many calls, keep a `TextLinker`.
    `ray` is the address of a Ray cluster to do the work, or "auto".
    """
    folder = model_location(model)
    if ray:
        if server:
            raise InputError("a Ray cluster's workers run their own servers; give a cluster or a server, not both")
        from ontolink.linking.cluster import link_on_cluster

        yield from link_on_cluster(ray, documents, kb, known=known, only=only, runners_up=runners_up, model=folder)
        return
    with connect(server, [f"linking={folder or ''}"]) as models:
        from ontolink.linking.text_linker import TextLinker  # Imported once the server is starting.

        yield from TextLinker(kb, models, known=known, only=only, model=folder).link(documents, runners_up=runners_up)
