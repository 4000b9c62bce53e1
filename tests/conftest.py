import os
from pathlib import Path

import pytest
from hypothesis import settings

import ontolink
from support import EXAMPLES, ROOT, serving

# The tests run in two processes. With a thread per core in each, torch would spend its time waiting.
os.environ.setdefault("MKL_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    with serving() as client:
        yield client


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


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real BERT with random weights, small enough to train in a second."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    transformers.BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **shape)).save_pretrained(folder)
    return str(folder)
