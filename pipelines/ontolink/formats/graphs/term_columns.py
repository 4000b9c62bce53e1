"""Decides from its heading what a column of a term list, or a key of a JSON entity, holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ontolink.data.graph import Scope
from ontolink.data.vocabulary import Role, obo_iri, role_of, role_of_name
from ontolink.formats.tables import heading_key


class Use(StrEnum):
    """What a column gives to an entity."""

    ID = "id"
    LABEL = "label"
    FURTHER_LABEL = "further label"
    SYNONYM = "synonym"
    DEFINITION = "definition"
    PARENT = "parent"
    PATH = "path"
    CROSS_REFERENCE = "xref"
    OBSOLETE = "obsolete"
    REPLACED_BY = "replaced by"
    LINK = "link"
    POPULARITY = "popularity"
    VALUE = "value"
    IGNORED = "ignore"


@dataclass
class Column:
    """A column, with its cells by row. Empty cells are left out."""

    heading: str
    cells: dict[int, str | list[str]] = field(default_factory=dict)
    use: Use = Use.VALUE
    scope: Scope = Scope.EXACT
    language: str = ""
    is_guess: bool = False


HEADINGS: dict[str, Sequence[str]] = {
    Use.ID: (
        *("id", "iri", "uri", "identifier", "curie", "code", "term id", "concept id", "class id", "ontology id"),
        *("concept uri", "entity id", "notation", "cui", "sctid", "sku", "código", "codice", "kod"),
    ),
    Use.LABEL: (
        *("label", "preferred label", "pref label", "name", "term", "preferred term", "preferred name", "concept name"),
        *("canonical name", "rdfs:label", "skos:prefLabel", "lbl", "display", "display name", "full name", "title"),
        *("labels", "names", "terms", "bezeichnung", "libellé", "nom", "nombre", "nome", "naam", "nazwa"),
    ),
    Use.SYNONYM: ("synonyms", "synonym", "aliases", "alias", "alt label", "alt labels", "other names", "synonyme"),
    Use.DEFINITION: (
        *("long description", "description", "desc", "short description", "definition", "definitions"),
        *("beschreibung", "descripción", "descrizione", "descrição", "omschrijving"),
    ),
    Use.PARENT: (
        *("parent", "parents", "parent id", "parent ids", "parent code", "parent iri", "parent uri", "parent class"),
        *("parent term", "parent label", "parent name", "broader", "broader term", "skos:broader", "is a"),
        *("subclass of", "rdfs:subClassOf", "superclass", "superclasses"),
    ),
    Use.PATH: ("path", "full path", "category path", "breadcrumb", "breadcrumbs", "hierarchy", "taxonomy"),
    Use.CROSS_REFERENCE: ("xref", "xrefs", "cross references", "database cross reference", "exact match"),
    Use.OBSOLETE: ("obsolete", "is obsolete", "deprecated", "is deprecated", "owl:deprecated", "invalid reason"),
    Use.REPLACED_BY: ("replaced by", "term replaced by"),
}
_USE_OF_KEY = {heading_key(heading): Use(use) for use, headings in HEADINGS.items() for heading in headings}
_USE_OF_ROLE = {
    Role.DEFINITION: Use.DEFINITION,
    Role.COMMENT: Use.DEFINITION,
    Role.CROSS_REFERENCE: Use.CROSS_REFERENCE,
    Role.SUBCLASS: Use.PARENT,
    Role.BROADER: Use.PARENT,
    Role.DEPRECATED: Use.OBSOLETE,
}
_IN_LANGUAGE = re.compile(r"(.+?)[\s_@.:(\[-]+(?!id|no|nr)([a-z]{2})(?:[_-][a-z]{2})?[)\]]?", re.IGNORECASE)
_LEVEL = re.compile(r"(?:level|tier|category|cat|l)\d+")
_NAME_ENDING = re.compile(r"(.+?)(?:name|label|title|term)")
_ID_ENDING = re.compile(r"(.*(?:[\W_]|[a-z](?=[A-Z])))?(?i:id|code|key|uri|iri|number|no\.?|nr\.?)|#|Unnamed: 0|")
_PATH_STEP = re.compile(r"\s>\s+[^\W\d]|[^\W\d]{2}>[^\W\d]{2}")  # Not the variant "35G>A" either.
_LETTER = re.compile(r"[^\W\d]")
_PERSON = (("firstname", "givenname", "forename"), ("lastname", "familyname", "surname"))


def assign_uses(columns: Sequence[Column], named: Mapping[str, str], rows: int) -> None:
    """Set each column's use: as the user has `named` it, or else by its heading."""
    chosen = {heading_key(heading): Use(use) for heading, use in named.items()}
    for column in columns:
        if use := chosen.get(heading_key(column.heading)):
            column.use = use
    free = [column for column in columns if heading_key(column.heading) not in chosen]
    for column in free:
        recognise(column, column.heading)
    for use, otherwise in ((Use.ID, Use.VALUE), (Use.LABEL, Use.FURTHER_LABEL)):
        rivals = sorted((column for column in free if column.use is use), key=_preference)
        for column in rivals[use not in chosen.values() :]:
            # Beside a name, a title is more often "Dr" or a job than another name.
            column.use = Use.VALUE if heading_key(column.heading) in ("title", "term") else otherwise
    uses = {column.use for column in columns}
    if Use.ID not in uses and free and free[0] is columns[0]:
        _guess_id(columns[0], rows)
    if Use.LABEL not in uses:
        _guess_label(free, next((heading_key(c.heading) for c in columns if c.use is Use.ID), ""))


def recognise(column: Column, heading: str) -> None:
    """Give a column the use that a heading implies. It is the use of an RDF property of that name."""
    if (found := _IN_LANGUAGE.fullmatch(heading)) and heading_key(heading) not in _USE_OF_KEY:
        recognise(column, found[1])
        if column.use in (Use.LABEL, Use.SYNONYM, Use.DEFINITION):
            column.language = found[2].lower()
            return
    key = heading_key(heading)
    unnumbered = key.rstrip("0123456789")
    if "://" in heading or heading.startswith("IAO:"):
        role = role_of(heading if "://" in heading else obo_iri(heading))
    else:
        role = role_of_name(heading_key(heading.rpartition(":")[2]).rstrip("0123456789").removesuffix("s"))
    if use := _USE_OF_KEY.get(key) or _USE_OF_KEY.get(unnumbered):
        column.use = Use.VALUE if use is Use.ID and key != unnumbered else use
    elif isinstance(role, Scope):
        column.use, column.scope = (Use.LABEL, Scope.EXACT) if role is Scope.LABEL else (Use.SYNONYM, role)
    else:
        column.use = _USE_OF_ROLE.get(role, Use.VALUE)


def holds_ids(column: Column) -> bool:
    """Tell whether a column has one of the id column's headings, as "code" has beside "id"."""
    return _USE_OF_KEY.get(heading_key(column.heading)) is Use.ID


def _preference(column: Column) -> tuple[bool, bool, int]:
    keys, key = list(_USE_OF_KEY), heading_key(column.heading)
    return not column.cells, column.language not in ("en", ""), keys.index(key) if key in keys else len(keys)


def _guess_id(first: Column, rows: int) -> None:
    """Take a first column such as "product_id", or the unnamed index that pandas and R write."""
    is_unique = len(set(map(str, first.cells.values()))) == rows
    if first.use is Use.VALUE and _ID_ENDING.fullmatch(first.heading) and is_unique:
        first.use, first.is_guess = Use.ID, True


def _guess_label(columns: Sequence[Column], id_key: str) -> None:
    plain = {heading_key(column.heading): column for column in columns if column.use is Use.VALUE and column.cells}
    named = {found[1]: column for key, column in plain.items() if (found := _NAME_ENDING.fullmatch(key))}
    person = [plain[key] for keys in _PERSON for key in keys if key in plain]
    levels = [column for key, column in plain.items() if _LEVEL.fullmatch(key)]
    has_only_numbers = not any(_LETTER.search(str(cell)) for c in plain.values() for cell in c.cells.values())
    # A code list calls its names descriptions.
    descriptions = sorted((c for c in columns if c.use is Use.DEFINITION and c.cells), key=_preference)
    descriptions = [c for c in descriptions if "def" not in heading_key(c.heading)]
    descriptions = descriptions or [column for key, column in plain.items() if key.endswith(("description", "desc"))]
    for use, found_columns in (
        (Use.LABEL, [column for stem, column in named.items() if id_key.startswith(stem)][:1]),
        (Use.LABEL, person if len(person) == len(_PERSON) else []),
        (Use.PATH, [column for column in columns if column.use is Use.PATH][:1]),
        (Use.LABEL, list(named.values()) if len(named) == 1 else []),
        (Use.PATH, levels if len(levels) > 1 else []),
        (Use.LABEL, descriptions[:1]),
        (Use.PATH, [column for column in plain.values() if holds_paths(column)][:1]),
        (Use.LABEL, list(plain.values()) if id_key and len(plain) == 1 and not has_only_numbers else []),
    ):
        if found_columns:
            for column in found_columns:
                column.use, column.is_guess = use, True
            return


def holds_paths(column: Column) -> bool:
    """Tell "Animals > Pets" from "age > 65". A taxonomy's top terms have no separator, so a third of the rows do."""
    with_sign = [str(cell) for cell in column.cells.values() if ">" in cell]
    paths = sum(bool(_PATH_STEP.search(cell)) for cell in with_sign)
    return paths > 0 and 3 * paths >= len(column.cells) and 2 * paths >= len(with_sign)
