"""Links the test sets of a data folder, and prints how often the links and their confidences are right."""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import ontolink
from ontolink import Document, Graph, Mention, TextLinker
from ontolink.service.client import Models

_SURE = 0.9
_REMOVED_PARTS = 3


class LinkingSet(NamedTuple):
    """Files in one folder of the data."""

    folder: str
    test: str = "test"
    known: str | None = "train"
    kb: str = "kb.jsonl.gz"


SETS = {
    "ukb": LinkingSet("ukb-efo", known=None),
    "ukb-broad": LinkingSet("ukb-efo", "test-broad", None),
    "biotopes": LinkingSet("biotopes"),
    "ncbi": LinkingSet("ncbi-disease"),
    "craft": LinkingSet("craft-uberon", kb="uberon.obo.gz"),
    **{name: LinkingSet("wikipedia", f"test-{name}", None) for name in ("msnbc", "aquaint", "ace2004")},
    "aida": LinkingSet("aida"),
    "wordnet": LinkingSet("wordnet"),
}

_read_graph = cache(ontolink.read_graph)


def _mentions(documents: Iterable[Document]) -> list[Mention]:
    return [mention for document in documents for mention in document.mentions or ()]


@dataclass
class Benchmark:
    """The measures, each a method that takes a set and returns a line."""

    data: Path
    server: Models
    model: str | None

    def _documents(self, folder: str, split: str) -> list[Document]:
        return list(ontolink.read_documents(self.data / folder / f"{split}.jsonl.gz"))

    def _kb(self, entry: LinkingSet) -> Graph:
        return _read_graph(self.data / entry.folder / entry.kb)

    def _linker(self, entry: LinkingSet, with_known: bool) -> TextLinker:
        known = self._documents(entry.folder, entry.known) if with_known and entry.known else None
        return TextLinker(self._kb(entry), self.server, known=known, model=self.model)

    def marked(self, entry: LinkingSet, with_known: bool) -> str:
        """Link the annotated mentions. The gap is between confidence and accuracy, averaged over ten bins."""
        documents = self._documents(entry.folder, entry.test)
        linked = list(self._linker(entry, with_known).link(documents))
        mentions, gaps = _mentions(linked), [0.0] * 10
        for mention in mentions:
            confidence = mention.confidence or 0.0
            is_right = (mention.entity or mention.best_guess) in mention.gold_ids
            gaps[min(int(10 * confidence), 9)] += (confidence - is_right) / len(mentions)
        broader = sum(mention.relation == "broader" for mention in mentions) / len(mentions)
        by_prior = [max(m.candidates, key=lambda c: c.prior or 0).id in m.gold_ids for m in mentions if m.candidates]
        return (
            f"accuracy {ontolink.evaluate_links(linked, documents).accuracy:.3f}, {_sure_links(linked, documents)}, "
            f"calibration gap {sum(map(abs, gaps)):.3f}, said to be broader {broader:.2f}"
            + (f", the prior alone {sum(by_prior) / len(mentions):.3f}" if by_prior else "")
        )

    def raw(self, entry: LinkingSet, with_known: bool) -> str:
        """Find the mentions too. A link is right only with the exact span."""
        documents = self._documents(entry.folder, entry.test)
        linked = list(self._linker(entry, with_known).link(Document(one.text, one.id) for one in documents))
        counts = ontolink.evaluate_links(linked, documents).overall
        scores = f"precision {counts.precision:.3f}, recall {counts.recall:.3f}, F1 {counts.f1:.3f}"
        return f"{scores}, {_sure_links(linked, documents)}"

    def removed(self, entry: LinkingSet, _with_known: bool) -> str:
        """Take each third of the gold entities out in turn, and see what becomes of their terms."""
        documents, graph = self._documents(entry.folder, entry.test), self._kb(entry)
        gold = sorted({one for mention in _mentions(documents) for one in mention.gold_ids})
        mentions: list[Mention] = []
        for part in range(_REMOVED_PARTS):
            removed = set(gold[part::_REMOVED_PARTS])
            linker = TextLinker(
                graph.only(entity.iri not in removed for entity in graph), self.server, model=self.model
            )
            mentions += [one for one in _mentions(linker.link(documents)) if removed.issuperset(one.gold_ids)]
        likely = [mention.relation for mention in mentions if (mention.confidence or 0) >= 0.5]
        exact, broader = len(likely) - likely.count("broader"), likely.count("broader")
        return f"of {len(mentions)} terms, {exact} get an exact link at 0.5 or more, and {broader} a broader one"

    def news(self, entry: LinkingSet, _with_known: bool) -> str:
        """Link the MSNBC articles to the set's knowledge base, which they are not about, and list the sure links."""
        linked = list(self._linker(entry, False).link(one.text for one in self._documents("wikipedia", "test-msnbc")))
        links = [(document, one) for document in linked for one in document.mentions or () if one.entity]
        sure = [f"{text.surface(one)} ({one.entity_label})" for text, one in links if (one.confidence or 0) >= _SURE]
        return f"{len(links)} links, {len(sure)} at {_SURE} or more: {', '.join(sure)}"


def _sure_links(linked: list[Document], reference: list[Document]) -> str:
    sure = [
        Document(document.text, document.id, [one for one in document.mentions or () if (one.confidence or 0) >= _SURE])
        for document in linked
    ]
    counts = ontolink.evaluate_links(sure, reference).overall
    return f"{counts.precision:.3f} right of {counts.correct + counts.wrong} links at {_SURE} or more"


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds aida, wikipedia and the others")
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join(SETS)}; all if none is given")
    parser.add_argument("--measure", choices=["marked", "raw", "removed", "news"], default="marked")
    parser.add_argument("--known", action="store_true", help="give each set's training split as known links")
    parser.add_argument("--model")
    settings = parser.parse_args()
    with ontolink.PrivateServer() as server:
        measure = getattr(Benchmark(settings.data, server, settings.model), settings.measure)
        for name in settings.sets or SETS:
            if SETS[name].known or not settings.known:
                print(f"{name}: {measure(SETS[name], settings.known)}", flush=True)


if __name__ == "__main__":
    main()
