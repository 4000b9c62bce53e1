"""Keeps a large knowledge base's indexes on disk, so that a later run need not build them again.

Each part is one MessagePack file, named by a hash of all that it was made from. A file appears whole or not at all,
and one that is missing or damaged is built again.
"""

import hashlib
import logging
import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
from scipy.sparse import csr_array

import ontolink
from ontolink.base.errors import InputError, OutputError
from ontolink.base.files import open_output
from ontolink.base.machine import cache_folder

Part = TypeVar("Part")

logger = logging.getLogger(__name__)

SIZE_VARIABLE = "ONTOLINK_INDEX_MB"
_DEFAULT_MEGABYTES = 2000
_NUMBERS, _TEXTS, _MATRIX = range(3)
# An array's type and shape take this many bytes before its numbers.
_HEADER_BYTES = 64


def size_limit() -> int:
    """Return how many bytes the kept indexes may take in all. 0 keeps none."""
    megabytes = os.environ.get(SIZE_VARIABLE) or str(_DEFAULT_MEGABYTES)
    if not megabytes.isdecimal():
        raise InputError(f"{SIZE_VARIABLE} must be a whole number of megabytes, not {megabytes!r}")
    return int(megabytes) * 1_000_000


@dataclass(frozen=True)
class IndexCache:
    """The kept parts of one thing, which `key` identifies. Without a key, nothing is kept.

    A part is made of texts, numbers, lists, dictionaries, arrays and sparse matrices. Tuples and sets come back as
    lists.
    """

    key: str = ""

    def within(self, *conditions: object) -> "IndexCache":
        """Return the cache for parts that also depend on these."""
        return IndexCache(self.key and repr((self.key, *conditions)))

    def get(self, name: str, build: Callable[[], Part]) -> Part:
        """Return a kept part, or else build and keep it."""
        if (part := self.load(name)) is None:
            self.save(name, part := build())
        return cast(Part, part)

    def load(self, name: str) -> Any:
        """Return a kept part, or None."""
        if self.key:
            with suppress(OSError, ValueError, TypeError):
                with (path := self._path(name)).open("rb") as file:
                    part = msgspec.msgpack.decode(mmap(file.fileno(), 0, access=ACCESS_READ), ext_hook=_decoded)
                with suppress(OSError):
                    os.utime(path)  # The files that have been unused for longest are deleted first.
                return part
        return None

    def save(self, name: str, part: object) -> None:
        """Keep a part if there is room. A failure only costs the next run its time."""
        if not self.key:
            return
        path = self._path(name)
        try:
            content = msgspec.msgpack.encode(part, enc_hook=_encoded)
            if (spare := size_limit() - len(content)) >= 0:
                # The files hold the user's knowledge bases, which other users must not read.
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                _shrink(path.parent, spare)
                with open_output(path) as file:
                    file.write(content)
        except (OSError, OutputError, UnicodeEncodeError, msgspec.EncodeError) as error:
            logger.debug("The index was not kept: %s", error)

    def _path(self, name: str) -> Path:
        made_from = ascii((_code_version(), self.key, name))
        return cache_folder() / "indexes" / f"{name}-{hashlib.sha256(made_from.encode()).hexdigest()[:32]}"


NO_CACHE = IndexCache()


def restored(kind: type[Part], attributes: dict[str, object]) -> Part:
    """Make an object from the `vars` of one that was built before."""
    vars(part := kind.__new__(kind)).update(attributes)
    return part


@cache
def _code_version() -> str:
    """Hash the library's source: a change to any reader, or to how words are compared, outdates an index."""
    digest = hashlib.sha256(ontolink.__version__.encode())
    for path in sorted(Path(ontolink.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _shrink(folder: Path, most_bytes: int) -> None:
    files = sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda file: -file[0].st_mtime)
    for status, path in files:
        if (most_bytes := most_bytes - status.st_size) < 0:
            path.unlink(missing_ok=True)


def _encoded(value: Any) -> msgspec.msgpack.Ext:
    if isinstance(value, csr_array):
        fields = value.data, value.indices, value.indptr, value.shape
        return msgspec.msgpack.Ext(_MATRIX, msgspec.msgpack.encode(fields, enc_hook=_encoded))
    if value.dtype == object:
        return msgspec.msgpack.Ext(_TEXTS, msgspec.msgpack.encode(value.tolist()))
    header = msgspec.json.encode((value.dtype.str, value.shape)).ljust(_HEADER_BYTES)
    return msgspec.msgpack.Ext(_NUMBERS, b"".join([header, np.ascontiguousarray(value).reshape(-1).data]))


def _decoded(code: int, content: memoryview) -> object:
    if code == _MATRIX:
        values, indices, starts, shape = msgspec.msgpack.decode(content, ext_hook=_decoded)
        return csr_array((values, indices, starts), shape=tuple(shape))
    if code == _TEXTS:
        return np.array(msgspec.msgpack.decode(content), object)
    dtype, shape = msgspec.json.decode(content[:_HEADER_BYTES])
    array = np.frombuffer(content, dtype, math.prod(shape), _HEADER_BYTES).reshape(shape)
    # A table of vectors is read where it lies. SciPy needs the other arrays aligned, and would copy them at each use.
    return array if array.ndim > 1 else array.copy()
