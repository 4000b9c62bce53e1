import os
from pathlib import Path

import pytest
from hypothesis import settings

import ontolink
from support import EXAMPLES, ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    with ontolink.PrivateServer() as private:
        yield private


@pytest.fixture(scope="session")
def shop():
    return ontolink.read_graph(EXAMPLES / "shop.ttl")


@pytest.fixture(scope="session")
def store():
    return ontolink.read_graph(EXAMPLES / "store.rdf")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("ONTOLINK_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the benchmark data is not at {folder}; set ONTOLINK_DATA")
    return folder
