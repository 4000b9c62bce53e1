"""Reads a graph from any supported source."""

import io
import logging
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ontolink.base.errors import InputError
from ontolink.base.files import GZIP_START, Location, format_suffix, local_path, open_input, peek_start
from ontolink.data.graph import Graph
from ontolink.data.vocabulary import Role
from ontolink.formats.graphs.folders import OntologyFiles, files_in, holds_ontology
from ontolink.formats.graphs.graph_builder import build_graph
from ontolink.formats.graphs.statements import Statements
from ontolink.formats.graphs.syntaxes import ONTOLOGY_SUFFIXES, Syntax, add_document, syntax_of
from ontolink.formats.graphs.table_file import TableFile
from ontolink.formats.workbooks import is_workbook
from ontolink.formats.zip_files import ZIP_START, open_zip

if TYPE_CHECKING:
    import rdflib

GraphSource: TypeAlias = "Location | Graph | rdflib.Graph"

logger = logging.getLogger(__name__)

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".jsonl", ".ndjson", ".json")


def read_graph(source: GraphSource, *, allow_empty: bool = False) -> Graph:
    """Read a file, a folder, a `TableFile` or an rdflib graph, and log what was skipped or guessed.

    A file is a path or a `file:` URL, and may be gzipped or a zip. Nothing is ever fetched.
    """
    if isinstance(source, Graph):
        return source
    graph = read_quietly(source)
    if not len(graph) and not allow_empty:
        cause = f" (not fetched: {', '.join(graph.skipped)})" if graph.skipped else ""
        raise InputError(f"{graph.name}: it has no classes, properties, concepts or instances{cause}")
    log_notes(graph)
    return graph


def log_notes(graph: Graph) -> None:
    """Log what the reader skipped or guessed."""
    for note in graph.origin.notes:
        logger.log(logging.WARNING if note.is_fault else logging.INFO, "%s: %s", graph.name, note)
    if len(graph.skipped) > 1:
        logger.warning("%s: not fetched: %s", graph.name, ", ".join(graph.skipped))


def read_quietly(source: GraphSource) -> Graph:
    """Read a graph, even an empty one, and log nothing."""
    if isinstance(source, Graph):
        return source
    if not isinstance(source, str | os.PathLike):
        return _read_rdflib(source)
    path, layout = local_path(source), source if isinstance(source, TableFile) else TableFile(source)
    return _read_folder(path.resolve(), path, layout) if path.is_dir() else _read_file(path, str(path), layout)


def _read_rdflib(source: "rdflib.Graph") -> Graph:
    statements = Statements()
    statements.prefixes |= {prefix: str(namespace) for prefix, namespace in source.namespaces()}
    triples: io.BufferedReader = io.BufferedReader(io.BytesIO(source.serialize(format="nt", encoding="utf-8")))
    add_document(statements, triples, Syntax.TURTLE, "rdflib graph", "urn:rdflib:")
    return build_graph(
        statements, "rdflib graph", "RDF", (iri for iris in statements.links[Role.IMPORT].values() for iri in iris)
    )


def _read_file(path: Path, name: str, layout: TableFile) -> Graph:
    with open_input(path) as stream:
        if peek_start(stream).startswith(ZIP_START):
            if not is_workbook(content := stream.read()):
                return _read_zip(content, Path(name), layout)
            stream = io.BufferedReader(io.BytesIO(content))
        suffix = format_suffix(path)
        if not (syntax := syntax_of(stream, name, suffix)).is_ontology:
            return _read_terms(stream, syntax, name, suffix, layout)
        _refuse_layout(layout, name)
        files = OntologyFiles(path.parent)
        files.add(Path(path.name), stream, syntax)
    return files.build(name)


def _read_terms(stream: io.BufferedReader, syntax: Syntax, name: str, suffix: str, layout: TableFile) -> Graph:
    if syntax is not Syntax.TABLE:
        from ontolink.formats.graphs.term_json import read_term_json

        return read_term_json(stream, syntax, name, layout)
    from ontolink.formats.graphs.term_lists import read_term_list

    # Any text could pass for a list of names, also an error page that was saved as onto.owl.
    may_be_bare = suffix not in (*ONTOLOGY_SUFFIXES, ".xml", ".json", ".jsonl", ".html", ".pdf", ".md")
    return read_term_list(stream, name, layout, may_be_bare=may_be_bare)


def _refuse_layout(layout: TableFile, name: str) -> None:
    if layout.columns or layout.sheet:
        raise InputError(f"{name}: this is an ontology, so it has no columns or sheets to name")


def _read_zip(content: bytes, shown_as: Path, layout: TableFile) -> Graph:
    with tempfile.TemporaryDirectory() as temporary, open_zip(content, str(shown_as)) as archive:
        folder = Path(temporary).resolve()
        archive.extractall(folder)  # It drops ".." and roots from names, and makes no links.
        for path in filter(Path.is_file, folder.rglob("*")):
            with path.open("rb") as file:
                start = file.read(len(ZIP_START))
            # Packing twice would multiply the limit on unpacking.
            is_packed = start.startswith(GZIP_START) or (start == ZIP_START and not is_workbook(path.read_bytes()))
            if is_packed and (format_suffix(path) in (*ONTOLOGY_SUFFIXES, *_TABLE_SUFFIXES, ".xml", ".txt")):
                raise InputError(f"{shown_as}: {path.name} is packed twice; unpack the zip and give its folder")
            if is_packed:
                path.unlink()
        return _read_folder(folder, shown_as, layout)


def _read_folder(folder: Path, shown_as: Path, layout: TableFile) -> Graph:
    paths = files_in(folder)
    if documents := list(filter(holds_ontology, paths)):
        _refuse_layout(layout, str(shown_as))
        files = OntologyFiles(folder, shown_as)
        for path in documents:
            files.add_file(path)
        files.note_unread(sorted({*paths} - {*documents}))
        return files.build(str(shown_as))
    tables = [path for path in paths if format_suffix(path) in _TABLE_SUFFIXES] or paths
    if len(tables) != 1:
        listed = ", ".join(repr(path.name) for path in tables[:10]) or "nothing"
        raise InputError(f"{shown_as}: it holds neither an ontology nor a single table, but {listed}; give one file")
    return _read_file(tables[0], str(shown_as / tables[0].relative_to(folder)), layout)
