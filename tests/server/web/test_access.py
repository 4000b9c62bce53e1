"""Who may make a server open files, and what it leaves behind."""

import os
import signal
import socket
import stat
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import requests

import ontolink
from ontolink.base.errors import InputError, ServerError
from ontolink.base.files import local_path
from ontolink.service.access_token import token_file
from ontolink.service.protocol import PairsRequest
from ontolink_server.app import create_app
from ontolink_server.web import uploads
from support import COMMAND, EXAMPLES, SHOP, STORE

PATH_REQUESTS = {
    "training": {"method": "POST", "path": "/v1/train/classifier", "json": {"examples": [], "output": "model"}},
    "a named model": {"method": "POST", "path": "/v1/classify", "json": {"pairs": [], "model": "."}},
    "URLs": {"method": "POST", "path": "/match", "data": {"source": "file:missing", "target": "file:missing"}},
    "MELT's prediction": {"path": "/transformers-prediction"},
    "MELT's training": {"path": "/transformers-finetuning"},
}


def let_in(token=None, **settings):
    """Return the requests that get past the guard. Each then fails for a reason of its own, before it does any work."""
    client = create_app(token="right", **settings).test_client()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    replies = {name: client.open(**request, headers=headers) for name, request in PATH_REQUESTS.items()}
    return {
        name for name, reply in replies.items() if reply.status_code not in (403, 404) and "opens no" not in reply.text
    }


def test_paths_need_the_token_or_their_option(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ontolink.json").write_text("{")
    assert let_in("right", loopback=True) == set(PATH_REQUESTS)
    assert let_in(loopback=True) == let_in("wrong", loopback=True) == let_in("rïght", loopback=True) == set()
    assert let_in("right") == set()
    assert let_in(loopback=True, allow_urls=True) == let_in(allow_urls=True) == {"URLs"}
    assert let_in(loopback=True, melt_python_server=True) == {"MELT's prediction", "MELT's training"}


def test_a_private_server_answers_only_its_parent(monkeypatch):
    monkeypatch.setenv("ONTOLINK_TOKEN", "for another server")
    with ontolink.PrivateServer() as server:
        assert server.health().status == "ok"
        assert server._token not in " ".join(server.process.args)
        with pytest.raises(ServerError, match="private server"):
            ontolink.Client(server.url).health()
        assert requests.post(server.url + "/v1/train/classifier", json={}).status_code == 403


def test_the_users_own_clients_find_the_token(server, tmp_path):
    (tmp_path / "ontolink.json").write_text("{")
    request = PairsRequest([], str(tmp_path))
    for url in (server.url, server.url.replace("127.0.0.1", "localhost")):
        with pytest.raises(ServerError, match="damaged"):
            ontolink.Client(url).classify(request)
    with pytest.raises(ServerError, match="only for the user who started it"):
        ontolink.Client(server.url, "wrong").classify(request)
    if os.name == "posix":
        assert stat.S_IMODE(token_file("127.0.0.1", urlsplit(server.url).port).stat().st_mode) == 0o600


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_a_server_leaves_neither_results_nor_its_token(tmp_path, ending):
    environment = os.environ | {"TMPDIR": str(tmp_path), "ONTOLINK_TOKEN": "chosen"}
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, env=environment) as process:
        try:
            url = process.stdout.readline().decode().strip()
            reply = requests.post(url + "/match?token=chosen", {"source": SHOP.as_uri(), "target": STORE.as_uri()})
            assert list(tmp_path.iterdir()) == [local_path(reply.text)]
        finally:
            process.send_signal(getattr(signal, ending))
        process.stdout.read()  # It ends when the server proper has ended too.
    assert not list(tmp_path.iterdir())
    assert not token_file("127.0.0.1", urlsplit(url).port).exists()


def test_old_results_go_while_the_server_runs(monkeypatch):
    results = uploads.ResultFiles()
    with results.new() as first, results.new():
        assert local_path(first.name).exists()
    monkeypatch.setattr(uploads, "_RESULT_SECONDS", -1)
    with results.new():
        assert not local_path(first.name).exists()


def test_a_loopback_url_is_fetched_past_the_proxy(tmp_path, monkeypatch):
    with socket.socket() as dead_proxy:
        dead_proxy.bind(("127.0.0.1", 0))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{dead_proxy.getsockname()[1]}")
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=EXAMPLES)) as files:
            threading.Thread(target=files.serve_forever, daemon=True).start()
            try:
                fetched = uploads.Uploads(tmp_path).fetch("source", f"http://127.0.0.1:{files.server_port}/shop.ttl")
            finally:
                files.shutdown()
    assert fetched.read_bytes() == SHOP.read_bytes()


def test_text_that_cannot_be_sent_is_not_blamed_on_the_server(server):
    with pytest.raises(InputError, match=r"Paris \\ud83d.*not valid Unicode"):
        server.similarity(PairsRequest([("Paris \ud83d", "")]))
