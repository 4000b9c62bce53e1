"""Times the shipped linker beside the paper's configuration in plain torch, and on documents of growing length."""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import ontolink
from ontolink.data.documents import Document, joined
from ontolink_server.models.service import ModelService

_SAMPLE_MENTIONS, _WARM_UP_MENTIONS = 150, 50


def first_mentions(documents: Iterable[Document], count: int) -> Iterator[Document]:
    """Yield documents until they hold this many mentions."""
    for document in documents:
        yield document
        if (count := count - len(document.mentions or ())) <= 0:
            return


def seconds(linker: ontolink.TextLinker, documents: list[Document], warm_up: list[Document]) -> float:
    """Time one pass, after other documents have made the linker load its models."""
    list(linker.link(warm_up))
    started = time.perf_counter()
    list(linker.link(documents))
    return time.perf_counter() - started


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", type=Path)
    parser.add_argument("documents", type=Path)
    parser.add_argument("paper_model", help="a folder from `ontolink train linker --preset paper`")
    settings = parser.parse_args()
    kb, whole = ontolink.read_graph(settings.kb), list(ontolink.read_documents(settings.documents))
    sample, warm_up = (
        list(first_mentions(whole, _SAMPLE_MENTIONS)),
        list(first_mentions(whole[::-1], _WARM_UP_MENTIONS)),
    )
    count = len(joined(sample).mentions or ())
    paper = ontolink.TextLinker(kb, ModelService(runtime="torch"), model=settings.paper_model)
    print(
        f"the paper's configuration in torch: {count / seconds(paper, sample, warm_up):.1f} mentions a second",
        flush=True,
    )
    runs = {"shipped linker over HTTP": sample, "as one document": [joined(sample)]}
    runs["ten times as long"] = [joined(list(first_mentions(whole, 10 * count)))]
    for name, documents in runs.items():
        # A new server each time, so that nothing is cached.
        with ontolink.PrivateServer() as server:
            mentions, taken = (
                len(joined(documents).mentions or ()),
                seconds(ontolink.TextLinker(kb, server), documents, warm_up),
            )
        print(f"{name}: {mentions} mentions in {taken:.2f} s, {mentions / taken:.1f} a second", flush=True)


if __name__ == "__main__":
    main()
