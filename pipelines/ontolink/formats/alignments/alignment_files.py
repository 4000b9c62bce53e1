"""Reads and writes alignment files."""

from collections.abc import Callable
from typing import IO, TypeAlias

from ontolink.base.errors import InputError
from ontolink.base.files import Location, local_path, open_input, open_output, peek_start
from ontolink.data.alignment import Alignment
from ontolink.formats.alignments.alignment_json import read_json, write_json
from ontolink.formats.alignments.alignment_outputs import alignment_format
from ontolink.formats.alignments.alignment_tables import read_alignment_table, write_csv, write_sssom
from ontolink.formats.alignments.alignment_turtle import write_turtle
from ontolink.formats.alignments.alignment_xml import read_alignment_xml, write_alignment_xml
from ontolink.formats.xml_parsing import looks_like_xml

AlignmentSource: TypeAlias = Location | Alignment
AlignmentWriter: TypeAlias = Callable[[Alignment, IO[bytes]], None]

_WRITERS: dict[str, AlignmentWriter] = {
    "xml": write_alignment_xml,
    "sssom": write_sssom,
    "turtle": write_turtle,
    "csv": write_csv,
    "json": write_json,
}


def read_alignment(source: AlignmentSource) -> Alignment:
    """Read Alignment XML, SSSOM, CSV or JSON, gzipped or not. They are told apart by content."""
    if isinstance(source, Alignment):
        return source
    path = local_path(source)
    with open_input(path) as stream:
        if not (head := peek_start(stream)):
            raise InputError(f"{path}: the file is empty")
        if looks_like_xml(head):
            return read_alignment_xml(stream, str(path))
        return (read_json if head.startswith(b"{") else read_alignment_table)(stream, str(path))


def write_alignment(alignment: Alignment, location: Location | None = None) -> None:
    """Write an alignment to a file, or to stdout. The file appears only once it is complete."""
    path = None if location is None else local_path(location)
    writer = _WRITERS[alignment_format(path)]
    with open_output(path) as stream:
        writer(alignment, stream)
