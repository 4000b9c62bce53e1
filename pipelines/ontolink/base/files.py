"""Opening inputs and writing outputs, with errors that name the file."""

import codecs
import errno
import gzip
import io
import os
import re
import sys
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, TextIO, TypeVar
from urllib.parse import urlsplit

from ontolink.base.errors import InputError, OutputError, one_line
from ontolink.base.progress import progress_bar

Location = str | os.PathLike[str]
Writer = TypeVar("Writer")

BUFFER_BYTES = 1 << 20
GZIP_START = b"\x1f\x8b"
# Real RDF shrinks up to about 50 times; a decompression bomb about 1,000 times.
MAX_UNPACKING_RATIO = 250
_ALWAYS_ALLOWED_BYTES = 32 << 20
# What Excel and Notepad save, in any locale. Rarer encodings would only win by mistake on short texts.
_TEXT_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp874", "cp932", "cp949", "gb18030", "big5", "mac_roman"),
)
_OPEN_STREAM = re.compile(r"/dev/(?:stdout|stderr|fd/\d+)|/proc/self/fd/\d+")


def local_path(location: Location) -> Path:
    """Turn a path or a `file:` URL into a path."""
    text = os.fspath(location)
    if text.startswith("file:"):
        from urllib.request import url2pathname  # It brings in the whole HTTP stack.

        url = urlsplit(text)
        if url.netloc.endswith(":"):  # file://C:/data, with a drive where the host belongs.
            return Path(url2pathname(f"/{url.netloc}{url.path}"))
        path = url2pathname(url.path)
        return Path(path if url.netloc.lower() in ("", "localhost") else f"//{url.netloc}{path}")
    if text.startswith(("http://", "https://")):
        raise InputError(f"{text}: ontolink reads local files only; download it first")
    return Path(text)


class _MeteredReader(io.RawIOBase):
    """Counts the bytes that pass, and reports the running total."""

    def __init__(self, stream: io.BufferedIOBase, report: Callable[[int], object]) -> None:
        self._stream = stream
        self._report = report
        self.total = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self.total += count
        self._report(self.total)
        return count


def check_unpacked_size(name: str, stored: int, unpacked: int) -> None:
    """Refuse compressed data that expands far more than real files do."""
    if unpacked > max(_ALWAYS_ALLOWED_BYTES, MAX_UNPACKING_RATIO * stored):
        raise InputError(f"{name}: it unpacks to more than {MAX_UNPACKING_RATIO} times its size")


@contextmanager
def open_input(path: Path) -> Iterator[io.BufferedReader]:
    """Open a file, gzipped or not. Faults while it is read become an `InputError`."""
    try:
        with path.open("rb") as file, progress_bar(f"Reading {path.name}", path.stat().st_size or None, "B") as bar:
            stored = _MeteredReader(file, lambda total: bar.update(total - bar.n))

            def refuse_bombs(unpacked: int) -> None:
                check_unpacked_size(str(path), stored.total, unpacked)

            is_gzip = file.peek(2)[:2] == GZIP_START
            content = _MeteredReader(gzip.GzipFile(fileobj=stored), refuse_bombs) if is_gzip else stored
            yield io.BufferedReader(content, BUFFER_BYTES)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip data is truncated or damaged ({error})") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text ({error.reason}); save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or one_line(error)}") from error


def peek_start(stream: io.BufferedReader) -> bytes:
    """Return the beginning of the content, by which formats are told apart, without consuming it."""
    return stream.peek().removeprefix(codecs.BOM_UTF8).lstrip()


def as_text(stream: IO[bytes]) -> TextIO:
    """Stream a format that prescribes UTF-8, with or without a byte order mark. Line ends stay as they are."""
    return io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")


class Decoded(NamedTuple):
    """A text, and the encoding that it was found to have."""

    text: str
    encoding: str


def decode_text(content: bytes, name: str) -> Decoded:
    """Decode a format that states no encoding, such as CSV or plain text. Line ends stay as they are."""
    import chardet

    found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_TEXT_ENCODINGS, compat_names=False)
    if (encoding := found["encoding"]) is None:
        raise InputError(f"{name}: this is not text, but {found['mime_type'] or 'binary data'}")
    return Decoded(content.decode(encoding), encoding)


def format_suffix(path: Path) -> str:
    """Return the extension that names a file's format, whatever its case and compression."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def choose_by_suffix(path: Path | None, writers: Mapping[str, Writer]) -> Writer:
    """Return the writer for an output's extension. That of "" serves stdout too."""
    suffix = format_suffix(path) if path else ""
    if suffix not in writers:
        raise OutputError(
            f"{path}: no output format has the extension {suffix}; use {', '.join(filter(None, writers))}"
        )
    return writers[suffix]


def check_inputs(*inputs: Location | None) -> None:
    """Fail now if one of the inputs is not there."""
    for path in map(local_path, filter(None, inputs)):
        try:
            path.stat()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error


def check_output(path: Path, *inputs: Location | None) -> None:
    """Fail now if `path` could not be written later, or would replace one of the inputs."""
    if path.is_dir():
        raise OutputError(f"{path}: cannot write there: it is a folder")
    if path.exists() and any(path.resolve() == local_path(other).resolve() for other in inputs if other):
        raise OutputError(f"{path}: the output would replace an input")
    try:
        if not _is_device(path):
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise OutputError(f"{path}: cannot write there: {error.strerror}") from error


def _is_device(path: Path) -> bool:
    """Tell a device, a pipe or an open stream from a file. /dev/stdout leads to a file when the shell redirects it."""
    return bool(_OPEN_STREAM.fullmatch(path.as_posix())) or (path.exists() and not path.is_file())


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    """Open stdout, or a file that appears only once it is complete. A `.gz` name is compressed."""
    if path is None:
        try:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # The reader, such as `head`, has seen enough.
            raise OutputError(f"cannot write to stdout: {error.strerror}") from error
        return
    final = path.resolve()
    # Renaming over a device would replace it, and truncating it would undo the shell's >>.
    draft = path if _is_device(path) else final.with_name(f".ontolink-{uuid.uuid4().hex}.part")
    try:
        with draft.open("ab") as file:
            if path.suffix.lower() == ".gz":
                with io.BufferedWriter(
                    gzip.GzipFile(filename="", mode="wb", compresslevel=4, fileobj=file, mtime=0)
                ) as packed:
                    yield packed
            else:
                yield file
        if draft != path:
            draft.replace(final)
    except OSError as error:
        raise OutputError(f"{path}: cannot write there: {error.strerror}") from error
    finally:
        if draft != path:
            draft.unlink(missing_ok=True)
