"""Kills, full disks and lost networks, while models are downloaded, exported and trained, and results written."""

import hashlib
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from flask import Flask, abort, request
from werkzeug.serving import make_server

from support import COMMAND, REFERENCE, SHOP, STORE, assert_one_line_error, run, succeed

resource = pytest.importorskip("resource")

MODEL = "ontolink-tests/tiny"
COMMIT = "1" * 40


def room_for(size):
    """A limit on the size of files fails a write midway, as a full disk does."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    """Under `room_for`, Python itself would cache truncated bytecode."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


class Hub:
    """Serves one model as Hugging Face does, and can withhold one of its files."""

    def __init__(self, folder):
        self.requests, self.withheld = 0, None
        files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        app = Flask(__name__)

        @app.before_request
        def count():
            self.requests += 1

        @app.get(f"/api/models/{MODEL}/revision/<_>")
        def revision(_):
            return {"id": MODEL, "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}

        @app.get(f"/api/models/{MODEL}/tree/<_>")
        def tree(_):
            return [
                {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for name, content in files.items()
            ]

        @app.get(f"/{MODEL}/resolve/<_>/<name>")
        def file(_, name):
            if name == self.withheld and request.method == "GET":
                abort(403)
            return files[name], {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(files[name]).hexdigest()}

        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()


@pytest.fixture
def hub(tiny_encoder, tmp_path, monkeypatch):
    hub = Hub(tiny_encoder)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server.port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "downloads"))
    monkeypatch.setenv("ONTOLINK_CACHE", str(tmp_path / "exports"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    yield hub
    hub.server.shutdown()


MATCH = ["match", str(SHOP), str(STORE), "--preset", "tom", "--model", MODEL]


def test_a_broken_download_says_what_to_do_and_is_taken_up_again(hub, tmp_path):
    hub.withheld = "tokenizer_config.json"
    assert_one_line_error(run(*MATCH), MODEL, "Run once with a network")
    hub.withheld = None
    assert_one_line_error(run(*MATCH, preexec_fn=room_for(20_000)), MODEL, "File too large")
    assert not list(tmp_path.glob("downloads/**/model.safetensors"))

    load = [
        sys.executable,
        "-c",
        f"from ontolink_server.networks.pretrained import model_files; model_files({MODEL!r})",
    ]
    subprocess.run(load, check=True)
    assert list(tmp_path.glob("downloads/**/tokenizer_config.json"))
    assert list(tmp_path.glob("downloads/**/model.safetensors"))
    hub.requests = 0
    assert_one_line_error(run(*MATCH, preexec_fn=room_for(20_000)), "export")
    assert not hub.requests
    assert not [path for path in (tmp_path / "exports").iterdir() if path.is_dir()]


def test_after_a_killed_export_two_first_runs_share_one(hub, tmp_path):
    with subprocess.Popen([*COMMAND, *MATCH], stderr=subprocess.DEVNULL) as killed:
        while not list(tmp_path.glob("exports/*.part/*")):
            assert killed.poll() is None
            time.sleep(0.02)
        killed.kill()
    hub.requests = 0
    both = [subprocess.Popen([*COMMAND, *MATCH], stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(2)]
    outputs, logs = zip(*(process.communicate() for process in both), strict=True)
    assert b"".join(logs).count(b"Preparing the encoder") == 1
    assert b"<Cell>" in outputs[0]
    assert outputs[0] == outputs[1] == succeed(*MATCH).stdout.encode()
    assert not hub.requests


def test_a_full_disk_leaves_the_earlier_output(server, tmp_path):
    (output := tmp_path / "out.rdf").write_text("earlier")
    result = run("match", SHOP, STORE, "-o", output, "--server", server.url, preexec_fn=room_for(1000))
    assert_one_line_error(result, output, "cannot write")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_training_that_is_cut_short_leaves_no_model(tiny_encoder, tmp_path):
    folder = tmp_path / "model"
    train = ["train", "classifier", SHOP, STORE, REFERENCE, "--fraction", "1", "--encoder", tiny_encoder, "-o", folder]
    assert_one_line_error(run(*train, preexec_fn=room_for(1000)), "cannot write")
    assert not list(folder.iterdir())
    endless = ["--set", "epochs=100000", "--set", "max_steps=100000"]
    with subprocess.Popen([*COMMAND, *map(str, train), *endless], stderr=subprocess.DEVNULL) as killed:
        while not (folder / "checkpoint.safetensors").exists():
            assert killed.poll() is None
            time.sleep(0.02)
        killed.kill()
    assert_one_line_error(run("match", SHOP, STORE, "--preset", "fine-tom", "--model", folder), "has not finished")
