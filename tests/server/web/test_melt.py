"""MELT's two protocols, as its contract describes them. java_client/melt checks them against MELT's own classes."""

import csv
import io
import json
import re
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import requests

import ontolink
from archive import write_submission
from ontolink.base.errors import OutputError
from ontolink.formats.alignments.alignment_xml import read_alignment_xml
from ontolink.service.access_token import find_token
from ontolink.service.settings import MatchDefaults
from ontolink_server.app import create_app
from support import EXAMPLES, REFERENCE, SHOP, STORE, local_pairs, turtle

OAEI = "http://oaei.ontologymatching.org/"


def post(server, query="", **fields):
    """Upload as MELT does: chunked, with no length."""
    fields = {"source": SHOP.read_bytes(), "target": STORE.read_bytes()} | fields
    form = requests.Request(
        "POST", server.url, files={k: ("x.rdf", v) for k, v in fields.items() if v is not None}
    ).prepare()
    return requests.post(
        f"{server.url}/match{query}", iter([form.body]), headers={"Content-Type": form.headers["Content-Type"]}
    )


def token_of(server):
    return find_token("127.0.0.1", urlsplit(server.url).port)


def parsed(response):
    assert response.status_code == 200, response.text
    return read_alignment_xml(io.BytesIO(response.text.encode()), "reply")


@pytest.fixture(scope="module")
def expected(server):
    return ontolink.match(SHOP, STORE, server=server).pairs()


def test_multipart(server, expected):
    assert parsed(post(server, inputAlignment=b"", parameters=b"")).pairs() == expected
    assert 'enctype="multipart/form-data"' in requests.get(server.url).text


def test_urls(server, expected):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=EXAMPLES)) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        form = {
            "source": SHOP.as_uri().replace("///", "/"),
            "target": f"http://127.0.0.1:{files.server_port}/store.rdf",
        }
        reply = requests.post(f"{server.url}/match?token={token_of(server)}", form)
        files.shutdown()
    assert ontolink.read_alignment(reply.text).pairs() == expected


@pytest.mark.parametrize(
    "document",
    [json.dumps({OAEI + "matchingClasses": value, "other": [1]}) for value in (False, "false")]
    + [f"{OAEI}matchingClasses: false"],
)
def test_parameters_choose_kinds(server, expected, document):
    assert parsed(post(server, parameters=document)).pairs() == {pair for pair in expected if "#P" in pair[1]}


@pytest.mark.parametrize(("key", "kept"), [("matchingInstanceTypes", "felix"), ("nonMatchingInstanceTypes", "rex")])
def test_parameters_choose_instance_types(server, key, kept):
    body = ":felix a :Cat . :rex a :Dog ."
    document = {OAEI + key: ["http://a.example/Cat", "http://b.example/Cat"], OAEI + "matchingClasses": False}
    reply = post(server, source=turtle(body, "a"), target=turtle(body, "b"), parameters=json.dumps(document))
    assert local_pairs(parsed(reply)) == {(kept, kept)}


def test_the_roles_of_an_input_alignment(server, expected):
    wrong = REFERENCE.read_text().replace("store#C08", "store#C06")
    replies = {
        role: parsed(post(server, role and f"?ontolink.inputAlignment={role}", inputAlignment=wrong))
        for role in ("", "known", "rescore")
    }
    assert ("DiscBrake", "C06") not in local_pairs(replies[""])
    assert ("DiscBrake", "C06") in local_pairs(replies["known"])
    assert len(replies["rescore"]) == 15
    assert min(replies["rescore"], key=lambda cell: cell.confidence).target.endswith("C06")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"target": None}, "the field target is missing"),
        ({"source": STORE.read_bytes()[:500]}, "source: "),
        ({"parameters": b"[1]"}, "parameters: the document must hold one map"),
        ({"parameters": b'{"ontolink.threshold": 7}'}, "parameters: ontolink"),
        ({"inputAlignment": b"<a/>  "}, "inputAlignment"),
    ],
)
def test_errors_are_plain_and_leave_the_server_healthy(server, fields, cause):
    reply = post(server, **fields)
    assert (reply.status_code, reply.headers["Content-Type"].split(";")[0]) == (400, "text/plain")
    assert reply.text.startswith(cause)
    assert server.health().status == "ok"


def test_a_public_server_opens_no_paths_and_uses_its_defaults():
    app = create_app(defaults=MatchDefaults(threshold=1.0))
    client, form = app.test_client(), {"source": SHOP.as_uri(), "target": STORE.as_uri()}
    assert "--allow-urls" in client.post("/match", data=form).text
    assert [client.open(path).status_code for path in ("/transformers-prediction", "/v1/train/linker")] == [404, 404]

    def upload():
        return client.post(
            "/match",
            data={"source": (io.BytesIO(SHOP.read_bytes()), "a"), "target": (io.BytesIO(STORE.read_bytes()), "b")},
        )

    assert set(parsed(upload()).confidences) == {1.0}
    app.config["MAX_CONTENT_LENGTH"] = 1000
    assert upload().status_code == 413


def test_a_web_page_cannot_make_the_server_open_a_file(server):
    form = {"source": SHOP.as_uri(), "target": STORE.as_uri()}
    for origin in ("http://page.example", "null"):
        assert (
            requests.post(f"{server.url}/match?token={token_of(server)}", form, headers={"Origin": origin}).status_code
            == 403
        )


def test_the_python_server_protocol(server, tmp_path, tiny_encoder):
    with (tmp_path / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["a\nb", "x" * 200_000, 1], ["", "", 0]])
    headers = {
        "model-name": tiny_encoder,
        "training-file": str(tmp_path / "pairs.csv"),
        "resulting-model-location": str(tmp_path / "model"),
    }

    def get(route, arguments=None, **more):
        more["training_arguments"] = json.dumps({"ontolink_token": token_of(server), **(arguments or {})})
        return requests.get(
            f"{server.url}/{route}", headers=headers | {name.replace("_", "-"): value for name, value in more.items()}
        )

    assert get("transformers-finetuning", {"max_steps": 1, "save_at_end": False}).text == "True"
    assert not (tmp_path / "model").exists()
    assert get("transformers-finetuning").text == "True"
    assert re.match("ERROR.*already holds a model.*overwrite_output_dir", get("transformers-finetuning").text)
    assert get("transformers-finetuning", {"overwrite_output_dir": True}).text == "True"
    scoring = {"model_name": str(tmp_path / "model"), "prediction_file_path": str(tmp_path / "pairs.csv")}
    scores = get("transformers-prediction", **scoring).json()
    assert len(scores) == 2
    assert get("transformers-prediction", **scoring, change_class="true").json() == [1 - score for score in scores]
    assert all(get(route).text.startswith("ERROR") for route in ("transformers-prediction", "no-such-route"))


def saved_image(path, ports):
    config = {"os": "linux", "architecture": "amd64", "config": {"ExposedPorts": ports, "Cmd": ["x"], "User": "1"}}
    entries = {"manifest.json": [{"Config": "c.json", "Layers": ["blobs/sha256/abc"]}], "c.json": config}
    with tarfile.open(path, "w") as archive:
        for name, content in entries.items():
            (path.parent / name).write_text(json.dumps(content))
            archive.add(path.parent / name, name)
    return path


def test_the_submission_names_its_image_as_melt_expects(tmp_path):
    write_submission(saved_image(tmp_path / "image.tar", {"8080/tcp": {}}), tmp_path / "out.tar.gz", "name")
    with tarfile.open(tmp_path / "out.tar.gz", "r:gz") as archive:
        assert json.load(archive.extractfile("repositories")) == {"name": {"latest": "abc"}}
    with pytest.raises(OutputError, match="port 8080 and no other"):
        write_submission(saved_image(tmp_path / "image.tar", {"80/tcp": {}}), tmp_path / "bad.tar.gz", "name")
