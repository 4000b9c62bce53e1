"""Linking on a real Ray cluster, on loopback."""

import os
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from huggingface_hub.constants import HF_HOME

import ontolink
from ontolink.base.errors import InputError
from ontolink.base.machine import cache_folder
from support import DIARY, PLACES, assert_one_line_error, run, succeed

NAMES = ["Paris", "the Seine", "Dallas", "Texas", "France"]
CORPUS = [
    {"id": number, "text": f"Day {number}: {NAMES[number % 5]}, then {NAMES[number % 3]} and {NAMES[number % 4]}."}
    for number in range(4000)
]


@pytest.fixture(scope="module")
def cluster():
    """Start a cluster with room for two workers, and return its address."""
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        # Unless it finds this file, Ray's head asks the cloud providers' metadata addresses, even with its statistics
        # switched off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        patch.setenv("ONTOLINK_CACHE", str(cache_folder()))
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("HOME", home)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # On any system, this keeps Ray on loopback.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        assert "ray" not in sys.modules
        ray = pytest.importorskip("ray")
        context = ray.init("local", num_cpus=4, include_dashboard=False, object_store_memory=100 << 20, _temp_dir=home)
        yield context.address_info["gcs_address"]
        ray.shutdown()


def workers():
    return [
        child
        for child in psutil.Process().children(recursive=True)
        if child.status() != psutil.STATUS_ZOMBIE and "ray::_Worker" in " ".join(child.cmdline())
    ]


def test_a_cluster_links_as_one_process_does_even_if_a_worker_is_killed(cluster, server):
    expected = list(ontolink.link(CORPUS, PLACES, known=DIARY, server=server))
    assert len({mention.entity for document in expected for mention in document.mentions}) > 3
    linking = ontolink.link(CORPUS, PLACES, known=DIARY, ray=cluster)
    linked = [next(linking) for _ in range(600)]
    victim, _survivor = workers()
    victim.kill()
    assert [*linked, *linking] == expected


def test_a_cluster_links_terms_as_one_process_does(cluster, server):
    terms = [*(f"{NAMES[number % 5]} {number}" for number in range(6000)), None, "Dalas", "dallas"]
    linked = ontolink.link_terms(terms, PLACES, ray=cluster)
    assert linked == ontolink.link_terms(terms, PLACES, server=server)
    assert [link.entity for link in linked[-3:]] == [None, "dallas", "dallas"]


def test_the_command_joins_a_cluster_and_reports_its_workers_errors(cluster):
    assert (
        succeed("link", DIARY, "--kb", PLACES, "--ray", cluster).stdout == succeed("link", DIARY, "--kb", PLACES).stdout
    )
    assert_one_line_error(run("link", DIARY, "--kb", PLACES, "--ray", cluster, "--branch", "Atlantis"), "no term")
    with pytest.raises(InputError, match="starts no Ray cluster"):
        list(ontolink.link(DIARY, PLACES, ray="local"))


def test_a_missing_extra_is_named(tmp_path):
    (tmp_path / "ray.py").write_text("raise ImportError")
    result = run("link", DIARY, "--kb", PLACES, "--ray", "auto", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert_one_line_error(result, "[ray]")
