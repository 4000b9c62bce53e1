"""Times every verb through every interface that has it, on a small and a large input, each as a new process.

The command and Python start their own server. HTTP and Java call a new one that has loaded its models.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import ontolink
from measure import ONTOLINK, measure, python, serving, upload
from ontolink import Client
from ontolink.base.text import normalise
from ontolink.formats.task_lists import TaskFiles, read_tasks
from ontolink.service.protocol import LinkRequest, PairsRequest

_CLIENT = Path(__file__).parent.parent / "java_client" / "client" / "target"
_CLASSIFY = """
from ontolink.service.protocol import PairsRequest
with ontolink.PrivateServer() as server:
    server.classify(PairsRequest([line.split("\\t") for line in open(argv[0])]))
"""

Command = list[object]


class Verb(NamedTuple):
    """One piece of work in each interface; None where an interface lacks it."""

    command: Command | None
    python: Command
    http: Callable[[Client], Command] | None = None
    java: Command | None = None


def verbs(task: TaskFiles, corpus: Path, size: int, folder: Path) -> dict[str, Verb]:
    """Write the inputs for `size` documents and five times as many pairs of texts, and list the work."""
    graphs, kb, out = (task.source, task.target), corpus / "kb.jsonl.gz", folder / "out"
    text, pairs = folder / "text.txt", folder / "pairs.tsv"
    text.write_text("\n".join(d.text for d in islice(ontolink.read_documents(corpus / "dev.jsonl.gz"), size)))
    labels = [entity.label for entity in islice(ontolink.read_graph(kb), 10 * size)]
    text_pairs = list(zip(labels[::2], labels[1::2], strict=True))
    pairs.write_text("".join(f"{left}\t{right}\n" for left, right in text_pairs))
    names = (normalise(entity.label) for entity in ontolink.read_graph(task.source))
    terms, column = [name for name in names if name][: 50 * size], folder / "terms.csv"
    column.write_text("\n".join(["term", *terms]))

    def post(route: str, body: object) -> Callable[[Client], Command]:
        (path := folder / f"{route.replace('/', '-')}.json").write_text(json.dumps(body))
        return lambda server: ["curl", "-fsS", "--json", f"@{path}", f"{server.url}/v1/{route}"]

    sampled, mentions, steps = (*graphs, task.reference, "--fraction", 1), 30 + 10 * size, 1 + size // 5
    return {
        "match": Verb(
            ["match", *graphs, "-o", out],
            python("ontolink.write_alignment(ontolink.match(*argv[:2]), argv[2])", *graphs, out),
            lambda server: upload(server, *graphs, out),
            ["match", *graphs],
        ),
        "link": Verb(
            ["link", text, "--kb", kb, "-o", out],
            python("ontolink.write_documents(ontolink.link(*argv[:2]), argv[2])", text, kb, out),
            post("link", {"documents": [{"text": text.read_text()}]}),
            ["link", text],
        ),
        "link --column": Verb(
            ["link", column, "--column", "term", "--kb", kb, "-o", folder / "out.csv"],
            python("ontolink.link_terms(open(argv[0]).read().splitlines()[1:], argv[1])", column, kb),
            post("link/terms", {"terms": terms}),
            ["terms", column],
        ),
        "match --broader --unmatched": Verb(
            ["match", *graphs, "--broader", "--unmatched", folder / "out.csv", "-o", out],
            python("ontolink.match(*argv[:2], broader=True, unmatched=argv[2])", *graphs, folder / "out.csv"),
        ),
        "classify": Verb(None, python(_CLASSIFY, pairs), post("classify", {"pairs": text_pairs}), ["classify", pairs]),
        "review": Verb(
            ["review", task.reference, "--source", task.source, "--target", task.target, "-o", out],
            python("ontolink.write_review(*argv)", task.reference, *graphs, out),
        ),
        "inspect": Verb(["inspect", task.source], python("ontolink.inspect(*argv)", task.source)),
        "evaluate": Verb(["evaluate", *[task.reference] * 2], python("ontolink.evaluate(*argv * 2)", task.reference)),
        "convert": Verb(
            ["convert", task.reference, "-o", folder / "out.tsv"],
            python(
                "ontolink.write_alignment(ontolink.read_alignment(argv[0]), argv[1])",
                task.reference,
                folder / "out.tsv",
            ),
        ),
        "train matcher": Verb(
            ["train", "matcher", *sampled, "-o", out],
            python("ontolink.train_matcher(ontolink.Task(*argv[:3]), argv[3], fraction=1)", *sampled[:3], out),
        ),
        "train classifier": Verb(
            ["train", "classifier", *sampled, "--set", f"max_steps={steps}", "-o", out],
            python(
                f"settings = ontolink.ClassifierSettings(max_steps={steps})\n"
                "ontolink.train_classifier(ontolink.Task(*argv[:3]), argv[3], fraction=1, settings=settings)",
                *sampled[:3],
                out,
            ),
        ),
        "train linker": Verb(
            ["train", "linker", corpus / "train.jsonl.gz", "--kb", kb, "--sample", mentions, "-o", out],
            python(
                f"ontolink.train_linker(ontolink.Corpus(*argv[:2]), argv[2], sample={mentions})",
                *(kb, corpus / "train.jsonl.gz", out),
            ),
        ),
    }


def on_warm_server(name: str, call: Callable[[Client], Command], kb: Path) -> float:
    """Time a call on a server that has done one tiny piece of the same work."""
    with serving(*(("--kb", kb) if name.startswith("link") else ())) as (server, _):
        if name.startswith("link"):
            server.link(LinkRequest([ontolink.Document("Gout and asthma")]))
        if name == "classify":
            server.classify(PairsRequest([("gout", "asthma")]))
        return measure(call(server)).seconds


def row(name: str, verb: Verb, kb: Path, folder: Path) -> list[float | None]:
    """Time one verb in the four interfaces."""
    gson = max((Path.home() / ".m2/repository/com/google/code/gson/gson").glob("2.11.*/gson-*.jar"))
    java = ["java", "-cp", os.pathsep.join(map(str, (_CLIENT / "classes", _CLIENT / "test-classes", gson)))]

    def call_java(server: Client) -> Command:
        return [*java, "org.ontolink.client.TimedCall", server.url, *(verb.java or ())]

    def afresh(command: Command) -> float:
        seconds = measure(command).seconds
        shutil.rmtree(folder / "out", ignore_errors=True)
        (folder / "out").unlink(missing_ok=True)
        return seconds

    served = [
        on_warm_server(name, call, kb) if call else None for call in (verb.http, call_java if verb.java else None)
    ]
    return [afresh([*ONTOLINK, *verb.command]) if verb.command else None, afresh(verb.python), *served]


def main() -> None:
    """Run the benchmark. `mvn package` must have run in java_client/client."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--verb", action="append", help="only this verb; may be repeated")
    settings = parser.parse_args()
    tasks = {task.name: task for task in read_tasks(settings.data / "matching" / "tasks.tsv")}
    corpus = settings.data / "linking" / "ncbi-disease"
    print("| Verb | Input | Command | Python | HTTP | Java |\n" + "|---" * 6 + "|")
    for scale, task, size in (("small", "101-303", 1), ("large", "hp-mp", 100)):
        with tempfile.TemporaryDirectory() as folder:
            for name, verb in verbs(tasks[task], corpus, size, Path(folder)).items():
                if name in (settings.verb or [name]):
                    seconds = row(name, verb, corpus / "kb.jsonl.gz", Path(folder))
                    print(
                        f"| {name} | {scale} |", *(f"{value:.2f} |" if value else "|" for value in seconds), flush=True
                    )


if __name__ == "__main__":
    main()
