"""Reads a list of terms from CSV or TSV."""

import re
from collections import defaultdict
from typing import IO

from ontolink.base.errors import InputError
from ontolink.base.files import as_text
from ontolink.data.graph import Entity, Graph, Kind, Name, Origin, Scope
from ontolink.formats.tables import find_header, read_table

_COLUMNS = {
    "id": ("id", "iri", "uri", "identifier", "curie", "code", "termid", "conceptid", "classid"),
    "label": ("label", "preferredlabel", "preflabel", "name", "term", "preferredterm"),
    "synonyms": ("synonyms", "synonym", "aliases", "alias", "altlabel", "altlabels"),
    "description": ("description", "definition", "definitions"),
    "parent": ("parent", "parents", "parentid", "parentids", "broader"),
}
_REQUIRED = ("id", "label")
_LIST_SEPARATOR = re.compile(r"[|\n\r]|;(?![^(]*\))")


def is_term_list(head: bytes) -> bool:
    """Tell whether the beginning of a file holds a term list's header."""
    return find_header(head[:20_000].decode(errors="replace").splitlines()[:30], _COLUMNS, _REQUIRED) is not None


def read_term_list(stream: IO[bytes], name: str) -> Graph:
    """Read terms as concepts, under their own ids. A term may take several rows; a parent is an id or a label."""
    entities: dict[str, Entity] = {}
    for place, row in read_table(iter(as_text(stream)), name, _COLUMNS, _REQUIRED)[1]:
        if not row["id"]:
            raise InputError(f"{place}: the row has no id")
        entity = entities.setdefault(row["id"], Entity(row["id"], Kind.CONCEPT))
        labels = {known.text for known in entity.names if known.scope is Scope.LABEL}
        if row["label"] and labels - {row["label"]}:
            raise InputError(f"{place}: an earlier row gives the id {row['id']!r} another label, {min(labels)!r}")
        names = {Name(row["label"]), *(Name(text, Scope.EXACT) for text in _items(row["synonyms"])), *entity.names}
        entity.names = tuple(
            sorted((known for known in names if known.text), key=lambda known: (known.scope, known.text))
        )
        entity.definitions = tuple(sorted({*entity.definitions, row["description"]} - {""}))
        entity.parents += tuple(_items(row["parent"]))
    by_label = defaultdict(list)
    for entity in entities.values():
        by_label[entity.label.casefold()].append(entity.iri)
    unknown = 0
    for entity in entities.values():
        found = [[parent] if parent in entities else by_label.get(parent.casefold(), []) for parent in entity.parents]
        entity.parents = tuple(sorted({options[0] for options in found if len(options) == 1}))
        unknown += sum(len(options) != 1 for options in found)
    return Graph(
        entities.values(), name=name, origin=Origin("term list", left_out={"parents that name no single term": unknown})
    )


def _items(cell: str) -> list[str]:
    return [item.strip() for item in _LIST_SEPARATOR.split(cell) if item.strip()]
