"""Turns OWL/XML and OWL's functional and Manchester syntaxes into RDF/XML. It needs the extra "owl"."""

import re
from typing import Literal

from ontolink.base.errors import InputError, one_line


def owl_as_rdf_xml(document: str, syntax: Literal["owx", "ofn", "omn"], name: str) -> bytes:
    """Convert a whole ontology. Its imports are not followed."""
    described = {"owx": "OWL/XML", "ofn": "OWL functional syntax", "omn": "OWL Manchester syntax"}[syntax]
    try:
        import pyhornedowl
    except ImportError as error:
        raise InputError(
            f'{name}: reading {described} needs ontolink\'s extra "owl": pip install py-horned-owl'
        ) from error
    try:
        return str(pyhornedowl.open_ontology_from_string(document, syntax).save_to_string("rdf")).encode()
    except ValueError as error:
        position = re.search(r"line_col: Pos\(\((\d+)", str(error))
        place = f"{name}, line {position[1]}" if position else name
        raise InputError(f"{place}: malformed {described}: {one_line(error)[:200]}") from error
