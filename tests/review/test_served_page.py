"""`review --decisions`: the file is the record, and only its owner reaches it."""

import os
import random
import resource
import subprocess
import threading
from contextlib import contextmanager, suppress
from itertools import count

import pytest
import requests

import ontolink
from ontolink.base.errors import InputError
from ontolink.review.session import ReviewSession
from review_support import sssom_rows, statements
from support import COMMAND, assert_one_line_error, run, validated_sssom


@contextmanager
def reviewing(organs, decisions, server, *options, **settings):
    files = [organs[0], "--source", organs[1], "--target", organs[2], "--decisions", decisions]
    command = [*COMMAND, "review", *map(str, files), "--server", server.url, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **settings) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit a running process's file size")
def test_the_file_is_the_record(tab, organs, server, tmp_path):
    (file := tmp_path / "record.sssom.tsv").write_text(
        "#curie_map:\n#  x: http://a.example/\n#  m: http://b.example/\n#license: https://example.org/licence\n"
        "subject_id\tpredicate_id\tobject_id\tmapping_justification\tticket\n"
        "x:gut\tskos:exactMatch\tm:intestine\tsemapv:ManualMappingCuration\t12\n"
    )
    with reviewing(organs, file, server, "--no-browser") as (process, address):
        one, other = tab(address), tab(address)
        assert one.states()["gut", "intestine"] == "accepted: exact match"
        one.find("cardiac")
        other.find("cardiac")
        one.page.select_option("#predicate", "skos:broadMatch")
        one.click("#accept")
        other.page.fill("#comment", "wider")
        other.sees("#standing", "accepted: target is broader")
        other.saved()
        assert [(row.get("ticket"), row.get("comment")) for row in sssom_rows(file)] == [("12", None), (None, "wider")]

        # With the organs rejected, nothing rules the marrows out any more.
        one.find("organ", "r")
        one.find("marrow")
        one.click("#again")
        one.sees("#last-action", "Matched again")
        assert one.states() == {("marrow", "marrow"): "suggestion"}

        # No write can grow past this limit, as on a full disk.
        one.saved()
        before = file.read_bytes()
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (len(before), resource.RLIM_INFINITY))
        one.click("#accept")
        one.sees("#fault", "not saved: " + str(file) + ": cannot write there")
        assert (one.text("#saving"), one.text("#standing")) == ("Not saved", "accepted: exact match, not saved")
        assert file.read_bytes() == before
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        one.saved()
        process.kill()
        assert statements(file) == {"gut = intestine", "valve < valve", "organ % organ", "redMarrow = redMarrow"}
        assert ontolink.read_alignment(file).mapping_set.metadata["license"] == "https://example.org/licence"
        assert len(validated_sssom(file)) == 4

        one.find("rib", "r")
        one.sees("#fault", "ontolink does not answer")
        assert "rib1 % rib2" in one.decisions()


def test_only_the_owner_is_served_and_a_kill_loses_nothing_saved(organs, server, tmp_path):
    file, opened = tmp_path / "record.tsv", tmp_path / "opened"
    os.mkfifo(opened)
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o755)
    with reviewing(organs, file, server, env={**os.environ, "BROWSER": str(browser)}) as (process, address):
        assert address.startswith("http://127.0.0.1:")
        ticket = opened.read_text().strip()
        assert (requests.get(ticket).url, requests.get(ticket).status_code) == (address, 404)
        for path in ("", "decisions"):
            assert requests.get(f"{address[:-1]}x/{path}").status_code == 404

        first = requests.get(address + "decisions")
        row = "m:gut\t\tskos:exactMatch\th:colon\t\tsemapv:ManualMappingCuration\n"
        file.write_text("#curie_map:\n#  m: http://a.example/\n#  h: http://b.example/\n" + first.text.split("\n")[-2])
        file.write_text(head := file.read_text() + "\n")
        stale = requests.put(address + "decisions", "overwritten", headers={"If-Match": first.headers["ETag"]})
        assert (stale.status_code, file.read_text()) == (412, head)

        revision, confirmed = requests.get(address + "decisions").headers["ETag"], 0
        with suppress(requests.RequestException):
            for rows in count(1):
                reply = requests.put(address + "decisions", head + row * 500 * rows, headers={"If-Match": revision})
                revision, confirmed = reply.headers["ETag"], rows
                if rows == 3:
                    threading.Timer(random.Random(0).uniform(0, 0.1), process.kill).start()
    assert file.read_text() in (head + row * 500 * confirmed, head + row * 500 * (confirmed + 1))


def test_wrong_files_and_options_are_refused(organs, server, tmp_path):
    files = organs[0], "--source", organs[1], "--target", organs[2]
    assert "either --decisions" in run("review", *files).stderr
    assert_one_line_error(run("review", *files, "--decisions", organs[0]), "would replace an input")
    (file := tmp_path / "other.tsv").write_text(content := "source\ttarget\nurn:x:1\turn:y:1\n")
    with pytest.raises(InputError, match="none of the 1 given pairs"):
        ontolink.serve_review(*organs, file, server=server, open_browser=False)
    assert file.read_text() == content


@pytest.mark.parametrize("rows", ["", "m:whisker\tskos:exactMatch\tNot\th:vein\tportal vein\n"])
def test_work_goes_on_from_only_a_comment_or_a_decision_on_a_vanished_entity(organs, server, tmp_path, rows):
    notes = """#ontolink_review: '{"cutOff":0.5,"notes":[["urn:a","urn:b","a:  b"]]}'"""
    (file := tmp_path / "record.tsv").write_text(
        f"#curie_map:\n#  m: http://a.example/\n#  h: http://b.example/\n{notes}\n"
        f"subject_id\tpredicate_id\tpredicate_modifier\tobject_id\tobject_label\n{rows}"
    )
    graphs = map(ontolink.read_graph, organs[1:])
    session = ReviewSession(ontolink.read_alignment(organs[0]), *graphs, {"server": server})
    session.score(decisions := ontolink.read_alignment(file))
    text = session.decisions_text(decisions)
    assert (notes in text, "m:whisker" in text) == (True, bool(rows))
