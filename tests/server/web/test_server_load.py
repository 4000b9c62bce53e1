"""The server with many callers, rude ones among them."""

import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import urlencode, urlsplit

import pytest
import requests
import waitress

from ontolink_server.app import create_app
from ontolink_server.models.service import ModelService
from ontolink_server.web.admission import RUNNING
from support import NOTES, PLACES, SHOP, STORE, serving

needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes to hold requests open")


def test_concurrent_callers_get_the_answers_of_one_alone():
    files = {"source": SHOP.read_bytes(), "target": STORE.read_bytes()}
    calls = [
        call
        for number in range(8)
        for call in (
            ("/match", {"files": files}),
            ("/v1/classify", {"json": {"pairs": [["bike", f"bicycle {number}"]]}}),
            ("/v1/link", {"json": {"documents": [{"text": NOTES.read_text()[10 * number :]}]}}),
        )
    ]

    def answers(callers):
        with serving("--kb", PLACES) as server, ThreadPoolExecutor(callers) as pool:
            replies = pool.map(lambda call: requests.post(server.url + call[0], **call[1]), calls)
            return [(reply.status_code, reply.content) for reply in replies]

    alone = answers(1)
    assert {status for status, _ in alone} == {200}
    assert answers(16) == alone


@needs_pipes
def test_work_beyond_the_queue_is_refused_while_health_answers(tmp_path):
    pipes = [tmp_path / f"{number}.ttl" for number in range(RUNNING)]
    with serving("--queue", 2, "--allow-urls") as server, ThreadPoolExecutor(RUNNING + 3) as pool:

        def match(source):
            return requests.post(server.url + "/match", {"source": source.as_uri(), "target": STORE.as_uri()})

        for pipe in pipes:
            os.mkfifo(pipe)
        running = [pool.submit(match, pipe) for pipe in pipes]
        writers = [pipe.open("wb") for pipe in pipes]  # Each returns once its request is running.
        later = [pool.submit(requests.post, server.url + "/v1/similarity", json={"pairs": []}) for _ in range(3)]
        refused = next(as_completed(later)).result()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert "busy" in refused.json()["error"]
        assert server.health().status == "ok"
        for writer in writers:
            writer.close()
        assert sorted(future.result().status_code for future in later) == [200, 200, 503]
        assert all("empty" in future.result().text for future in running)


@needs_pipes
def test_callers_that_disconnect_leave_no_files(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    os.mkfifo(pipe := tmp_path / "source.ttl")
    form = urlencode({"source": pipe.as_uri(), "target": STORE.as_uri()})
    with serving("--allow-urls", env=os.environ | {"TMPDIR": str(scratch)}) as server:

        def begin(content_type, length, body):
            caller = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
            head = (
                f"POST /match HTTP/1.1\r\nHost: localhost\r\nContent-Type: {content_type}\r\nContent-Length: {length}"
            )
            caller.sendall(f"{head}\r\n\r\n{body}".encode())
            return caller

        begin("multipart/form-data; boundary=x", 10**8, "x" * 10**7).close()
        # This caller would have been told the name of a file with its alignment.
        with begin("application/x-www-form-urlencoded", len(form), form) as caller, pipe.open("wb") as writer:
            assert list(scratch.iterdir())
            caller.close()
            server.health()
            writer.write(SHOP.read_bytes())
        deadline = time.monotonic() + 300
        while any(path.is_dir() for path in scratch.iterdir()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        requests.post(server.url + "/match", files={"source": SHOP.read_bytes(), "target": STORE.read_bytes()})
        assert not list(scratch.iterdir())


def test_schemathesis_finds_no_server_error(tmp_path):
    """The application is set up as for a public address, so that no made-up URL, model or folder is ever opened."""
    service = ModelService()
    service.hold("places", PLACES)
    server = waitress.create_server(create_app(service), host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    options = ["--checks=not_a_server_error", "--seed=0", "--generation-database=none", "--phases=coverage,fuzzing"]
    # The first request for a model may wait for its export.
    options += ["--request-timeout=600", f"--max-examples={os.environ.get('ONTOLINK_FUZZ_EXAMPLES', 25)}"]
    url = f"http://127.0.0.1:{server.effective_port}/v1/openapi.json"
    result = subprocess.run([*command, url, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
