"""The page of `ontolink serve`, from two files to a download."""

import json

import requests
from axe_playwright_python.sync_playwright import Axe

from review_support import statements


def test_from_two_files_to_any_format(tab, organs, server, tmp_path):
    curator = tab(server.url)
    page = curator.page
    for name, content in (("broken.owl", '<?xml version="1.0"?><rdf:RDF><a>'), ("other.csv", "id,label\n1,qqqq\n")):
        (tmp_path / name).write_text(content)
    page.set_input_files("#source", organs[1])
    page.set_input_files("#target", tmp_path / "broken.owl")
    curator.click("#match")
    curator.sees("#target-error", "target")
    assert Axe().run(page).response["violations"] == []
    page.set_input_files("#target", tmp_path / "other.csv")
    curator.click("#match")
    curator.sees("#step", "No pairs were found")
    assert curator.text("#target-error") == ""

    page.set_input_files("#target", organs[2])
    curator.click("#match")
    curator.sees("#title", "mouse.ttl ↔ human.ttl")
    assert curator.ready().states()["lung", "lung"] == "undecided"
    curator.find("lung", "r")
    curator.reload()
    for name, mark in (("result.csv", ",liver,liver"), ("result.rdf", "<Cell"), ("result.sssom.json", '"mappings"')):
        page.eval_on_selector("#format", "(menu, name) => menu.value = name", name)
        found = statements(result := curator.download("result"))
        assert (mark in result.read_text(), "liver = liver" in found, "lung = lung" in found) == (True, True, False)


def test_progress_is_told_step_by_step_and_an_alignment_can_be_brought(organs, server):
    fields = "alignment", "source", "target"
    files = {field: (path.name, path.read_bytes()) for field, path in zip(fields, organs, strict=True)}
    *steps, end = map(json.loads, requests.post(server.url + "/reviews", files=files).iter_lines())
    assert [step["step"].split(" entities")[0] for step in steps] == [
        "Reading mouse.ttl",
        "Reading human.ttl",
        "Matching 12",
    ]
    assert end["pairs"] == 8
    assert "m:whisker" in requests.get(f"{server.url}/{end['review']}").text
    assert "upload the same files again" in requests.get(f"{server.url}/reviews/unknown/").text
    assert requests.post(server.url + "/reviews", files={"source": b"x"}).text == "choose a file for the target"
