"""Reads and writes alignment files."""

import io
import logging
from collections.abc import Callable
from pathlib import Path
from typing import IO, TypeAlias

from ontolink.base.errors import InputError
from ontolink.base.files import Location, local_path, open_input, open_output, peek_start
from ontolink.data.alignment import Alignment
from ontolink.formats.alignments.alignment_json import read_json, write_json, write_sssom_json
from ontolink.formats.alignments.alignment_outputs import alignment_format
from ontolink.formats.alignments.alignment_tables import read_alignment_table, write_csv, write_sssom
from ontolink.formats.alignments.alignment_turtle import write_turtle
from ontolink.formats.alignments.alignment_xml import read_alignment_xml, write_alignment_xml
from ontolink.formats.alignments.losses import losses
from ontolink.formats.alignments.sssom_metadata import (
    MetadataSource,
    metadata_file_beside,
    read_metadata,
    with_user_metadata,
)
from ontolink.formats.xml_parsing import looks_like_xml

logger = logging.getLogger(__name__)

AlignmentSource: TypeAlias = Location | Alignment
AlignmentWriter: TypeAlias = Callable[[Alignment, IO[bytes]], None]

_WRITERS: dict[str, AlignmentWriter] = {
    "xml": write_alignment_xml,
    "sssom": write_sssom,
    "sssom-json": write_sssom_json,
    "turtle": write_turtle,
    "csv": write_csv,
    "json": write_json,
}


def read_alignment(source: AlignmentSource, *, metadata: MetadataSource | None = None) -> Alignment:
    """Read Alignment XML, SSSOM, JSON, CSV or a workbook, gzipped or not. They are told apart by content.

    `metadata` is SSSOM metadata, as a YAML file or a dictionary. Its values replace those of the file, and its
    `curie_map` supplies the prefixes that the file lacks.
    """
    user = read_metadata(metadata)
    if not isinstance(source, Alignment):
        with open_input(path := local_path(source)) as stream:
            if not (head := peek_start(stream)):
                raise InputError(f"{path}: the file is empty")
            if head.startswith(b"{"):
                return read_json(stream, str(path), user)
            if not looks_like_xml(head):
                return read_alignment_table(stream, str(path), read_metadata(metadata_file_beside(path)), user)
            source = read_alignment_xml(stream, str(path))
    return source if metadata is None else source.with_mapping_set(with_user_metadata(source.mapping_set, user))


def write_alignment(alignment: Alignment, location: Location | None = None) -> None:
    """Write an alignment to a file, or to stdout. The file appears only once it is complete.

    The extension chooses the format. What that format cannot hold is logged as a warning.
    """
    path = None if location is None else local_path(location)
    format_name = alignment_format(path)
    with open_output(path) as stream:
        _WRITERS[format_name](alignment, stream)
    for loss in losses(alignment, format_name):
        logger.warning("%s cannot hold %s", path or "Alignment XML", loss)


def encode_alignment(alignment: Alignment, file_name: str) -> bytes:
    """Return what `write_alignment` would put in a file of that name, before any compression."""
    _WRITERS[alignment_format(Path(file_name))](alignment, stream := io.BytesIO())
    return stream.getvalue()
