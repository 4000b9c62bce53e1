"""Writes the tables that go with an alignment, such as that of the unmatched entities."""

import codecs
from collections.abc import Iterable

from ontolink.base.files import Location, local_path, open_output
from ontolink.formats.alignments.alignment_outputs import report_separator
from ontolink.formats.tables import write_rows


def write_report(rows: Iterable[Iterable[object]], location: Location) -> None:
    """Write CSV or TSV, by the file's extension."""
    separator = report_separator(path := local_path(location))
    with open_output(path) as stream:
        if separator == ",":
            stream.write(codecs.BOM_UTF8)  # Without the mark, Excel takes UTF-8 for a local code page.
        write_rows(rows, stream, separator)
