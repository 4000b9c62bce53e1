import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

import pytest
import requests
from playwright.sync_api import sync_playwright

from ontolink_server.app import create_app
from ontolink_server.models.service import ModelService
from support import serving, turtle

A = "http://a.example/"
SCRIPT = "<script>alert(1)</script>"
VESSELS = turtle(f"""
:Vessel rdfs:label "vessel" . :Bird rdfs:label "bird" .
:Ferry rdfs:label "ferry" ; skos:altLabel "ferryboat" ; rdfs:comment "Carries {SCRIPT}." ; rdfs:subClassOf :Vessel .
:Tanker rdfs:label "oil tanker" ; rdfs:subClassOf :Vessel . :Ferret rdfs:label "ferret badger" ; a owl:Class .
<http://a.example/fleet#Tug+Tow> rdfs:label "tugboat" ; rdfs:subClassOf :Vessel .
:CraneShip rdfs:label "crane" ; rdfs:subClassOf :Vessel . :CraneBird rdfs:label "crane" ; rdfs:subClassOf :Bird .
""")


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    path = tmp_path_factory.mktemp("kb") / "vessels.ttl"
    path.write_text(VESSELS)
    return path


@pytest.fixture(scope="module")
def endpoint(kb):
    with serving("--kb", kb) as client:
        yield f"{client.url}/reconcile"


def reconciled(endpoint, **queries):
    reply = requests.post(endpoint, data={"queries": json.dumps(queries)})
    assert reply.ok, reply.text
    return {key: answer["result"] for key, answer in reply.json().items()}


def suggested(endpoint, what, prefix, **more):
    service = requests.get(endpoint).json()["suggest"][what]
    return requests.get(service["service_url"] + service["service_path"], params={"prefix": prefix, **more}).json()


def test_a_batch_is_answered_and_only_clear_answers_match(endpoint):
    results = reconciled(
        endpoint,
        synonym={"query": "Ferryboat", "limit": 1},
        by_id={"query": A + "Tanker"},
        ambiguous={"query": "crane"},
        typed={"query": "crane", "type": A + "Bird", "type_strict": "should"},
        only_properties={"properties": [{"pid": "flag", "v": "red"}]},
    )
    best = {key: (found[0]["id"].removeprefix(A), found[0]["match"]) for key, found in results.items() if found}
    assert best.pop("ambiguous")[1] is False
    assert best == {"synonym": ("Ferry", True), "by_id": ("Tanker", True), "typed": ("CraneBird", True)}
    assert (len(results["synonym"]), results["only_properties"]) == (1, [])
    assert {found["id"] for found in results["ambiguous"][:2]} == {A + "CraneBird", A + "CraneShip"}
    by_get = requests.get(endpoint, params={"queries": json.dumps({"q": {"query": "crane"}})}).json()
    assert by_get["q"]["result"] == results["ambiguous"]


def test_suggestions_complete_names_and_ids(endpoint):
    def ids(*arguments, **more):
        return [each["id"].removeprefix(A) for each in suggested(endpoint, *arguments, **more)["result"]]

    assert ids("entity", "Ferr") == ["Ferry", "Ferret"]
    assert ids("entity", "Ferr", cursor=1) == ["Ferret"]
    assert ids("entity", A + "Tanker") == ["Tanker"]
    assert (ids("type", "ves"), ids("type", "ferr"), ids("entity", "")) == (["Vessel"], [], [])


def test_a_preview_shows_labels_as_text_and_a_view_leads_to_the_iri(endpoint):
    manifest = requests.get(endpoint).json()
    preview, view = (manifest[key]["url"].replace("{{id}}", quote(A + "Ferry", safe="")) for key in ("preview", "view"))
    page = requests.get(preview).text
    assert "ferryboat" in page
    assert "&lt;script&gt;" in page
    assert SCRIPT not in page
    assert requests.get(view, allow_redirects=False).headers["Location"] == A + "Ferry"
    assert requests.get(view + "x", allow_redirects=False).status_code == 404


def test_a_preview_survives_an_id_that_the_client_did_not_encode(endpoint):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        url = requests.get(endpoint).json()["preview"]["url"].replace("{{id}}", A + "fleet#Tug+Tow")
        page.goto(url, wait_until="commit")
        assert page.locator("b").inner_text() == "tugboat"


@pytest.mark.parametrize(
    ("queries", "status", "message"),
    [
        ("{", 400, "invalid queries"),
        ('{"q": {"query": 7}}', 400, "Expected `str`"),
        ('{"q": {"query": "ferry", "type": "Unicorn"}}', 400, "no term 'Unicorn'"),
        (json.dumps({number: {} for number in range(1001)}), 413, "at most 1000"),
    ],
    ids=range(4),
)
def test_a_bad_batch_gets_a_message(endpoint, queries, status, message):
    reply = requests.post(endpoint, data={"queries": queries})
    assert (reply.status_code, message in reply.text) == (status, True)


def test_only_these_routes_answer_other_origins_and_on_loopback_only_local_ones(endpoint, kb):
    local, remote = "http://127.0.0.1:3333", "https://pages.example"
    for method in ("GET", "OPTIONS"):
        reply = requests.request(method, endpoint, headers={"Origin": local})
        assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (200, local)
    refused = [(endpoint, remote), (endpoint, "null"), (endpoint.replace("/reconcile", "/v1/health"), local)]
    for url, origin in refused:
        reply = requests.get(url, headers={"Origin": origin})
        assert (reply.status_code, reply.headers.get("Access-Control-Allow-Origin")) == (403, None)

    (service := ModelService()).hold("vessels", kb)
    public = create_app(service).test_client()
    assert public.get("/reconcile/vessels", headers={"Origin": remote}).access_control_allow_origin == remote
    assert public.get("/v1/health", headers={"Origin": remote}).status_code == 403


def test_replies_pass_the_specifications_schemas(endpoint):
    import jsonschema
    import referencing.jsonschema

    if not (folder := os.environ.get("ONTOLINK_RECONCILIATION_SCHEMAS")):
        pytest.skip("set ONTOLINK_RECONCILIATION_SCHEMAS to the folder 0.2/schemas of reconciliation-api/specs")
    schemas = {path.stem: json.loads(path.read_text()) for path in Path(folder).glob("*.json")}
    types = referencing.jsonschema.DRAFT7.create_resource(schemas["type"])
    registry = referencing.Registry().with_resource(schemas["type"]["$id"], types)
    replies = {
        "manifest": requests.get(endpoint).json(),
        "reconciliation-result-batch": requests.post(endpoint, data={"queries": '{"q": {"query": "ferry"}}'}).json(),
        "suggest-entities-response": suggested(endpoint, "entity", "fer"),
        "suggest-types-response": suggested(endpoint, "type", "ves"),
    }
    for name, reply in replies.items():
        jsonschema.Draft7Validator(schemas[name], registry=registry).validate(reply)


def eventually(attempt):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except requests.ConnectionError:
            pass
        time.sleep(0.2)
    pytest.fail("OpenRefine did not get there in two minutes")


@pytest.fixture
def openrefine(tmp_path):
    if not shutil.which("openrefine"):
        pytest.skip("OpenRefine is not installed")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = ["openrefine", "-i", "127.0.0.1", "-p", str(port), "-d", tmp_path, "-x", "refine.headless=true"]
    with subprocess.Popen(command, start_new_session=True) as process:
        yield f"http://127.0.0.1:{port}/command/core"
        os.killpg(process.pid, signal.SIGKILL)


def test_openrefine_reconciles_a_column(endpoint, openrefine):
    token = {"csrf_token": eventually(lambda: requests.get(f"{openrefine}/get-csrf-token").json().get("token"))}
    files = {"project-file": ("fleet.csv", "craft,count\nFerryboat,1\noil tankers,2\ncrane,3\n")}
    created = requests.post(
        f"{openrefine}/create-project-from-upload", params=token, files=files, allow_redirects=False
    )
    project = {"project": created.headers["Location"].rpartition("=")[2]}
    column = {"columnName": "craft", **project, **token}
    guessed = requests.post(f"{openrefine}/guess-types-of-column", params={**column, "service": endpoint}).json()
    spaces = {key: requests.get(endpoint).json()[key] for key in ("identifierSpace", "schemaSpace")}
    config = {"mode": "standard-service", "service": endpoint, "autoMatch": True, "columnDetails": [], **spaces}
    config["type"] = {key: guessed["types"][0][key] for key in ("id", "name")}
    assert config["type"]["name"] == "Anything"
    requests.post(f"{openrefine}/reconcile", params=column, data={"config": json.dumps(config), "engine": "{}"})
    eventually(lambda: not requests.get(f"{openrefine}/get-processes", params=project).json()["processes"])
    rows = requests.get(f"{openrefine}/get-rows", params=project).json()
    outcomes = [rows["pool"]["recons"][str(row["cells"][0]["r"])] for row in rows["rows"]]
    assert [(outcome.get("m") or {}).get("id") for outcome in outcomes] == [A + "Ferry", A + "Tanker", None]
    assert [candidate["name"] for candidate in outcomes[2]["c"][:2]] == ["crane", "crane"]
