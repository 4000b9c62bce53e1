"""Reads an ontology that is spread over the files of one folder. No file outside that folder is ever opened."""

import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from ontolink.base.errors import InputError
from ontolink.base.files import format_suffix, open_input
from ontolink.data.graph import Graph
from ontolink.data.vocabulary import Role
from ontolink.formats.graphs.graph_builder import build_graph, headers
from ontolink.formats.graphs.statements import Statements
from ontolink.formats.graphs.syntaxes import ONTOLOGY_SUFFIXES, Syntax, add_document, syntax_of
from ontolink.formats.xml_parsing import parse_in_parts

CATALOG = "catalog-v001.xml"

_MAX_FOLDERS_IN_IMPORT = 3


class OntologyFiles:
    """The documents of one ontology, with those that they import.

    Messages call the folder `shown_as`, and relative IRIs are resolved as if it were there.
    """

    def __init__(self, folder: Path, shown_as: Path | None = None) -> None:
        self._folder, self._shown_as = folder.resolve(), shown_as or folder
        self._statements = Statements()
        self._syntaxes: set[Syntax] = set()
        self._read: set[Path] = set()
        self._imports: dict[str, Path] = {}
        """Each imported IRI, with the folder of the first file that imports it."""
        self._catalogs: dict[Path, dict[str, str]] = {}

    def add(self, relative: Path, stream: io.BufferedReader, syntax: Syntax) -> None:
        """Add a file that is open."""
        shown, path = self._shown_as / relative, self._folder / relative
        add_document(self._statements, stream, syntax, str(shown), shown.absolute().as_uri())
        self._syntaxes.add(syntax)
        self._read.add(path.resolve())
        for iri in sorted(chain.from_iterable(self._statements.links[Role.IMPORT].values())):
            self._imports.setdefault(iri, path.parent)

    def add_file(self, path: Path) -> None:
        """Add a file of the folder."""
        relative = path.relative_to(self._folder)
        with open_input(path) as stream:
            name = str(self._shown_as / relative)
            if not (syntax := syntax_of(stream, name, format_suffix(path))).is_ontology:
                raise InputError(f"{name}: this is not RDF, OWL or OBO")
            self.add(relative, stream, syntax)

    def note_unread(self, paths: list[Path]) -> None:
        """Count files that are no part of the ontology."""
        names = [path.relative_to(self._folder).as_posix() for path in paths if path.name != CATALOG]
        self._statements.notes.add_all("files that hold no ontology skipped", names)

    def build(self, name: str) -> Graph:
        """Read the imports that are on disk, and theirs, and return the graph."""
        statements, missing = self._statements, set[str]()
        imported: dict[str, frozenset[str]] = {}
        done = self._ontologies() if self._imports else set()
        while pending := [iri for iri in self._imports if iri not in done]:
            for iri in pending:
                done.add(iri)
                if (path := self._find(iri)) is None:
                    missing.add(iri)
                elif path not in self._read:
                    # Counting each file's subjects apart avoids copying the whole set for every import.
                    before, statements.subjects = statements.subjects, set()
                    self.add_file(path)
                    imported[str(path)] = frozenset(statements.subjects - before)
                    before.update(statements.subjects)
                    statements.subjects = before
                    statements.notes.add("imports read from disk", path.relative_to(self._folder).as_posix())
        missing = missing and missing - self._ontologies()
        return build_graph(statements, name, " and ".join(sorted(self._syntaxes)), missing, imported)

    def _ontologies(self) -> set[str]:
        return headers(self._statements).union(*self._statements.links[Role.VERSION].values())

    def _find(self, iri: str) -> Path | None:
        for candidate in self._candidates(iri, self._imports[iri]):
            try:
                if (path := candidate.resolve()).is_relative_to(self._folder) and path.is_file():
                    return path
            except (OSError, ValueError, RuntimeError):
                continue  # No file can have such a name.
        return None

    def _candidates(self, iri: str, beside: Path) -> Iterator[Path]:
        """Yield what a catalog names, and then the files whose path is like the end of the IRI."""
        for folder in (beside, self._folder):
            if location := self._catalog(folder).get(iri):
                yield folder / location.removeprefix("file:")
        parts = PurePosixPath(unquote(iri).rstrip("#/").split("://")[-1]).parts[-_MAX_FOLDERS_IN_IMPORT - 1 :]
        for start in range(len(parts)):
            path = beside.joinpath(*parts[start:])
            stem = str(path.with_suffix("") if path.suffix in ONTOLOGY_SUFFIXES else path)
            for suffix in sorted(ONTOLOGY_SUFFIXES, key=path.suffix.__ne__):
                yield from (Path(stem + suffix), Path(f"{stem}{suffix}.gz"))

    def _catalog(self, folder: Path) -> dict[str, str]:
        if folder not in self._catalogs:
            entries = self._catalogs[folder] = {}
            if (path := folder / CATALOG).is_file() and path.resolve().is_relative_to(self._folder):
                with open_input(path) as stream:
                    for part in parse_in_parts(
                        stream, str(self._shown_as / path.relative_to(self._folder)), "{*}catalog"
                    ):
                        for entry in part.iter("{*}uri"):
                            entries.setdefault(entry.get("name", ""), unquote(entry.get("uri", "")))
        return self._catalogs[folder]


def files_in(folder: Path) -> list[Path]:
    """List the files under a resolved folder, without hidden ones and links that lead out of it."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith((".", "__MACOSX", "~$")) for part in path.relative_to(folder).parts)
        and path.is_file()
        and path.resolve().is_relative_to(folder)
    )


def holds_ontology(path: Path) -> bool:
    """Tell an ontology's file from a README or a build file: by extension, and for .xml and .json by content."""
    if (suffix := format_suffix(path)) not in (".xml", ".json"):
        return suffix in ONTOLOGY_SUFFIXES
    with open_input(path) as stream:
        head = stream.peek()
    signs = (b"22-rdf-syntax-ns#", b"2002/07/owl#", b'"@context"', b'"@id"', b'"graphs"')
    return path.name != CATALOG and any(sign in head for sign in signs)
