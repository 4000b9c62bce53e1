"""IRIs for ids that are none, and CURIEs for IRIs."""

import re
from urllib.parse import quote, unquote

from ontolink.base.text import split_iri
from ontolink.data.vocabulary import OWL, RDF, RDFS, SKOS

SSSOM = "https://w3id.org/sssom/"
BUILT_IN_PREFIXES = {
    "owl": OWL,
    "rdf": RDF,
    "rdfs": RDFS,
    "skos": SKOS,
    "semapv": "https://w3id.org/semapv/vocab/",
    "sssom": SSSOM,
    "orcid": "https://orcid.org/",
}

_LOCAL = re.compile(r"urn:ontolink:(?:source|target):(.*)", re.DOTALL)
_OBO_TERM = re.compile(r"(http://purl\.obolibrary\.org/obo/([A-Za-z]+)_)(.+)")


def as_iri(identifier: str, side: str) -> str:
    """Give a term list's own id, such as 17 or HP:1, an IRI on its side, "source" or "target"."""
    is_iri = "://" in identifier or identifier.startswith(("urn:", "file:", "tag:", "mailto:"))
    return identifier if is_iri else f"urn:ontolink:{side}:{quote(identifier, safe=':')}"


def from_iri(iri: str) -> str:
    """Undo `as_iri`."""
    found = _LOCAL.fullmatch(iri)
    return unquote(found[1]) if found else iri


class Prefixes:
    """Coins a readable prefix for each namespace that it meets."""

    def __init__(self) -> None:
        self.namespaces = dict(BUILT_IN_PREFIXES)
        self._prefixes = {namespace: prefix for prefix, namespace in self.namespaces.items()}

    def curie(self, iri: str) -> str:
        """Shorten an IRI. Joining the prefix's namespace and the rest gives it back exactly."""
        obo = _OBO_TERM.fullmatch(iri)
        namespace = obo[1] if obo else split_iri(iri)[0]
        # A CURIE such as x://rest would be read as an IRI.
        while iri.startswith("//", len(namespace)):
            namespace += "/"
        if namespace not in self._prefixes:
            words = re.findall(r"[A-Za-z][A-Za-z0-9]*", re.sub(r"\.(owl|rdf|ttl)\b", "", namespace))
            prefix = stem = obo[2] if obo else (words or ["ns"])[-1]
            number = 1
            while prefix in self.namespaces:
                prefix = f"{stem}{(number := number + 1)}"
            self.namespaces[prefix], self._prefixes[namespace] = namespace, prefix
        return f"{self._prefixes[namespace]}:{iri[len(namespace) :]}"
