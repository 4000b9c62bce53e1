"""The one way in which XML is parsed: streamed, with internal entities only, and nothing fetched."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from ontolink.base.errors import InputError, one_line
from ontolink.base.files import BUFFER_BYTES

_XML = re.compile(rb"<[?!]|<[A-Za-z_][\w.:-]*\s|<[A-Za-z_][\w-]*>\s*+(?!<[^<>\s]*>\s*[<\"_])")
_XML_IN_UTF16 = (codecs.BOM_UTF16_LE + b"<", codecs.BOM_UTF16_BE + b"\0<")


def looks_like_xml(head: bytes) -> bool:
    """Tell XML from Turtle, which may also begin with an angle bracket."""
    return bool(_XML.match(head)) or head.startswith(_XML_IN_UTF16)


def parse_in_parts(stream: IO[bytes], name: str, container: str) -> Iterator[etree._Element]:
    """Yield copies of the first `container` element, each holding the next children that are complete.

    A document without such an element is yielded whole.
    """
    # huge_tree lifts the nesting limit of 256, which real ontologies pass; entity expansion stays bounded.
    parser = etree.XMLPullParser(
        ("start",), tag=container, resolve_entities="internal", huge_tree=True, remove_comments=True, remove_pis=True
    )
    parent = None
    try:
        # Editors leave blank lines above the XML declaration, where XML allows none.
        chunk = stream.read(BUFFER_BYTES).lstrip()
        while chunk:
            parser.feed(chunk)
            for _, element in parser.read_events():
                parent = element if parent is None else parent
            if (chunk := stream.read(BUFFER_BYTES)) and parent is not None:
                part = etree.Element(parent.tag, dict(parent.attrib), parent.nsmap)
                part.extend(parent[:-1])
                yield part
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}: the XML is truncated or malformed: {one_line(error.msg)}") from error
    yield root if parent is None else parent
    # The parser is part of a cycle, and would hold on to its tree until the next collection.
    root.clear()
