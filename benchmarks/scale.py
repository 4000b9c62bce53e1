"""Measures matching on large generated graphs: from the command at two sizes, and uploaded to /match."""

import argparse
import tempfile
from pathlib import Path

from generated import write_pair
from measure import ONTOLINK, measure, python, serving, upload
from ontolink import evaluate

_BARE_PARSE = """
import pyoxigraph
for path in argv:
    sum(1 for _ in pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.RDF_XML))
"""


def sizes(folder: Path) -> None:
    """Match 100,000 and 1,000,000 entities a side."""
    output = folder / "alignment.rdf"
    for size in (100_000, 1_000_000):
        pair = write_pair(folder, size, size)
        cost = measure([*ONTOLINK, "match", pair.source, pair.target, "-o", output])
        print(f"{size:,} a side: {cost}, F1 {evaluate(output, pair.reference).overall.f1:.3f}", flush=True)


def knowledge_graphs(folder: Path) -> None:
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
    runs = {"sizes": sizes, "upload": knowledge_graphs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=runs)
    with tempfile.TemporaryDirectory() as folder:
        runs[parser.parse_args().measure](Path(folder))


if __name__ == "__main__":
    main()
