import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from ontolink.base.errors import ModelError
from ontolink.service.settings import DEFAULT_ENCODER
from ontolink_server.networks.encoder_network import Encoder
from ontolink_server.networks.in_torch import torch_network
from ontolink_server.runtime.text_encoder import TextEncoder

TEXTS = ["ab", "a longer text"]
POOLERS = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states: np.average(states, axis=0, weights=range(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}


@pytest.fixture
def sentence_encoder(tiny_encoder, tmp_path):
    """Writes a folder as sentence-transformers does, with these modules after the transformer."""

    def write(**modules):
        shutil.copytree(tiny_encoder, tmp_path, dirs_exist_ok=True)
        listed = [{"path": "", "type": "sentence_transformers.models.Transformer"}]
        for number, (kind, config) in enumerate(modules.items(), 1):
            listed.append({"path": f"{number}_{kind}", "type": f"sentence_transformers.models.{kind}"})
            (tmp_path / f"{number}_{kind}").mkdir()
            (tmp_path / f"{number}_{kind}" / "config.json").write_text(json.dumps(config))
        (tmp_path / "modules.json").write_text(json.dumps(listed))
        return tmp_path

    return write


def assert_pools_like(folder, pool):
    encoder = Encoder(str(folder), first_layer=False)
    with torch.no_grad():
        vectors = encoder.read(TEXTS)["vectors"].numpy()
        for text, vector in zip(TEXTS, vectors, strict=True):
            expected = pool(encoder.read([text])["states"][0].numpy())
            assert vector == pytest.approx(expected / np.linalg.norm(expected), abs=1e-5)


@pytest.mark.parametrize(
    ("config", "modes"),
    [
        *(({"pooling_mode": mode}, [mode]) for mode in POOLERS),
        ({"pooling_mode": ["mean_sqrt_len_tokens", "cls"]}, ["mean_sqrt_len_tokens", "cls"]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, ["cls"]),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}, ["max", "mean"]),
    ],
)
def test_an_encoder_pools_as_its_folder_says(sentence_encoder, config, modes):
    folder = sentence_encoder(Pooling=config)
    assert_pools_like(folder, lambda states: np.concatenate([POOLERS[mode](states) for mode in modes]))


def test_a_dense_module_is_applied(sentence_encoder):
    dense = {"in_features": 32, "out_features": 5, "bias": True, "activation_function": "torch.nn.modules.Tanh"}
    folder = sentence_encoder(Pooling={"pooling_mode": "cls"}, Dense=dense, Normalize={})
    with pytest.raises(ModelError, match=r"model\.safetensors"):
        Encoder(str(folder))
    weight, bias = torch.linspace(-0.3, 0.2, 160).reshape(5, 32), torch.linspace(0, 1, 5)
    save_file({"linear.weight": weight, "linear.bias": bias}, folder / "2_Dense" / "model.safetensors")
    assert_pools_like(folder, lambda states: np.tanh(weight.numpy() @ states[0] + bias.numpy()))


def test_other_modules_and_default_prompts_are_refused(sentence_encoder):
    folder = sentence_encoder(LSTM={})
    with pytest.raises(ModelError, match="LSTM module"):
        Encoder(str(folder))
    (folder / "modules.json").unlink()
    prompts = {"prompts": {"query": "query: "}, "default_prompt_name": None}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    assert_pools_like(folder, POOLERS["mean"])
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts | {"default_prompt_name": "query"}))
    with pytest.raises(ModelError, match="prompt 'query: '"):
        Encoder(str(folder))


def test_other_weights_under_a_pinned_name_are_refused(tiny_encoder, tmp_path, monkeypatch):
    shutil.copytree(tiny_encoder, tmp_path / DEFAULT_ENCODER)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelError, match="not the weights of revision"):
        Encoder(DEFAULT_ENCODER)


@pytest.mark.parametrize(("room", "encoded_texts"), [(0, 5), (2, 4), (3, 3)])
def test_the_texts_last_used_are_kept_within_the_bound(tiny_encoder, room, encoded_texts):
    encoder, rows = Encoder(tiny_encoder), []

    def network(**arrays):
        rows.extend(arrays["ids"])
        return torch_network(encoder)(**arrays)

    size = TextEncoder(encoder.tokenizer, torch_network(encoder), "").encode(["a"])[0].size
    cached = TextEncoder(encoder.tokenizer, network, "", cache_bytes=room * size)
    for text in "abacb":
        cached.encode([text, text])
    assert len(rows) == encoded_texts
