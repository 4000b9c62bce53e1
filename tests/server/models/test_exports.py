import shutil
from pathlib import Path

import pytest

import ontolink_server
from ontolink_server.model_folder import SHIPPED
from ontolink_server.models.export_cache import SHIPPED_EXPORTS, exported
from ontolink_server.models.export_keys import code_fingerprint, export_name
from ontolink_server.models.ship_exports import wanted_exports


def test_the_shipped_exports_are_up_to_date_and_come_before_the_cache(tmp_path, monkeypatch):
    present = {folder.name for folder in SHIPPED_EXPORTS.iterdir()}
    assert present == set(wanted_exports()), "run `python -m ontolink_server.models.ship_exports`"
    monkeypatch.setenv("ONTOLINK_CACHE", str(tmp_path))
    assert exported("linker", str(SHIPPED / "matching")).parent == SHIPPED_EXPORTS


@pytest.mark.parametrize(
    ("module", "old", "new", "matters"),
    [
        ("networks/collective.py", "\n", "\r\n", False),
        ("networks/propagation.py", "import torch\n", "# A comment.\n\nimport torch  # Another.\n", False),
        ("networks/propagation.py", '"""Max', '"""Loopy\n\nmax', False),
        ("networks/classifier_network.py", "import torch\n", "import torch, os\n", False),
        ("networks/propagation.py", "ROUNDS = ", "ROUNDS = 1 + ", True),
        ("networks/propagation.py", "        beliefs = sum", "    beliefs = sum", True),
        ("runtime/shapes.py", "ABSENT = ", "ABSENT = 2 * ", True),
        ("models/export.py", "_OPSET = ", "_OPSET = 1 + ", True),
    ],
)
def test_a_linkers_key_follows_its_code_and_nothing_else(tmp_path, module, old, new, matters):
    for part in ("networks", "runtime", "models"):
        shutil.copytree(Path(ontolink_server.__path__[0], part), tmp_path / part)
    source = (tmp_path / module).read_text()
    assert old in source
    (tmp_path / module).write_bytes(source.replace(old, new).encode())
    assert (code_fingerprint("linker", tmp_path) != code_fingerprint("linker")) == matters


def test_a_checkout_with_other_line_ends_finds_the_same_export(tmp_path):
    (tmp_path / "ontolink.json").write_bytes((SHIPPED / "matching/ontolink.json").read_bytes().replace(b"\n", b"\r\n"))
    assert export_name("linker", str(tmp_path)) == export_name("linker", str(SHIPPED / "matching"))
