import os
import signal
import socket
import subprocess
import time

import psutil
import pytest

import ontolink
from ontolink.base.errors import ServerError
from support import COMMAND, REFERENCE, SHOP, STORE, assert_one_line_error, graphs, local_pairs, run, succeed


def test_the_examples_match_beyond_equal_strings_and_always_alike(server, tmp_path):
    output = tmp_path / "out.rdf"
    summary = succeed("match", SHOP, STORE, "-o", output).stderr
    assert "Unmatched" in summary
    assert "RecallMatcher" not in summary
    assert "RecallMatcher" in succeed("match", SHOP, STORE, "--verbose", "--server", server.url).stderr
    pairs = local_pairs(ontolink.read_alignment(output))
    assert {("MountainBicycle", "C03"), ("frameColour", "P03"), ("dateOfDelivery", "P04")} <= pairs
    assert not {"Person", "Tyre26", "Tandem"} & {source for source, _ in pairs}
    assert succeed("match", SHOP, STORE, "--server", server.url).stdout == output.read_text(encoding="utf-8")
    assert local_pairs(ontolink.match(SHOP, STORE, server=server)) == pairs
    table = succeed("evaluate", output, REFERENCE, "--source", SHOP).stdout
    assert [line.split()[0] for line in table.splitlines()[1:]] == ["overall", "class", "property"]


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        (":Apple a owl:Class .", ":apple a owl:ObjectProperty .", "no kind in common"),
        (":RedApple a owl:Class .", ":RedApplicant a owl:Class .", "lower threshold"),
    ],
)
def test_an_empty_alignment_says_why(server, caplog, source, target, reason):
    assert not len(ontolink.match(*graphs(source, target), threshold=0.99, server=server))
    assert reason in caplog.text


def test_bad_input_leaves_no_output(tmp_path):
    result = run("match", SHOP, tmp_path / "missing.ttl", "-o", tmp_path / "out.rdf")
    assert_one_line_error(result, "missing.ttl", "No such file")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("output", "cause"), [("no/folder.rdf", "cannot write"), ("out.docx", "extension")])
def test_the_output_is_checked_before_the_inputs_are_read(tmp_path, output, cause):
    assert_one_line_error(run("match", "missing.ttl", STORE, "-o", tmp_path / output), tmp_path / output, cause)


def test_an_input_is_never_overwritten(tmp_path):
    copy = tmp_path / "store.rdf"
    copy.write_bytes(STORE.read_bytes())
    assert_one_line_error(run("match", SHOP, copy, "-o", copy), "replace an input")


def test_a_server_that_is_down_is_named():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        url = f"http://127.0.0.1:{placeholder.getsockname()[1]}"
    assert_one_line_error(run("match", SHOP, STORE, "--server", url), url, "down")


def test_a_server_that_dies_is_named():
    with ontolink.PrivateServer() as server:
        server.health()
        server.process.kill()
        with pytest.raises(ServerError, match=f"{server.url}.*died"):
            ontolink.match(SHOP, STORE, server=server)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe to hold the run open")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_server_outlives_its_run(tmp_path, signal_name):
    os.mkfifo(tmp_path / "slow.ttl")
    command = [*COMMAND, "match", tmp_path / "slow.ttl", STORE, "-o", tmp_path / "out.rdf"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with (tmp_path / "slow.ttl").open("w"):  # This returns once the run has opened it.
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(getattr(signal, signal_name))
        assert "Traceback" not in process.stderr.read()
    assert children
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert process.returncode
    assert not (tmp_path / "out.rdf").exists()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
