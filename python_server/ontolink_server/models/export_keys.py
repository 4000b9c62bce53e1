"""Names an export by all that it was made from, so that a stale one is never used."""

import hashlib
import os
import re
import zlib
from functools import cache
from pathlib import Path
from typing import Literal

from ontolink_server.model_folder import CONFIG_FILE
from ontolink_server.public_models import PINNED

Role = Literal["encoder", "linker", "classifier", "names"]
"""What is exported: an encoder (a public one, or a linker's own), a linker's heads, a classifier, or a name head."""

_PACKAGE = Path(__file__).parent.parent
_NETWORKS: dict[Role, list[str]] = {
    "encoder": ["networks/encoder_network", "networks/adapters"],
    "linker": ["networks/linker_network"],
    "classifier": ["networks/classifier_network"],
    "names": ["networks/name_head"],
}
_EXPORTER = "models/export"
# Of the runtime, the networks use only the constants of these two modules.
_IMPORT = re.compile(r"^from ontolink_server\.(networks\.\w+|runtime\.shapes|runtime\.tokens) import", re.MULTILINE)
# Not a parser: its output would differ between versions of Python, and the shipped exports serve them all.
_PROSE = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
_SAMPLE_BYTES = 1 << 16
_KEY_LENGTH = 20


def fingerprint(model: str) -> str:
    """Identify a Hugging Face model by its name, and a folder by its content, so that exports can be copied along."""
    if not os.path.isdir(model):  # noqa: PTH112 (Path.is_dir raises on names that no path could have)
        return f"{model}@{PINNED[model].revision}" if model in PINNED else model
    if (config := Path(model, CONFIG_FILE)).is_file():
        # It holds the hash of the weights. A checkout may change its line ends.
        return hashlib.sha256(config.read_bytes().replace(b"\r", b"")).hexdigest()
    # The modules of a sentence encoder are in numbered subfolders.
    files = sorted(path for pattern in ("*", "[0-9]*/*") for path in Path(model).glob(pattern) if path.is_file())
    return repr([(path.name, path.stat().st_size, int(path.stat().st_mtime), _sample(path)) for path in files])


def _sample(path: Path) -> int:
    """Hashing a whole encoder would slow every start; with its size and time, its end tells it from another."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _SAMPLE_BYTES, 0))
        return zlib.crc32(file.read())


@cache
def code_fingerprint(role: Role, package: Path = _PACKAGE) -> str:
    """Hash the exporter, a role's network and what that imports, leaving out comments, docstrings and line ends."""
    sources, waiting = {}, [*_NETWORKS[role], _EXPORTER]
    while waiting:
        if (module := waiting.pop()) not in sources:
            sources[module] = (package / f"{module}.py").read_text(encoding="utf-8")
            if module != _EXPORTER:
                waiting += [name.replace(".", "/") for name in _IMPORT.findall(sources[module])]
    lines = (line.rstrip() for module in sorted(sources) for line in _PROSE.sub("", sources[module]).splitlines())
    return hashlib.sha256("\n".join(filter(None, lines)).encode()).hexdigest()


def export_name(role: Role, model: str, *bases: str) -> str:
    """Return the name of an export's folder. `bases` are the other models that it is built on."""
    made_from = [code_fingerprint(role), *map(fingerprint, (model, *bases))]
    return f"{role}-{hashlib.sha256(repr(made_from).encode()).hexdigest()[:_KEY_LENGTH]}"
