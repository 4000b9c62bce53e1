"""Makes entities of the columns of a term list, a table of records, or JSON objects."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat

from ontolink.base.errors import InputError
from ontolink.data.graph import Entity, Graph, Kind, ObsoleteTerm, Origin, Scope, new_name
from ontolink.data.vocabulary import OWL
from ontolink.formats.graphs.notes import Notes
from ontolink.formats.graphs.term_columns import Column, Use, holds_ids, holds_paths

_NOT_OBSOLETE = {"false", "0", "0.0", "no", "n", "f", "-", "null", "na"}
_NOT_OBSOLETE |= {"falsch", "faux", "falso", "onwaar", "nein", "non"}  # Excel writes FALSE in its own language.
_OBSOLETE = {"true", "1", "1.0", "yes", "y", "t", "x"}
_OBSOLETE |= {"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "ja", "oui"}
_OBSOLETE |= {"obsolete", "deprecated", "d", "u"}  # The last two are OMOP's "deleted" and "updated".
_NUMBERED_PATH = re.compile(r"(\d+) - (.*)")
_PATH_SEPARATOR = " > "


class TermBuilder:
    """Builds a graph one column at a time. `place` says where a row is, for messages."""

    def __init__(
        self, columns: Sequence[Column], rows: Sequence[int], place: Callable[[int], str], notes: Notes
    ) -> None:
        self._columns, self._rows, self._place, self._notes = columns, rows, place, notes
        self._entities: dict[str, Entity] = {}
        self._entity_of_row: dict[int, Entity] = {}

    def build(self, name: str, syntax: str, plain_kind: Kind) -> Graph:
        """Return the graph. Terms in a hierarchy are concepts, records are instances, and others of `plain_kind`."""
        labels, paths = self._joined(Use.LABEL, " "), self._paths()
        ids = self._joined(Use.ID, "/")
        if paths and not ids and all(numbered := [_NUMBERED_PATH.fullmatch(path) for path in paths.values()]):
            ids, paths = (
                {row: found[part] for row, found in zip(paths, numbered, strict=True) if found} for part in (1, 2)
            )
        if paths:
            leaves = {row: path.rpartition(_PATH_SEPARATOR)[2] for row, path in paths.items()}
            labels = leaves | labels if self._of(Use.LABEL) else leaves
        self._add_entities(ids or self._stand_in_ids(paths or labels), labels, is_id_stated=bool(self._of(Use.ID)))
        self._add_fields()
        self._add_path_parents(paths)
        self._add_parents()
        obsolete = self._take_obsolete()
        entities = self._entities.values()
        kind = Kind.INSTANCE if any(column.cells for column in self._of(Use.VALUE)) else plain_kind
        kind = Kind.CONCEPT if any(entity.parents for entity in entities) else kind
        for entity in entities if kind is not Kind.INSTANCE else ():
            entity.kind = kind
        nameless = [entity.iri for entity in entities if not entity.names]
        self._notes.add_all("entities without a name", nameless, is_fault=2 * len(nameless) > len(entities))
        for column in self._columns:
            if column.is_guess:
                self._notes.add(f"columns taken for the {column.use}", column.heading)
        uses = {
            column.heading: f"{column.use} ({column.language})" if column.language else str(column.use)
            for column in self._columns
            if column.heading or column.cells
        }
        origin = Origin(syntax, states_kinds=False, column_uses=uses, notes=self._notes.listed())
        return Graph(entities, name=name, obsolete=obsolete, origin=origin)

    def _of(self, *uses: Use) -> list[Column]:
        return [column for column in self._columns if column.use in uses]

    def _items(self, column: Column) -> Iterator[tuple[Entity, list[str]]]:
        entity_of_row = self._entity_of_row
        for row, cell in column.cells.items():
            if entity := entity_of_row.get(row):
                yield entity, [cell] if isinstance(cell, str) else cell

    def _joined(self, use: Use, separator: str) -> dict[int, str]:
        joined: dict[int, str] = {}
        for column in self._of(use):
            texts = {row: cell if isinstance(cell, str) else cell[0] for row, cell in column.cells.items()}
            both = {row: joined[row] + separator + texts[row] for row in joined.keys() & texts.keys()}
            joined = joined | texts | both if joined else texts
        return joined

    def _paths(self) -> dict[int, str]:
        """Return the rows' paths, such as "A > B > C", if the table has them."""
        stated, labels = self._of(Use.PATH), self._of(Use.LABEL)
        if len(stated) == 1 and not holds_paths(stated[0]):
            stated[0].use = Use.VALUE if labels else Use.LABEL
        if len(labels) == 1 and not self._of(Use.PATH, Use.PARENT) and holds_paths(labels[0]):
            labels[0].use, labels[0].is_guess = Use.PATH, True
        return {
            row: _PATH_SEPARATOR.join(filter(None, map(str.strip, re.split(r"\s>\s" if " > " in path else ">", path))))
            for row, path in self._joined(Use.PATH, _PATH_SEPARATOR).items()
        }

    def _stand_in_ids(self, names: dict[int, str]) -> dict[int, str]:
        """Without ids, a term goes by its name. Records may share a name, and then go by their place in the file."""
        is_ambiguous = len(set(names.values())) < len(self._rows) and self._of(Use.VALUE, Use.DEFINITION, Use.PARENT)
        ids = {row: f"row {row}" for row in self._rows} if is_ambiguous else names
        self._notes.add_all(
            f"rows without an id, which go by their {'number' if is_ambiguous else 'name'}", ids.values()
        )
        return ids

    def _add_entities(self, ids: dict[int, str], labels: dict[int, str], *, is_id_stated: bool) -> None:
        entities, language = self._entities, "".join(column.language for column in self._of(Use.LABEL)[:1])
        for row in self._rows:
            if (iri := ids.get(row)) is None:
                if is_id_stated:
                    raise InputError(f"{self._place(row)}: the row has no id")
                self._notes.add("rows without a name skipped", self._place(row), is_fault=True)
                continue
            label = labels.get(row)
            names = (new_name((label, Scope.LABEL, language)),) if label else ()
            if (entity := entities.get(iri)) is None:
                entity = entities[iri] = Entity(iri, Kind.INSTANCE, names)
            elif names and entity.names not in ((), names):
                raise InputError(
                    f"{self._place(row)}: an earlier line gives the id {iri!r} another label, {entity.label!r}"
                )
            else:
                entity.names = entity.names or names
                self._notes.add("rows merged with an earlier one of their id", iri)
            self._entity_of_row[row] = entity

    def _add_fields(self) -> None:
        for column in (*self._of(Use.LABEL), *self._of(Use.FURTHER_LABEL), *self._of(Use.SYNONYM)):
            scope, language = column.scope if column.use is Use.SYNONYM else Scope.LABEL, column.language
            if column.use is Use.LABEL:  # Its first item is the label; only a JSON list has more.
                further = {row: cell[1:] for row, cell in column.cells.items() if not isinstance(cell, str)}
                column = Column(column.heading, dict(further))
            for entity, texts in self._items(column):
                entity.names += tuple([new_name((text, scope, language)) for text in texts])
        for column in self._of(Use.DEFINITION):
            for entity, texts in self._items(column):
                entity.definitions += tuple(texts)
        for column in self._of(Use.CROSS_REFERENCE):
            for entity, texts in self._items(column):
                entity.cross_references += tuple(texts)
        for column in self._of(Use.VALUE):
            for entity, texts in self._items(column):
                entity.values += tuple([(column.heading, text) for text in texts])
        for column in self._of(Use.LINK):
            for entity, texts in self._items(column):
                entity.relations += tuple(zip(repeat("link"), texts))
        for column in self._of(Use.POPULARITY):
            for entity, texts in self._items(column):
                entity.popularity = float(texts[0])

    def _add_path_parents(self, paths: dict[int, str]) -> None:
        by_path, implied = {}, []
        for row, path in paths.items():
            if entity := self._entity_of_row.get(row):
                # Beside a label, a path may end at the term itself or at its parent.
                ends_at_term = path.rpartition(_PATH_SEPARATOR)[2] == entity.label
                by_path[path if ends_at_term else path + _PATH_SEPARATOR + entity.label] = entity
        for path in (pending := list(by_path)):
            if above := path.rpartition(_PATH_SEPARATOR)[0]:
                if above not in by_path:
                    name = new_name((above.rpartition(_PATH_SEPARATOR)[2], Scope.LABEL, ""))
                    by_path[above] = self._entities.setdefault(above, Entity(above, names=(name,)))
                    pending.append(above)
                    implied.append(above)
                by_path[path].parents += (by_path[above].iri,)
        self._notes.add_all("terms added that occur only within a path", implied)

    def _add_parents(self) -> None:
        """A parent is an id, a code or a label. A program that holds ids as numbers may write 1 as 1.0."""
        entities, by_label = self._entities, defaultdict[str, list[str]](list)

        def find(text: str) -> list[str]:
            if not by_label:
                for entity in entities.values():
                    by_label[entity.label.casefold()].append(entity.iri)
                for column in filter(holds_ids, self._of(Use.VALUE)):
                    for entity, codes in self._items(column):
                        if codes[0].casefold() != entity.label.casefold():
                            by_label[codes[0].casefold()].append(entity.iri)
            as_number = [iri for iri in (re.sub(r"^(\d+)[.,]0$", r"\1", text), f"{text}.0") if iri in entities]
            found = [text] if text in entities else as_number or by_label.get(text.casefold().strip("'"), [])
            return found if len(found) == 1 else []

        for column in self._of(Use.PARENT):
            for entity, texts in self._items(column):
                for text in texts:
                    found = [text] if text in entities else find(text)
                    if not found and all(parts := [find(part.strip()) for part in text.split(",")]):
                        found = [iri for part in parts for iri in part]
                    if not found and text not in (OWL + "Thing", "owl:Thing"):
                        self._notes.add("parents skipped that name no single term", text)
                    entity.parents += tuple(found)
        for entity in entities.values():
            if len(entity.parents) > 1 or entity.iri in entity.parents:
                entity.parents = tuple(sorted({*entity.parents} - {entity.iri}))

    def _take_obsolete(self) -> dict[str, ObsoleteTerm]:
        replacements = {e.iri: tuple(texts) for column in self._of(Use.REPLACED_BY) for e, texts in self._items(column)}
        obsolete = {}
        for column in self._of(Use.OBSOLETE):
            for entity, texts in self._items(column):
                if (flag := texts[0].casefold()) in _OBSOLETE:
                    obsolete[entity.iri] = ObsoleteTerm(entity.label, replacements.get(entity.iri, ()))
                elif flag not in _NOT_OBSOLETE:
                    self._notes.add("unclear marks of obsolescence taken for no", texts[0], is_fault=True)
        if obsolete:
            self._entities = {iri: entity for iri, entity in self._entities.items() if iri not in obsolete}
            for entity in self._entities.values():
                entity.parents = tuple(parent for parent in entity.parents if parent not in obsolete)
        self._notes.add_all("obsolete terms skipped", obsolete)
        return obsolete


def in_fixed_order(entities: Iterable[Entity]) -> None:
    """Sort what entities hold as the RDF reader does, so that the order of rows and columns does not matter."""
    for entity in entities:
        if len(entity.names) > 1:
            first, *rest = dict.fromkeys(entity.names)
            entity.names = (first, *sorted(rest, key=lambda name: (name.scope, name.language, name.text)))
        if len(entity.definitions) > 1:
            entity.definitions = tuple(sorted(set(entity.definitions)))
        if len(entity.cross_references) > 1:
            entity.cross_references = tuple(sorted(set(entity.cross_references)))
        if len(entity.values) > 1:
            entity.values = tuple(sorted(set(entity.values)))
