"""Links the test sets of a data folder through the command line, and prints accuracy, time and peak memory."""

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

import ontolink
from measure import ONTOLINK, Cost, measure
from ontolink.data.graph import Graph

_REMOVED_SHARE = 0.1


class LinkingSet(NamedTuple):
    """Files under the data folder."""

    name: str
    kb: str
    test: str
    known: str | None


SETS = [
    LinkingSet("AIDA-B", "aida/kb.jsonl.gz", "aida/test.jsonl.gz", "aida/train.jsonl.gz"),
    *(
        LinkingSet(name, "wikipedia/kb.jsonl.gz", f"wikipedia/test-{name.lower()}.jsonl.gz", None)
        for name in ("MSNBC", "AQUAINT", "ACE2004")
    ),
    *(
        LinkingSet(name, f"{folder}/{kb}", f"{folder}/test.jsonl.gz", f"{folder}/train.jsonl.gz")
        for name, folder, kb in (
            ("NCBI-Disease", "ncbi-disease", "kb.jsonl.gz"),
            ("CRAFT-UBERON", "craft-uberon", "uberon.obo.gz"),
            ("WordNet", "wordnet", "kb.jsonl.gz"),
        )
    ),
]


def link(
    data: Path, entry: LinkingSet, documents: Path, known: bool, model: str | None
) -> tuple[list[ontolink.Document], Cost]:
    """Run `ontolink link`."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "linked.jsonl")
        options = [
            *(["--known", data / entry.known] if known and entry.known else []),
            *(["--model", model] if model else []),
        ]
        cost = measure([*ONTOLINK, "link", documents, "--kb", data / entry.kb, "-o", output, *options])
        return list(ontolink.read_documents(output)), cost


def accuracy(data: Path, entry: LinkingSet, model: str | None, known: bool = True) -> str:
    """Link the annotated mentions. The gap is between mean confidence and accuracy, over ten bins of confidence."""
    linked, cost = link(data, entry, data / entry.test, known, model)
    scores = ontolink.evaluate_links(linked, data / entry.test)
    gaps, count = [0.0] * 10, 0
    for mention in (mention for document in linked for mention in document.mentions or ()):
        if mention.entity is not None and isinstance(mention.confidence, float):
            gaps[min(int(10 * mention.confidence), 9)] += mention.confidence - (mention.entity in mention.gold_ids)
            count += 1
    gap = sum(map(abs, gaps)) / count
    return f"accuracy {scores.accuracy:.3f}, calibration gap {gap:.3f}, {cost.seconds:.0f} s, {cost.megabytes:.0f} MB"


def alone(data: Path, entry: LinkingSet, model: str | None) -> str:
    """Link the annotated mentions without known links."""
    return accuracy(data, entry, model, known=False)


def raw_text(data: Path, entry: LinkingSet, model: str | None) -> str:
    """Find the mentions too. A link is right only with the exact span."""
    with tempfile.TemporaryDirectory() as folder:
        bare = Path(folder, "bare.jsonl")
        ontolink.write_documents(
            (ontolink.Document(d.text, d.id) for d in ontolink.read_documents(data / entry.test)), bare
        )
        counts = ontolink.evaluate_links(link(data, entry, bare, True, model)[0], data / entry.test).overall
    return f"precision {counts.precision:.3f}, recall {counts.recall:.3f}, F1 {counts.f1:.3f}"


def none(data: Path, entry: LinkingSet, model: str | None) -> str:
    """Remove a tenth of the gold entities from the knowledge base and the candidate lists, and count the nones."""
    documents, graph = list(ontolink.read_documents(data / entry.test)), ontolink.read_graph(data / entry.kb)
    gold = sorted({one for document in documents for mention in document.mentions or () for one in mention.gold_ids})
    removed = set(random.Random(0).sample(gold, round(_REMOVED_SHARE * len(gold))))
    kb = Graph(entity for entity in graph if entity.iri not in removed)
    for document in documents:
        document.mentions = [
            replace(m, candidates=m.candidates and [c for c in m.candidates if c.id not in removed])
            for m in document.mentions or ()
        ]
    linked = ontolink.link(documents, kb, known=entry.known and data / entry.known, model=model)
    outcomes = [(m.entity is None, not any(one in kb for one in m.gold_ids)) for d in linked for m in d.mentions or ()]
    right, said, due = outcomes.count((True, True)), sum(said for said, _ in outcomes), sum(due for _, due in outcomes)
    return f'"none" is right {right} of {said} times ({right / max(said, 1):.2f}), and found {right / due:.2f} of {due}'


MEASURES: dict[str, Callable[[Path, LinkingSet, str | None], str]] = {
    "accuracy": accuracy,
    "alone": alone,
    "raw": raw_text,
    "none": none,
}


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds aida, wikipedia and the others")
    parser.add_argument("--measure", choices=MEASURES, default="accuracy")
    parser.add_argument("--set", action="append", choices=[entry.name for entry in SETS])
    parser.add_argument("--model")
    settings = parser.parse_args()
    for entry in SETS:
        if entry.name in (settings.set or [entry.name]) and (entry.known or settings.measure != "alone"):
            print(f"{entry.name}: {MEASURES[settings.measure](settings.data, entry, settings.model)}", flush=True)


if __name__ == "__main__":
    main()
