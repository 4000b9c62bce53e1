"""Helpers that several test modules share."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from ontolink import Client, read_graph
from ontolink.base.text import split_iri

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SHOP, STORE, REFERENCE = EXAMPLES / "shop.ttl", EXAMPLES / "store.rdf", EXAMPLES / "reference.rdf"
PLACES, DIARY, NOTES = EXAMPLES / "places.jsonl", EXAMPLES / "diary.jsonl", EXAMPLES / "notes.txt"
COMMAND = [sys.executable, "-m", "ontolink"]
PREFIXES = """
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix skosxl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
"""


def turtle(body, namespace="a"):
    return f"{PREFIXES}@prefix : <http://{namespace}.example/> .\n{body}"


def graph_from(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path)


def graphs(source, target):
    return graph_from(turtle(source, "a")), graph_from(turtle(target, "b"))


def local_pairs(alignment):
    return {(split_iri(cell.source)[1], split_iri(cell.target)[1]) for cell in alignment or ()}


def run(*arguments, **settings):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **settings)


def succeed(*arguments, **settings):
    result = run(*arguments, **settings)
    assert result.returncode == 0, result.stderr
    return result


@contextmanager
def serving(*options, **settings):
    command = [*COMMAND, "serve", "--port", "0", "--until-stdin-closes", *map(str, options)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **settings) as process:
        yield Client(process.stdout.readline().strip())


def assert_one_line_error(result, *fragments):
    assert result.returncode == 1, result.stderr
    assert "Traceback" not in result.stderr
    last_line = result.stderr.strip().splitlines()[-1]
    assert last_line.startswith("Error: ")
    for fragment in fragments:
        assert str(fragment) in last_line


NASTY_LABELS = [
    "</script><script>document.title='run'</script>",
    "=1+1",
    'say "hello" & go',
    "tab\there",
    "line\nbreak",
    "@sum(a)",
]


def validated_sssom(path):
    """Return the table as the sssom package reads it, after its validation."""
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    mappings = parse_sssom_table(path)  # Its strict mode has an inverted check, and refuses every regular header.
    validate(mappings, fail_on_error=True)
    return mappings.df
