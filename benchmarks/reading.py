"""Times `read_graph` on generated files of two sizes in each format, and on any files that are named."""

import argparse
import csv
import gc
import json
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import xlsxwriter  # type: ignore[import-untyped]

import ontolink
from ontolink.base.errors import InputError

_REPEATS = 3
_HEADINGS = ("id", "label", "synonyms", "description", "parent")
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"


def write_forms(folder: Path, size: int) -> Iterator[Path]:
    """Write one vocabulary in each format."""
    chance = random.Random(size)
    words = ["".join(chance.choices("abdeiklmnorstu", k=7)) for _ in range(5000)]

    def text(length: int) -> str:
        return " ".join(chance.choices(words, k=length))

    terms = [(f"T:{n}", text(3), text(2), text(10), f"T:{n // 4}") for n in range(size)]
    records = [("id", "name", "maker", "price"), *((n, text(4), text(1), n % 999) for n in range(size))]
    for name, rows in (("terms.csv", [_HEADINGS, *terms]), ("records.csv", records)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        yield folder / name
    with xlsxwriter.Workbook(folder / "terms.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([_HEADINGS, *terms]):
            sheet.write_row(number, 0, row)
    yield folder / "terms.xlsx"
    templates = {
        "terms.jsonl": json.dumps({"id": "%s", "label": "%s", "aliases": ["%s"], "description": "%s", "links": ["%s"]}),
        "terms.obo": '[Term]\nid: %s\nname: %s\nsynonym: "%s" EXACT []\ndef: "%s" []\nis_a: %s\n',
        "terms.ttl": f'<%s> <{_RDFS}label> "%s" ; <x:synonym> "%s" ; <x:def> "%s" ; <{_RDFS}subClassOf> <%s> .',
    }
    for name, template in templates.items():
        (folder / name).write_text("\n".join(template % term for term in terms))
        yield folder / name


def seconds(path: Path) -> float:
    """Return the least CPU time of a few readings, or NaN if the file is refused."""
    times = []
    for _ in range(_REPEATS):
        started = time.process_time()
        try:
            graph = ontolink.read_graph(path)
        except InputError:
            return float("nan")
        times.append(time.process_time() - started)
        del graph
    return min(times)


def main() -> None:
    """Print one line per file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--terms", type=int, default=20_000, help="the smaller size; the larger is ten times it")
    settings = parser.parse_args()
    gc.disable()  # As `ontolink match` does.
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            {path.name: seconds(path) for path in write_forms(Path(folder), size)}
            for size in (settings.terms, 10 * settings.terms)
        )
    for name in small:
        print(
            f"{name:12} {small[name]:6.3f} s, ten times the terms {large[name]:6.3f} s: {large[name] / small[name]:.1f}"
        )
    for path in settings.files:
        print(f"{path} {seconds(path):.3f} s")


if __name__ == "__main__":
    main()
