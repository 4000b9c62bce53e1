"""What goes into the image. The models' exports are left out here, since they take minutes."""

import shlex

import pytest

import build
from ontolink.cli.serve import serve
from ontolink.service.settings import MatchDefaults
from ontolink_server.model_folder import SHIPPED
from support import PLACES


def test_the_context_holds_the_users_options_and_what_they_need(tmp_path, monkeypatch):
    pytest.importorskip("pyhornedowl")
    monkeypatch.setattr(build, "matching_exports", lambda _: [])
    own = {"model": str(SHIPPED / "matching"), "name_model": str(SHIPPED / "names")}
    build.prepare_context(tmp_path, MatchDefaults((str(PLACES),), threshold=0.0, language="de", **own))

    command = shlex.split((tmp_path / "ontolink" / "serve.sh").read_text())
    options = serve.make_context("serve", command[command.index("serve") + 1 :]).params
    assert (options["host"], options["threshold"], options["language"]) == ("0.0.0.0", 0.0, "de")
    for location in (options["model"], options["name_model"], *options["background"]):
        assert (tmp_path / "ontolink" / location.removeprefix(f"{build.HOME}/")).exists()
    required = {line.partition("==")[0] for line in (tmp_path / "requirements.txt").read_text().split()}
    assert {"py-horned-owl", "onnxruntime"} <= required
    assert not required & {"torch", "onnx-ir"}
