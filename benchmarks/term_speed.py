"""Links a column of distinct terms from cold beside text2term, and one term twice to show the kept index."""

import argparse
import csv
import json
import os
import random
import tempfile
from pathlib import Path

import rdflib
from rdflib import OWL, RDF, RDFS, Literal, Namespace

import ontolink
from measure import ONTOLINK, Cost, measure

_TERMS = 10_000
_IDS = Namespace("http://example.org/terms/")
_SYNONYM = rdflib.URIRef("http://www.geneontology.org/formats/oboInOwl#hasExactSynonym")
_TEXT2TERM = """
import csv, sys, text2term
terms = [row["term"] for row in csv.DictReader(open(sys.argv[1], encoding="utf-8"))]
found = text2term.map_terms(terms, "file://" + sys.argv[2], min_score=0)
found = found.sort_values("Mapping Score", kind="stable", ascending=False).drop_duplicates("Source Term")
found.rename(columns={"Source Term": "term", "Mapped Term IRI": "entity"}).to_csv(sys.argv[3])
"""


def write_terms(terms: list[str], path: Path) -> None:
    """Write a table with the one column `term`."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([term] for term in ["term", *terms])


def write_owl(graph: ontolink.Graph, path: Path) -> None:
    """text2term reads only OWL, so both tools get the knowledge base in that form."""
    owl = rdflib.Graph()
    for entity in graph:
        iri = _IDS[entity.iri]
        owl.add((iri, RDF.type, OWL.Class)).add((iri, RDFS.label, Literal(entity.label)))
        for name in entity.names[1:]:
            owl.add((iri, _SYNONYM, Literal(name.text)))
        for definition in entity.definitions:
            owl.add((iri, rdflib.URIRef("http://purl.obolibrary.org/obo/IAO_0000115"), Literal(definition)))
        for _, parent in entity.relations:
            owl.add((iri, RDFS.subClassOf, _IDS[parent]))
    owl.serialize(path, format="xml")


def link(table: Path, kb: Path, output: Path) -> Cost:
    """Time the command."""
    return measure([*ONTOLINK, "link", table, "--column", "term", "--kb", kb, "--threshold", 0, "-o", output])


def beside_text2term(data: Path, peer_python: str, folder: Path) -> None:
    """The column holds the curated terms, whose answers are known, and is filled up with the names of HP."""
    curated = data / "linking" / "ukb-efo"
    documents = ontolink.read_documents(curated / "test.jsonl.gz")
    gold = {document.text.strip(): mention.gold_ids for document in documents for mention in document.mentions or ()}
    others = {name.text for entity in ontolink.read_graph(data / "matching" / "hp.obo.gz") for name in entity.names}
    table, kb, output = folder / "terms.csv", folder / "efo.owl", folder / "linked.csv"
    write_terms([*gold, *random.Random(0).sample(sorted(others - gold.keys()), _TERMS - len(gold))], table)
    write_owl(ontolink.read_graph(curated / "kb.jsonl.gz"), kb)

    def accuracy() -> float:
        with output.open(encoding="utf-8-sig", newline="") as file:
            answers = {row["term"]: row["entity"].removeprefix(_IDS) for row in csv.DictReader(file)}
        return sum(answers.get(term) in ids for term, ids in gold.items()) / len(gold)

    print(f"ontolink: {link(table, kb, output)}, accuracy {accuracy():.3f}", flush=True)
    print(f"text2term: {measure([peer_python, '-c', _TEXT2TERM, table, kb, output])}, accuracy {accuracy():.3f}")


def twice(data: Path, folder: Path) -> None:
    """Link one misspelt term to four vocabularies in one file, and then another."""
    table, kb = folder / "term.csv", folder / "large.jsonl"
    entities = [
        {"id": name + entity.iri, "label": entity.label, "aliases": [alias.text for alias in entity.names[1:]]}
        | {"links": [name + parent for parent in entity.parents]}
        for name in ("go", "mesh", "mondo", "wordnet")
        for entity in ontolink.read_graph(data / "vocabularies" / f"{name}.jsonl.gz")
    ]
    kb.write_text("".join(json.dumps(entity) + "\n" for entity in entities))
    for turn, term in (("first", "kidny stones"), ("second", "swolen ankle joint")):
        write_terms([term], table)
        print(f"one term to {len(entities):,} entities, the {turn} time: {link(table, kb, folder / 'linked.csv')}")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_python", help="the Python of an environment that has text2term")
    settings = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ONTOLINK_CACHE"] = str(Path(folder, "cache"))
        beside_text2term(settings.data, settings.peer_python, Path(folder))
        twice(settings.data, Path(folder))


if __name__ == "__main__":
    main()
