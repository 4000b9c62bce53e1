"""Measures matching on large generated graphs and tables: from the command at two sizes, and uploaded to /match."""

import argparse
import shlex
import tempfile
from pathlib import Path

from generated import Pair, write_pair, write_records
from measure import ONTOLINK, measure, python, serving, upload
from ontolink import evaluate

_BARE_PARSE = """
import pyoxigraph
for path in argv:
    sum(1 for _ in pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.RDF_XML))
"""


def compare(work: str, pair: Pair, peer: str | None) -> None:
    """Match a pair with the command, and with the peer's if there is one."""
    output = pair.source.with_name("alignment.csv")
    for command in [list(ONTOLINK), *([shlex.split(peer)] if peer else [])]:
        cost = measure([*command, "match", pair.source, pair.target, "-o", output])
        f1 = evaluate(output, pair.reference).overall.f1
        print(f"{work}, {command[-1]}: {cost}, F1 {f1:.3f}", flush=True)


def sizes(folder: Path, peer: str | None) -> None:
    """Match 100,000 and 1,000,000 entities a side."""
    for size in (100_000, 1_000_000):
        compare(f"{size:,} entities a side", write_pair(folder, size, size), peer)


def records(folder: Path, peer: str | None) -> None:
    """Match two tables of 10,000 records, and two of 100,000."""
    for size in (10_000, 100_000):
        compare(f"{size:,} records a side", write_records(folder, size), peer)


def knowledge_graphs(folder: Path, _peer: str | None) -> None:
    """Upload a pair of the size of the OAEI Knowledge Graph track."""
    pair, output = write_pair(folder, 150_000, 50_000, abstract_words=150), folder / "alignment.rdf"
    files = pair.source, pair.target
    print(f"{sum(path.stat().st_size for path in files) / 1e6:.0f} MB of RDF/XML")
    print("counting the triples with pyoxigraph:", measure(python(_BARE_PARSE, *files)))
    print("parsing with read_graph:", measure(python("list(map(ontolink.read_graph, argv))", *files)))
    with serving() as (server, process):
        cost = measure(upload(server, *files, output), process)
    print(f"uploaded to /match: {cost}, F1 {evaluate(output, pair.reference).overall.f1:.3f}")


def main() -> None:
    """Run the benchmark."""
    runs = {"sizes": sizes, "records": records, "upload": knowledge_graphs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=runs)
    parser.add_argument("--peer", help="the command of another version of ontolink, to run on the same files")
    settings = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs[settings.measure](Path(folder), settings.peer)


if __name__ == "__main__":
    main()
