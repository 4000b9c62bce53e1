"""Links documents to a knowledge base that a running server holds."""

from collections.abc import Iterator

from msgspec.structs import replace

from ontolink.data.documents import Document, in_batches
from ontolink.data.selection import Selection
from ontolink.formats.document_files import DocumentSource, read_documents
from ontolink.service.client import Models
from ontolink.service.protocol import LinkRequest


def link_on_server(
    server: Models,
    documents: DocumentSource,
    kb: str | None,
    only: Selection | None,
    threshold: float | None,
    runners_up: int,
) -> Iterator[Document]:
    """Yield the linked documents in order. Fields that ontolink does not know stay here, and are put back."""
    only = only or Selection()
    for batch in in_batches(read_documents(documents)):
        request = LinkRequest(
            [Document(document.text, document.id, document.mentions) for document in batch],
            runners_up,
            kb=kb,
            branches=list(only.branches),
            prefixes=list(only.prefixes),
            kinds=list(map(str, only.kinds)),
            threshold=threshold,
        )
        for document, linked in zip(batch, server.link(request).documents, strict=True):
            yield replace(document, mentions=linked.mentions)
