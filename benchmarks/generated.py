"""Makes pairs of graphs of any size, with a reference. The words are invented, and as unevenly used as real ones."""

import csv
import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ontolink import Alignment, Correspondence

_ONSETS = "b bl br c ch cl cr d dr f fl g gr h j k l m n p pl pr qu r s sh sk st t th tr v w z"
_RIMES = "a an ar as e el en er et i in is o ol on or u um us y"
_SYLLABLES = [onset + rime for onset in _ONSETS.split() for rime in _RIMES.split()]
_CLASSES = 200
_PROPERTIES = 30
_COLLIDING_SHARE = 0.08
_KEPT_EDGES = 0.8

_RDF_XML_HEAD = """<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"
  xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:p="{base}property/">
"""


class Pair(NamedTuple):
    """Two files, and what they have in common."""

    source: Path
    target: Path
    reference: Alignment


class World:
    """Things with names, types and relations, of which each graph sees a part."""

    def __init__(self, size: int, seed: int = 0) -> None:
        self.chance = chance = random.Random(seed)
        # A vocabulary grows more slowly than its text, and a word's frequency falls with its rank.
        vocabulary = range(int(40 * size**0.65))
        self._words = ["".join(chance.choices(_SYLLABLES, k=chance.choice((1, 2, 2, 2, 3)))) for _ in vocabulary]
        self._frequencies = list(accumulate(1 / (rank + 10) for rank in vocabulary))
        self.names: list[str] = []
        for _ in range(size):
            collides = self.names and chance.random() < _COLLIDING_SHARE
            self.names.append(
                chance.choice(self.names) if collides else self.text(chance.choice((1, 2, 2, 2, 3, 3, 4)))
            )
        self.types = [int(_CLASSES * chance.random() ** 3) for _ in range(size)]
        self.class_names, self.property_names = ([self.text(2) for _ in range(n)] for n in (_CLASSES, _PROPERTIES))
        # The high power makes hubs of the first things.
        self.edges = [
            [(chance.randrange(_PROPERTIES), int(size * chance.random() ** 4)) for _ in range(chance.randint(1, 5))]
            for _ in range(size)
        ]

    def text(self, words: int) -> str:
        """Draw some words."""
        return " ".join(self.chance.choices(self._words, cum_weights=self._frequencies, k=words))

    def varied(self, name: str) -> str:
        """Misspell, reorder, lengthen or replace about a third of the names."""
        draw, place = self.chance.random(), self.chance.randrange(len(name))
        if draw < 0.12:
            return name[:place] + self.chance.choice("aeioun") + name[place + 1 :]
        if draw < 0.2:
            return ", ".join(reversed(name.split(" ", 1)))
        if draw < 0.3:
            return f"{name} ({self.text(1)})"
        return self.text(2) if draw < 0.35 else name.title()


def write_pair(folder: Path, source_size: int, target_size: int, abstract_words: int = 0) -> Pair:
    """Write two RDF/XML graphs that share 70% of the smaller one's instances."""
    shared = int(0.7 * min(source_size, target_size))
    world = World(size := source_size + target_size - shared)
    things = world.chance.sample(range(size), size)
    # Each graph numbers its things in an order of its own, so that the numbers give nothing away.
    numbers = [
        {thing: number for number, thing in enumerate(world.chance.sample(seen, len(seen)))}
        for seen in (things[:source_size], things[-target_size:])
    ]
    paths = folder / "source.rdf", folder / "target.rdf"
    for path, numbered in zip(paths, numbers, strict=True):
        with path.open("w") as file:
            file.writelines(_rdf_xml(world, _base(path), numbered, path is paths[1], abstract_words))
    left, right = map(_base, paths)
    names = [
        *((f"thing/{numbers[0][thing]}", f"thing/{numbers[1][thing]}") for thing in things[-target_size:source_size]),
        *((f"class/{number}",) * 2 for number in range(_CLASSES)),
        *((f"property/p{number}",) * 2 for number in range(_PROPERTIES)),
    ]
    return Pair(*paths, Alignment(Correspondence(left + one, right + other) for one, other in names))


def write_records(folder: Path, size: int) -> Pair:
    """Write two tables of products that share 70% of their rows, under other headings and with slips in the second."""
    world = World(total := 2 * size - int(0.7 * size))
    chance = world.chance
    rows = [
        (
            name,
            world.class_names[kind],
            f"{chance.uniform(1, 900):.2f}",
            f"{name[:2]}-{chance.randrange(10**5)}".upper(),
        )
        for name, kind in zip(world.names, world.types, strict=True)
    ]
    ids = chance.sample(range(total), total)
    tables = {
        "source.csv": [("id", "name", "brand", "price", "model"), *((f"a{n}", *rows[n]) for n in range(size))],
        "target.csv": [
            ("id", "title", "maker", "cost", "part"),
            *sorted(
                (f"b{ids[n]}", world.varied(name), brand, price * (n % 3 > 0), code.replace("-", "") * (n % 4 > 0))
                for n, (name, brand, price, code) in enumerate(rows[-size:], total - size)
            ),
        ],
    }
    for name, table in tables.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(table)
    reference = Alignment(Correspondence(f"a{n}", f"b{ids[n]}") for n in range(total - size, size))
    return Pair(folder / "source.csv", folder / "target.csv", reference)


def _base(path: Path) -> str:
    return f"http://{path.stem}.example/"


def _rdf_xml(world: World, base: str, numbers: dict[int, int], is_varied: bool, abstract_words: int) -> Iterator[str]:
    def label(name: str) -> str:
        return f"<rdfs:label>{world.varied(name) if is_varied else name}</rdfs:label>"

    yield _RDF_XML_HEAD.format(base=base)
    for number, name in enumerate(world.class_names):
        parent = f'<rdfs:subClassOf rdf:resource="{base}class/{number // 5}"/>' if number else ""
        yield f'<owl:Class rdf:about="{base}class/{number}">{label(name)}{parent}</owl:Class>\n'
    for number, name in enumerate(world.property_names):
        yield f'<rdf:Property rdf:about="{base}property/p{number}">{label(name)}</rdf:Property>\n'
    for thing, number in numbers.items():
        facts = [label(world.names[thing]), f'<rdf:type rdf:resource="{base}class/{world.types[thing]}"/>']
        facts += (
            f'<p:p{predicate} rdf:resource="{base}thing/{numbers[other]}"/>'
            for predicate, other in world.edges[thing]
            if other in numbers and world.chance.random() < _KEPT_EDGES
        )
        if abstract_words:
            neighbours = " and ".join(world.names[other] for _, other in world.edges[thing])
            summary = f"{world.names[thing]} is a {world.class_names[world.types[thing]]} of {neighbours}."
            facts += (
                f"<rdfs:comment>{summary}</rdfs:comment>",
                f"<p:abstract>{summary} {world.text(abstract_words)}</p:abstract>",
                f"<p:year>{1500 + thing % 500}</p:year><p:note>{world.text(3)}</p:note>",
            )
        yield f'<rdf:Description rdf:about="{base}thing/{number}">{"".join(facts)}</rdf:Description>\n'
    yield "</rdf:RDF>\n"
