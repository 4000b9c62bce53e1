"""Runs awkward inputs at a size and at four times that. Quadratic work would take 16 times as long."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import ontolink
from generated import World
from measure import ONTOLINK, Cost, measure

_HEAD = """@prefix : <http://{side}.example/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""

Shape = Callable[[int], Iterator[str]]


def one_label(size: int) -> Iterator[str]:
    """Give every entity the same label, and one parent."""
    return (f':n{number} rdfs:label "the same name" ; rdfs:subClassOf :root .' for number in range(size))


def hub(size: int) -> Iterator[str]:
    """Make one node the parent of half of the others, and the child and relative of the rest."""
    return (
        f":n{number} rdfs:subClassOf :n0 ." if number % 2 else f":n0 rdfs:subClassOf :n{number} ; :has :n{number} ."
        for number in range(1, size)
    )


def deep(size: int) -> Iterator[str]:
    """Make one chain, with disjoint classes and a property's domain all along it."""
    for number in range(1, size):
        yield f":n{number} rdfs:subClassOf :n{number - 1} ."
        if number % 10 == 0:
            yield f":n{number} owl:disjointWith :other{number} . :has{number}th rdfs:domain :n{number} ."


def cycles(size: int) -> Iterator[str]:
    """Make one ring with many short cuts, under one of two disjoint classes."""
    yield ":n0 owl:disjointWith :other ."
    for number in range(size):
        yield f":n{number} rdfs:subClassOf :n{(number + 1) % size}, :n{number * 7 % size} ."


def long_label(size: int) -> Iterator[str]:
    """Give one class a label of `size` bytes."""
    yield f':n0 a owl:Class ; rdfs:label "{World(1000).text(size // 4)[:size]}" . :n1 a owl:Class .'


def match(shape: Shape, size: int, folder: Path) -> Cost:
    """Match two graphs of one shape, in which a third of the names differ."""
    named = 0 if shape in (one_label, long_label) else size
    world = World(max(named, 1))
    for side in ("source", "target"):
        names = world.names[:named] if side == "source" else map(world.varied, world.names[:named])
        labels = (f':n{number} rdfs:label "{name}" .' for number, name in enumerate(names))
        (folder / side).write_text("\n".join([_HEAD.format(side=side), *labels, *shape(size)]))
    return measure([*ONTOLINK, "match", folder / "source", folder / "target", "-o", folder / "alignment.rdf"])


def link(mentions: int, folder: Path) -> Cost:
    """Link one document, whose mentions are found in its text."""
    world = World(5000)
    (folder / "kb.tsv").write_text("id\tlabel\n" + "".join(f"e{n}\t{name}\n" for n, name in enumerate(world.names)))
    (folder / "text.txt").write_text(
        "".join(f"We saw {name}. " for name in world.chance.choices(world.names, k=mentions))
    )
    cost = measure([*ONTOLINK, "link", folder / "text.txt", "--kb", folder / "kb.tsv", "-o", folder / "links.jsonl"])
    (document,) = ontolink.read_documents(folder / "links.jsonl")
    assert len(document.mentions or ()) >= mentions
    return cost


def main() -> None:
    """Run the benchmark."""
    shapes: dict[Shape, int] = {one_label: 10_000, hub: 100_000, deep: 10_000, cycles: 10_000, long_label: 1_000_000}
    print("| Shape | Size | A quarter of it | All of it |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for shape, size in shapes.items():
            costs = match(shape, size // 4, folder), match(shape, size, folder)
            print(f"| {shape.__name__} | {size:,} | {costs[0]} | {costs[1]} |", flush=True)
        print(f"| one document | 20,000 | {link(5000, folder)} | {link(20_000, folder)} |")


if __name__ == "__main__":
    main()
