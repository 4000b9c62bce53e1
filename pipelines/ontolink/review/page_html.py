"""Puts the review page together: one HTML file that holds its data, style and script, and loads nothing."""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

ASSETS = Path(__file__).with_name("web")
LOGIC = ("sssom", "record", "actions", "ledger")
"""The modules that know nothing of the page. Each module stands after those that it imports."""
_INTERFACE = (
    *("stores", "search", "catalogue", "filters", "reasons"),
    *("dom", "list", "detail", "picker", "transfer", "screen", "commands", "main"),
)


def joined_script(modules: Iterable[str]) -> str:
    """Join JavaScript modules into one, since a page that is opened as a file cannot import any."""
    texts = ((ASSETS / f"{name}.js").read_text("utf-8") for name in modules)
    return re.sub(r'^import \{[^}]*\} from "\./\w+\.js";$', "", "\n".join(texts), flags=re.MULTILINE)


def render_page(data: Mapping[str, object]) -> bytes:
    """Return the page for the data of one review."""
    script = joined_script((*LOGIC, *_INTERFACE)).encode()
    parts = {
        b"{{script hash}}": base64.b64encode(hashlib.sha256(script).digest()),
        b"{{style}}": (ASSETS / "page.css").read_bytes(),
        b"{{script}}": script,
        # No label can close the script element if it holds no "<".
        b"{{data}}": msgspec.json.encode(data).replace(b"<", rb"\u003c"),
    }
    return re.sub(rb"\{\{[a-z ]+\}\}", lambda marker: parts[marker[0]], (ASSETS / "page.html").read_bytes())
