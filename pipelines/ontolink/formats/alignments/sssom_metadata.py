"""SSSOM's metadata, which is YAML: in a file of its own, or in the comment lines above the table."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import Location, decode_text, local_path, open_input
from ontolink.data.alignment import MappingSet
from ontolink.formats.alignments.curies import merged_prefixes

MetadataSource: TypeAlias = Location | Mapping[str, Any]

_NOT_TEXTS = ("mapping_date", "publication_date", "mapping_set_confidence")
_MAX_DEPTH = 20
_UNLIMITED_WIDTH = 2**31 - 1
# PyYAML's C classes are five times as fast, which matters to a long curie_map. Some builds lack them.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_BaseDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")


class _Unquoted(str):
    """A value that stood without quotes, and is written so again: the version 1.10 becomes neither 1.1 nor '1.10'."""


class _Dumper(_BaseDumper):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_unquoted = isinstance(text, _Unquoted)
        tag = self.resolve(yaml.ScalarNode, text, (True, False)) if is_unquoted else "tag:yaml.org,2002:str"
        # In double quotes, a text takes one line.
        return yaml.ScalarNode(tag, str(text), style='"' if _LINE_BREAK.search(text) else None)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(_Unquoted, _Dumper.represent_text)


def parse_metadata(text: str, name: str) -> MappingSet:
    """Read metadata from YAML. Every value stays a text. Lines that are only prose become the set's comment."""
    try:
        events = yaml.parse(text, _Loader)
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        metadata = {} if first is None else _value(first, events, 0)
    except yaml.YAMLError as error:
        raise InputError(f"{name}: the SSSOM metadata is not valid YAML: {one_line(error)}") from error
    return as_mapping_set(metadata if isinstance(metadata, dict) else {"comment": text.strip()}, name)


def _value(event: yaml.Event, events: Iterator[yaml.Event], depth: int) -> Any:
    if isinstance(event, yaml.ScalarEvent):
        return event.value if event.style else _Unquoted(event.value)
    if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
        raise yaml.YAMLError(f"SSSOM allows no aliases, and no more than {_MAX_DEPTH} levels")
    items = []
    while not isinstance(following := next(events), yaml.CollectionEndEvent):
        items.append(_value(following, events, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    return dict(zip(map(str, items[::2]), items[1::2], strict=True))


def as_mapping_set(metadata: Mapping[str, Any], name: str) -> MappingSet:
    """Take the prefixes out of a header."""
    prefixes = metadata.get("curie_map") or {}
    if not isinstance(prefixes, Mapping) or not all(isinstance(iri, str) and iri for iri in prefixes.values()):
        raise InputError(f"{name}: the curie_map must give each prefix one namespace, as in `HP: http://...`")
    others = {slot: value for slot, value in metadata.items() if slot != "curie_map"}
    return MappingSet(others, {prefix: str(namespace) for prefix, namespace in prefixes.items()})


def read_metadata(source: MetadataSource | None) -> MappingSet:
    """Read SSSOM metadata from a YAML file, or take it from a dictionary."""
    if source is None or isinstance(source, Mapping):
        return as_mapping_set(source or {}, "the metadata")
    with open_input(path := local_path(source)) as stream:
        text = decode_text(stream.read(), str(path)).text
    read = parse_metadata(text, str(path))
    if read.metadata.get("comment") == text.strip():
        raise InputError(f"{path}: this is not SSSOM metadata, which has lines such as `license: https://...`")
    return read


def metadata_file_beside(table: Path) -> Path | None:
    """Find the external metadata of a table: `set.sssom.yml` for `set.sssom.tsv`."""
    plain = table.with_suffix("") if table.suffix.lower() == ".gz" else table
    return next((path for suffix in (".yml", ".yaml") if (path := plain.with_suffix(suffix)).is_file()), None)


def with_user_metadata(mapping_set: MappingSet, user: MappingSet) -> MappingSet:
    """Let the user's values replace the set's. The set's own prefixes stay, since its rows depend on them."""
    return replace(
        mapping_set,
        metadata={**mapping_set.metadata, **user.metadata},
        prefixes=merged_prefixes(mapping_set.prefixes, user.prefixes),
    )


def comment_lines(header: Mapping[str, Any]) -> bytes:
    """Write a header as the lines above an SSSOM table."""
    typed = {slot: _Unquoted(header[slot]) for slot in _NOT_TEXTS if isinstance(header.get(slot), str)}
    text = yaml.dump({**header, **typed}, Dumper=_Dumper, width=_UNLIMITED_WIDTH, allow_unicode=True, sort_keys=False)
    return "".join(f"#{line}\r\n" for line in text.split("\n")[:-1]).encode()
