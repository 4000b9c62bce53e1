import os
import subprocess
from pathlib import Path

import pytest

from support import COMMAND, PLACES, REFERENCE, succeed


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("arguments", "unbuffered"),
    [(["inspect", PLACES], ""), (["evaluate", REFERENCE, REFERENCE], "1"), (["convert", REFERENCE], ""), (["-h"], "")],
)
def test_a_full_stdout_gives_one_line(arguments, unbuffered):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, text=True, env=environment)
    assert (result.returncode, result.stderr) == (1, "Error: cannot write to stdout: No space left on device\n")


def test_stdout_holds_any_name_whatever_the_code_page(tmp_path):
    (terms := tmp_path / "terms.csv").write_text("id,label\n1,łódź\n", encoding="utf-8")
    assert "łódź" in succeed("inspect", terms, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
