import os
import subprocess
import sys

import pytest
import requests
from openapi_spec_validator import validate

from ontolink import Client
from ontolink.base.errors import ServerError
from ontolink.service.protocol import PairsRequest
from ontolink_server.app import create_app
from ontolink_server.models.service import ModelService
from support import COMMAND, ROOT, SHOP, STORE, assert_one_line_error, run


def test_the_openapi_document_is_valid_and_complete(server):
    document = requests.get(server.url + "/v1/openapi.json").json()
    validate(document)
    served = {rule.rule for rule in create_app(loopback=True).url_map.iter_rules() if rule.rule.startswith("/v1")}
    assert served - {"/v1/openapi.json"} <= set(document["paths"])


def test_similarity_reflects_meaning_whatever_the_batch(server):
    pairs = [("physician", "doctor"), ("physician", "a long and winding road to the coast"), ("", "")]
    scores = server.similarity(PairsRequest(pairs)).scores
    assert scores[0] > 0.7 > 0.3 > scores[1]
    assert server.similarity(PairsRequest(pairs[:1])).scores == scores[:1]
    assert server.similarity(PairsRequest([])).scores == []
    assert any("MiniLM" in model for model in server.health().models)


def test_an_embedding_has_the_same_bits_in_any_batch():
    texts = [("a long and winding road to the coast " * 5)[:size] for size in range(0, 180, 5)]
    together, encoder = ModelService().encoder(None).embed(texts), ModelService().encoder(None)
    assert [encoder.embed([text]).tobytes() for text in texts] == [vector.tobytes() for vector in together]


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"json": {"pairs": [["only one"]]}}, 400),
        ({"data": b"\xff{", "headers": {"Content-Type": "application/json"}}, 400),
        ({"data": '{"pairs": []}'}, 415),
        ({"json": {"pairs": []}, "headers": {"Origin": "http://page.example"}}, 403),
        ({"json": {"pairs": []}, "headers": {"Host": "rebound.example"}}, 403),
    ],
)
def test_bad_requests_are_refused_with_a_reason(server, settings, status):
    response = requests.post(server.url + "/v1/similarity", **settings)
    assert (response.status_code, list(response.json())) == (status, ["error"])


def test_a_public_server_loads_no_model_that_a_caller_names():
    response = create_app().test_client().post("/v1/similarity", json={"pairs": [], "model": "other"})
    assert response.status_code == 403


def test_a_folder_without_a_model_is_reported(server, tmp_path):
    with pytest.raises(ServerError, match=tmp_path.name):
        server.similarity(PairsRequest([("a", "b")], str(tmp_path)))
    assert server.health().status == "ok"


def test_serve_listens_and_reports_a_taken_port():
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert Client(url).health().status == "ok"
            assert_one_line_error(run("serve", "--port", url.rpartition(":")[2]), "cannot listen")
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("statement", "forbidden"),
    [
        (
            "import ontolink, pkgutil, importlib\n"
            "for module in pkgutil.walk_packages(ontolink.__path__, 'ontolink.'):\n"
            # spaCy itself imports torch.
            "    module.name.endswith(('__main__', 'spacy_component')) or importlib.import_module(module.name)",
            {"ontolink_server", "torch", "transformers"},
        ),
        ("import ontolink.service.private_server", {"numpy", "requests"}),
        (
            "from ontolink.service.protocol import PairsRequest\n"
            "from ontolink_server.app import ModelService, create_app\n"
            "create_app(private=True)\n"
            "ModelService().similarity(PairsRequest([('a', 'b')]))",
            {"torch", "transformers", "huggingface_hub", "scipy", "requests"},
        ),
    ],
    ids=["library", "starting a server", "serving"],
)
def test_layers_import_only_what_they_may(statement, forbidden):
    script = f"{statement}\nimport sys\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not forbidden & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("--help", 0),
        ("train matcher --help", 0),
        ("match only-one", 2),
        ("match a b --device gpu", 2),
        ("link examples/notes.txt --kb examples/places.jsonl --device cpu --server localhost", 2),
        ("match missing.ttl examples/store.rdf", 1),
        ("match examples/shop.ttl examples/store.rdf -o out.docx", 1),
        ("link missing.txt --kb examples/places.jsonl", 1),
        ("evaluate missing.rdf examples/reference.rdf", 1),
        ("train matcher a b -o c", 2),
        ("train linker a --kb b -o c --set steps=many", 2),
    ],
)
def test_help_and_mistaken_arguments_import_no_model_or_numeric_library(arguments, status):
    result = run(*arguments.split(), cwd=ROOT, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == status
    assert "click" in imported
    assert not imported & {"numpy", "scipy", "torch", "onnxruntime", "transformers", "tokenizers", "requests"}


def test_a_device_that_is_not_there_is_named():
    assert_one_line_error(run("match", SHOP, STORE, "--device", "cuda:99"), "cuda:99 is not available")
