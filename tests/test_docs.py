"""Runs the `sh` and `python` blocks of the manual. Blocks marked `console` need data or a setting that a test lacks."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support import EXAMPLES, ROOT, succeed

BLOCKS = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE))
}


@pytest.mark.parametrize("page", BLOCKS)
def test_the_manuals_examples_run(page, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    for language, code in BLOCKS[page]:
        if language == "python":
            assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True).stdout
        for _, *arguments in map(shlex.split, re.findall(r"(?:^|&& )(ontolink .*)", code, re.MULTILINE)):
            printed = succeed(*arguments, cwd=tmp_path).stdout
            assert (tmp_path / arguments[arguments.index("-o") + 1]).exists() if "-o" in arguments else printed


def test_the_manuals_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_api_reference_is_up_to_date(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs" / "write_api.py", fresh := tmp_path / "api.md"], check=True)
    written, wanted = (path.read_text(encoding="utf-8").splitlines() for path in (ROOT / "docs" / "api.md", fresh))
    assert written == wanted, "docs/api.md is stale; run `python docs/write_api.py`"


def test_the_architecture_page_names_files_that_exist():
    files = [
        path.as_posix()
        for folder in ("pipelines", "python_server", "benchmarks", "tests")
        for path in (ROOT / folder).rglob("*.*")
    ]
    named = re.findall(r"`([\w/]+\.(?:pyi?|js))`", (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8"))
    assert named
    assert not [name for name in named if not any(file.endswith(f"/{name}") for file in files)]
