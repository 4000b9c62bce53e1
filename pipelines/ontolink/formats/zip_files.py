"""Opens zip files, within the limit on unpacking."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import check_unpacked_size

if TYPE_CHECKING:
    import zipfile

ZIP_START = b"PK\x03\x04"


@contextmanager
def open_zip(content: bytes, name: str) -> Iterator["zipfile.ZipFile"]:
    """Open a zip. Faults while it is read become an `InputError`."""
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # zipfile never unpacks more of an entry than its stated size.
            check_unpacked_size(name, len(content), sum(entry.file_size for entry in archive.infolist()))
            if any(entry.flag_bits & 1 for entry in archive.infolist()):
                raise InputError(f"{name}: the zip has a password; unpack it first")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{name}: the zip or workbook is truncated or damaged ({one_line(error)})") from error
