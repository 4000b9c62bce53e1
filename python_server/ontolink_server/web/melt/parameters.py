"""Reads MELT's `parameters` document, and ontolink's own keys in it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import yaml

from ontolink.base.errors import InputError, one_line
from ontolink.data.graph import Kind
from ontolink.data.selection import Selection
from ontolink.service.settings import Cardinality, PresetName

Value = TypeVar("Value")

OAEI = "http://oaei.ontologymatching.org/"
OWN = "ontolink."
MAX_DOCUMENT_BYTES = 1 << 20

_KINDS = {
    "matchingClasses": (Kind.CLASS, Kind.CONCEPT),
    "matchingObjectProperties": (Kind.OBJECT_PROPERTY,),
    "matchingDataProperties": (Kind.DATA_PROPERTY,),
    "matchingRDFProperties": (Kind.PROPERTY, Kind.ANNOTATION_PROPERTY),
    "matchingInstances": (Kind.INSTANCE,),
}


class Parameters(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    """The keys that begin with "ontolink."; None leaves the server's default."""

    input_alignment: Literal["candidates", "known", "rescore"] = "candidates"
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    cardinality: Cardinality | None = None
    broader: bool = False
    preset: PresetName | None = None
    language: str | None = None


def decode_document(content: bytes) -> dict[str, Any]:
    """Read one map, as JSON or else YAML. Java writes it in its default charset; the keys that matter are ASCII."""
    if len(content) > MAX_DOCUMENT_BYTES:
        raise InputError(f"parameters: the document is larger than {MAX_DOCUMENT_BYTES} bytes")
    text = content.decode("utf-8-sig", "replace")
    try:
        with suppress(json.JSONDecodeError):
            return _as_map(json.loads(text))
        # This loader makes every scalar a string and no tag an object.
        return _as_map(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"parameters: this is neither JSON nor YAML: {one_line(error)}") from error


def _as_map(document: object) -> dict[str, Any]:
    if document is not None and not isinstance(document, dict):
        raise InputError("parameters: the document must hold one map")
    return document or {}


def own_parameters(document: Mapping[str, Any]) -> Parameters:
    """Read ontolink's keys. Numbers may be strings, which is all that Java's `setProperty` can store."""
    own = {key.removeprefix(OWN): value for key, value in document.items() if key.startswith(OWN)}
    return _convert(own, Parameters, f"{OWN}*")


def selection(document: Mapping[str, Any]) -> Selection:
    """Read MELT's keys for kinds and instance types. Other tools' keys are ignored."""
    wanted = [kinds for key, kinds in _KINDS.items() if _convert(document.get(OAEI + key, True), bool, key)]
    if not wanted:
        raise InputError("parameters: every kind of entity is switched off")
    allowed, excluded = (
        _iris(document.get(OAEI + key) or [], key) for key in ("matchingInstanceTypes", "nonMatchingInstanceTypes")
    )
    return Selection(sum(wanted, ()), instance_types=allowed, excluded_instance_types=excluded)


def _iris(value: object, key: str) -> tuple[str, ...]:
    listed = value.strip("[]").replace(", ", " ").split() if isinstance(value, str) else value
    return _convert(listed, tuple[str, ...], key)


def _convert(value: object, wanted: type[Value], key: str) -> Value:
    try:
        return msgspec.convert(value, wanted, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"parameters: {key}: {error}") from error
