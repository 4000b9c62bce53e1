"""Measures the linker in use: the delay for one sentence on a warm server, and the memory for a long corpus."""

import argparse
import re
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from msgspec.structs import replace

import ontolink
from measure import ONTOLINK, measure, serving
from ontolink import Document
from ontolink.service.protocol import LinkRequest
from ontolink_server.models.service import ModelService
from ontolink_server.runtime.text_encoder import TextEncoder

_WARM_UP = 20
_SENTENCES = 300
_DOCUMENTS = 500


def sentences(documents: Path) -> Iterator[Document]:
    """Yield the sentences that have a mention, as plain text."""
    for document in ontolink.read_documents(documents):
        for found in re.finditer(r"[A-Z][^.]+\.", document.text):
            if any(found.start() <= mention.start < found.end() for mention in document.mentions or ()):
                yield Document(found[0])


def encoder_seconds(kb: Path, texts: list[Document]) -> list[float]:
    """Link the sentences in this process, and return the time that each spends in the encoder."""
    spent, encode = [0.0], TextEncoder.encode

    def timed(*arguments: Any) -> Any:
        started = time.perf_counter()
        encoded = encode(*arguments)
        spent[-1] += time.perf_counter() - started
        return encoded

    TextEncoder.encode = timed  # type: ignore[method-assign, assignment]
    linker = ontolink.TextLinker(kb, ModelService())
    for text in texts:
        list(linker.link([text]))
        spent.append(0.0)
    return spent[:-1]


def delay(kb: Path, documents: Path) -> None:
    """Send each sentence once, from the Python client."""
    texts, totals = list(islice(sentences(documents), _WARM_UP + _SENTENCES)), []
    with serving("--kb", kb) as (server, _):
        for text in texts:
            started = time.perf_counter()
            server.link(LinkRequest([text]))
            totals.append(time.perf_counter() - started)
    encoding = encoder_seconds(kb, texts)
    beyond = [total - encoder for total, encoder in zip(totals, encoding, strict=True)]
    for name, seconds in (("in all", totals), ("in the encoder", encoding), ("beyond the encoder", beyond)):
        warm = [1000 * value for value in seconds[_WARM_UP:]]
        print(f"{name}: median {median(warm):.1f} ms, nine in ten within {quantiles(warm, n=10)[-1]:.1f} ms")


def memory(kb: Path, documents: Path) -> None:
    """Link a corpus, and one of ten times its length. Each round through the documents changes their text."""

    def endless() -> Iterator[Document]:
        for number in count():
            for document in ontolink.read_documents(documents):
                yield replace(document, text=document.text.replace(" the ", f" {number:03} "))

    with tempfile.TemporaryDirectory() as folder:
        corpus, output = Path(folder, "corpus.jsonl"), Path(folder, "links.jsonl")
        for size in (_DOCUMENTS, 10 * _DOCUMENTS):
            ontolink.write_documents(islice(endless(), size), corpus)
            print(f"{size} documents:", measure([*ONTOLINK, "link", corpus, "--kb", kb, "-o", output]), flush=True)


def main() -> None:
    """Run the benchmark."""
    runs = {"delay": delay, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=runs)
    parser.add_argument("kb", type=Path)
    parser.add_argument("documents", type=Path)
    settings = parser.parse_args()
    runs[settings.measure](settings.kb, settings.documents)


if __name__ == "__main__":
    main()
