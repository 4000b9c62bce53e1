"""Turns an entity's id, which may be an IRI, a CURIE such as HP:0000118 or any text, into an IRI or a CURIE."""

import re
from collections import Counter
from collections.abc import Mapping
from urllib.parse import quote, unquote

from ontolink.base.text import split_iri
from ontolink.formats.alignments.standard_prefixes import (
    BUILT_IN_PREFIXES,
    Namespaces,
    standard_namespace,
    standard_namespaces,
)

PLACEHOLDER = "urn:ontolink:"
"""The start of the IRI that stands in for an id whose real IRI nobody has stated."""

_PLACEHOLDER_IRI = re.compile(PLACEHOLDER + r"(?:source|target):(.*)", re.DOTALL)
_PREFIX = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
_CURIE = re.compile(r"([A-Za-z_][\w.-]*):(?!//)([^\s|]+)", re.ASCII)
_OBO_NAMESPACE = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]+)_(?=.)")
# In ".../people/17#me" the document is the entity. A prefix for each such document would help nobody.
_ENTITY_IN_ITS_DOCUMENT = re.compile(r"(.*//.*/)[^/#]+#(?:me|this|id|it|i|self)")


def is_iri(identifier: str) -> bool:
    """Tell an IRI from a CURIE or a bare id."""
    return "://" in identifier or identifier.startswith(("urn:", "file:", "tag:", "mailto:"))


def split_curie(identifier: str) -> tuple[str, str] | None:
    """Return the prefix and the local name, if the id has the form of a CURIE."""
    found = None if is_iri(identifier) else _CURIE.fullmatch(identifier)
    return (found[1], found[2]) if found else None


def as_iri(identifier: str, side: str) -> str:
    """Give an id that is no IRI a placeholder on its side, "source" or "target"."""
    return identifier if is_iri(identifier) else f"{PLACEHOLDER}{side}:{quote(identifier, safe=':')}"


def from_iri(iri: str) -> str:
    """Undo `as_iri`."""
    found = _PLACEHOLDER_IRI.fullmatch(iri)
    return unquote(found[1]) if found else iri


def merged_prefixes(*maps: Mapping[str, str]) -> dict[str, str]:
    """Join prefix maps. The first that has a prefix decides, except that a placeholder yields to a real namespace."""
    merged: dict[str, str] = {}
    for prefixes in maps:
        for prefix, namespace in prefixes.items():
            if merged.get(prefix, PLACEHOLDER).startswith(PLACEHOLDER) and (
                prefix not in merged or not namespace.startswith(PLACEHOLDER)
            ):
                merged[prefix] = namespace
    return merged


class Prefixes:
    """Expands and shortens ids by the given prefix maps, then by the standard one, and coins prefixes for the rest."""

    def __init__(self, *maps: Mapping[str, str]) -> None:
        self._given = {
            prefix: namespace for prefix, namespace in merged_prefixes(*maps).items() if _PREFIX.fullmatch(prefix)
        }
        self._namespaces = Namespaces(self._given.items())
        self.namespaces: dict[str, str] = {}
        """The prefixes of the CURIEs that were handed out so far."""
        self._prefix_of: dict[str, str] = {}
        self._coined = Counter[str]()

    def namespace(self, prefix: str) -> str | None:
        """Return the real namespace of a prefix, if one is known."""
        given = self._given.get(prefix)
        return given if given and not given.startswith(PLACEHOLDER) else standard_namespace(prefix)

    def expand(self, identifier: str) -> str:
        """Return the IRI of a CURIE whose prefix is known, and any other id as it is."""
        parts = split_curie(identifier)
        return namespace + parts[1] if parts and (namespace := self.namespace(parts[0])) else identifier

    def iri(self, identifier: str, side: str) -> str:
        """Return an id's IRI, or else its placeholder."""
        if is_iri(identifier):
            return identifier
        # The prefixes `source` and `target` say what the bare ids of a term list, such as 17, stand for.
        namespace = self._given.get(side, PLACEHOLDER)
        if not namespace.startswith(PLACEHOLDER) and not split_curie(identifier):
            return namespace + quote(identifier, safe=":")
        return as_iri(self.expand(identifier), side)

    def term(self, identifier: str, side: str) -> tuple[str, str]:
        """Return a key that all spellings of one term share, such as its IRIs at its publisher and at a resolver."""
        iri = self.iri(identifier, side)
        if iri.startswith(PLACEHOLDER):
            return "", from_iri(iri)
        # An OBO file puts every prefix under one address, even one such as EFO that has a home elsewhere.
        if obo := _OBO_NAMESPACE.match(iri):
            if (home := standard_namespace(obo[1])) is None:
                return "", f"{obo[1]}:{iri[obo.end() :]}"
            iri = home + iri[obo.end() :]
        standard = standard_namespaces()
        namespace = standard.longest(iri)
        return standard.prefix_of.get(namespace, "").lower(), iri[len(namespace) :]

    def _declare(self, prefix: str, namespace: str) -> bool:
        """Note that a CURIE with this prefix is in use. Return False if the prefix stands for something else."""
        if self.namespaces.setdefault(prefix, namespace) != namespace:
            return False
        self._prefix_of.setdefault(namespace, prefix)
        return True

    def curie(self, identifier: str, side: str = "source") -> str:
        """Return an id as a CURIE. One that is a CURIE already stays as it is."""
        iri = self.iri(identifier, side)
        if parts := split_curie(identifier):
            prefix, local = parts
            if not iri.startswith(PLACEHOLDER):
                # Other tools refuse two prefixes for one namespace, such as orcid and ORCID.
                prefix = self._prefix_of.get(namespace := iri.removesuffix(local), prefix)
                if self._declare(prefix, namespace):
                    return f"{prefix}:{local}"
            elif prefix not in ("source", "target"):
                # A CURIE means the same on both sides, so the first side that uses its prefix names it.
                namespace = self.namespaces.get(prefix) or self._given.get(prefix) or as_iri(f"{prefix}:", side)
                if from_iri(namespace) == f"{prefix}:" and self._declare(prefix, namespace):
                    return f"{prefix}:{quote(local, safe=':')}"
        namespace, name = self._split(iri)
        if namespace not in self._prefix_of:
            self._declare(self._free_prefix(name, namespace), namespace)
        return f"{self._prefix_of[namespace]}:{iri[len(namespace) :]}"

    def short(self, identifier: str) -> str:
        """Return an id as people read it: an IRI as a CURIE if its prefix is declared or OBO's, and else as it is."""
        is_known = is_iri(identifier) and (self._namespaces.longest(identifier) or _OBO_NAMESPACE.match(identifier))
        return self.curie(identifier) if is_known else identifier

    def _split(self, iri: str) -> tuple[str, str]:
        """Choose an IRI's namespace, and a name for it."""
        namespace = self._namespaces.longest(iri)
        name = self._namespaces.prefix_of.get(namespace, "")
        if (obo := _OBO_NAMESPACE.match(iri)) and len(obo[0]) > len(namespace):
            return obo[0], obo[1]
        if not namespace and not iri.startswith(PLACEHOLDER):
            namespace = standard_namespaces().longest(iri)
            name = standard_namespaces().prefix_of.get(namespace, "")
        # A CURIE such as x://rest would be read as an IRI.
        if namespace and _PREFIX.fullmatch(name) and not iri.startswith("//", len(namespace)):
            return namespace, name
        document = _ENTITY_IN_ITS_DOCUMENT.fullmatch(iri)
        namespace = document[1] if document else split_iri(iri)[0]
        while iri.startswith("//", len(namespace)):
            namespace += "/"
        return namespace, ""

    def _free_prefix(self, name: str, namespace: str) -> str:
        if not name:
            words = re.findall(r"[A-Za-z][A-Za-z0-9]*", re.sub(r"\.(owl|rdf|ttl)\b", "", namespace))
            name = (words or ["ns"])[-1]
        prefix = name
        while (
            prefix in self.namespaces
            or self._given.get(prefix, namespace) != namespace
            or BUILT_IN_PREFIXES.get(prefix, namespace) != namespace
            or is_iri(f"{prefix}:")
            or (prefix in ("source", "target") and prefix not in self._given and not namespace.startswith(PLACEHOLDER))
        ):
            self._coined[name] += 1
            prefix = f"{name}{self._coined[name] + 1}"
        return prefix
