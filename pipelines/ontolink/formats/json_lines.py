"""Reads JSON Lines."""

from collections.abc import Iterator
from typing import IO, TypeVar

import msgspec

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import as_text

Record = TypeVar("Record")


def decode_lines(stream: IO[bytes], name: str, record_type: type[Record]) -> Iterator[tuple[str, Record]]:
    """Yield each line's record, with its place for messages. Blank lines are passed over."""
    decoder = msgspec.json.Decoder(record_type)
    for number, line in enumerate(as_text(stream), 1):
        if line.strip():
            place = f"{name}, line {number}"
            try:
                yield place, decoder.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"{place}: {one_line(error)}") from error
