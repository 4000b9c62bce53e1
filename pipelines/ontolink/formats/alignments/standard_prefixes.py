"""The standard prefixes: those of the OBO Foundry, the Bioregistry and linked data, from the prefixmaps package."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ontolink.data.vocabulary import OWL, RDF, RDFS, SKOS

SSSOM = "https://w3id.org/sssom/"
BUILT_IN_PREFIXES = {
    "owl": OWL,
    "rdf": RDF,
    "rdfs": RDFS,
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": SKOS,
    "sssom": SSSOM,
}
"""The prefixes that an SSSOM file need not declare."""

# For these, prefixmaps prefers a resolver at identifiers.org to the IRIs that their publishers use.
_PUBLISHERS_NAMESPACES = {
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "OMIM": "https://omim.org/entry/",
    "orcid": "https://orcid.org/",
    "Orphanet": "http://www.orpha.net/ORDO/Orphanet_",
    "ror": "https://ror.org/",
    "SNOMEDCT": "http://snomed.info/id/",
    "wikidata": "http://www.wikidata.org/entity/",
}
_BEGINNING = 14
"""Enough characters to reach past "https://www."."""


class Namespaces:
    """Finds the longest of many namespaces with which an IRI begins."""

    def __init__(self, prefixes: Iterable[tuple[str, str]]) -> None:
        self.prefix_of: dict[str, str] = {}
        for prefix, namespace in prefixes:
            self.prefix_of.setdefault(namespace, prefix)
        # However many namespaces there are, those that begin alike have few lengths.
        lengths = defaultdict(set)
        for namespace in self.prefix_of:
            lengths[namespace[:_BEGINNING] if len(namespace) >= _BEGINNING else ""].add(len(namespace))
        short = lengths[""]
        self._lengths = {start: sorted(found | short, reverse=True) for start, found in lengths.items()}

    def longest(self, iri: str) -> str:
        """Return the namespace, or an empty text. It leaves a local name."""
        for length in self._lengths.get(iri[:_BEGINNING]) or self._lengths[""]:
            if length < len(iri) and iri[:length] in self.prefix_of:
                return iri[:length]
        return ""


@cache
def _table() -> tuple[dict[str, str], Namespaces]:
    # Importing the package would import pydantic, which takes ten times as long as reading its table.
    package = find_spec("prefixmaps")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'prefixmaps'")
    with (Path(package.origin).parent / "data" / "merged.csv").open(encoding="utf-8", newline="") as file:
        # Anyone can claim a prefix at prefix.cc, so that "code" or "loc" there is not what a user means by it.
        rows = [row[1:4] for row in csv.reader(file) if row[4] not in ("prefixcc", "expansion_source")]
    canonical = {prefix.lower(): namespace for prefix, namespace, status in rows if status == "canonical"}
    own = BUILT_IN_PREFIXES | _PUBLISHERS_NAMESPACES
    preferred = {canonical.get(prefix.lower()): namespace for prefix, namespace in own.items()}
    synonyms = {prefix.lower(): namespace for prefix, namespace, status in rows if status == "namespace_alias"}
    expansions = {prefix: preferred.get(namespace, namespace) for prefix, namespace in (synonyms | canonical).items()}
    expansions |= {prefix.lower(): namespace for prefix, namespace in own.items()}
    spellings = [(prefix, namespace) for prefix, namespace, status in rows if status != "namespace_alias"]
    return expansions, Namespaces([*own.items(), *spellings])


def standard_namespace(prefix: str) -> str | None:
    """Return the namespace of a standard prefix, in any letter case."""
    return BUILT_IN_PREFIXES.get(prefix) or _table()[0].get(prefix.lower())


def standard_namespaces() -> Namespaces:
    """Return every namespace by which the terms of a standard prefix are known."""
    return _table()[1]
