import itertools
import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from safetensors.torch import load_file

import ontolink
from ontolink.base.errors import InputError, ModelError
from ontolink.linking.training_examples import make_examples
from ontolink.service.name_model import NameModel
from ontolink.service.protocol import ScoreRequest, TrainLinkerRequest
from ontolink.service.settings import PAPER_LINKER
from ontolink_server.model_folder import SHIPPED, LinkerConfig, read_config
from ontolink_server.models.export_cache import exported
from ontolink_server.models.service import ModelService
from ontolink_server.networks.collective import Collective
from ontolink_server.networks.propagation import max_marginals
from ontolink_server.runtime.sessions import onnx_network
from ontolink_server.runtime.shapes import LINK_CODES, TEXT_SCORES
from ontolink_server.training.linker_trainer import LinkerTrainer
from ontolink_server.training.losses import margin_losses
from ontolink_server.training.simcse import simcse_loss
from support import DIARY, PLACES

QUICK = {"steps": 4, "epochs": 3, "patience": 3, "simcse_texts": 64, "width": 16, "min_doubt": 0.0}


@given(st.integers(0, 2**31), st.integers(2, 6), st.integers(2, 3))
def test_belief_propagation_equals_brute_force_on_trees(seed, nodes, states):
    random = np.random.default_rng(seed)
    edges = [random.permutation([child, random.integers(child)]) for child in range(1, nodes)]
    unary, pairwise = random.normal(size=(nodes, states)), 2 * random.normal(size=(nodes - 1, states, states))
    best = np.full((nodes, states), -np.inf)
    for choice in itertools.product(range(states), repeat=nodes):
        total = unary[range(nodes), choice].sum() + sum(
            pairwise[e, choice[i], choice[j]] for e, (i, j) in enumerate(edges)
        )
        best[range(nodes), choice] = np.maximum(best[range(nodes), choice], total)
    arguments = torch.tensor(unary), *torch.tensor(np.array(edges)).T, torch.tensor(pairwise)
    assert max_marginals(*arguments, damping=0).numpy() == pytest.approx(best - best[:, :1])
    assert max_marginals(*arguments, rounds=80).numpy() == pytest.approx(best - best[:, :1], abs=1e-6)


def test_losses_follow_the_paper():
    scores, labels = torch.tensor([[2.0, 3.0, 9.0], [1.0, -1.0, -1.0]]), torch.tensor([[1, 0, -1], [0, 0, -1]])
    assert margin_losses(scores, labels).tolist() == pytest.approx([1.01, 1.01])
    views = torch.eye(2)
    assert simcse_loss(views, views.flip(0)).item() == pytest.approx(20, abs=1e-3)


@pytest.fixture(scope="module")
def examples():
    documents = list(ontolink.read_documents(DIARY)) * 10
    sets = make_examples(ontolink.Corpus(PLACES, documents), NameModel(ModelService("cpu")))
    return sets.training, sets.dev


@pytest.fixture(scope="module")
def request_for(examples, tiny_encoder):
    def build(folder, base=None, **changes):
        settings = replace(base or ontolink.LinkerSettings(), **{**QUICK, "encoder": tiny_encoder, **changes})
        return TrainLinkerRequest("linking", *examples, str(folder), settings)

    return build


@pytest.fixture(scope="module")
def trained(request_for, tmp_path_factory):
    folder = tmp_path_factory.mktemp("linker")
    trainer = LinkerTrainer(request_for(folder))
    list(trainer.train())
    return folder, trainer


def test_a_saved_model_reloads_to_the_same_scores_in_torch_and_onnx(trained, examples):
    folder, trainer = trained
    problem = examples[0][0].problem
    expected = trainer.linker.score(problem, explain=True)
    assert expected.encoded_mentions > 0 < expected.propagated_mentions
    for service in (ModelService("cpu", runtime="torch"), ModelService("cpu")):
        verdicts = service.score(ScoreRequest(problem, "linking", str(folder), explain=True))
        assert verdicts.confidences == pytest.approx(expected.confidences, abs=1e-3)
        assert verdicts.parts["sentence"] == pytest.approx(expected.parts["sentence"], abs=1e-3)


def test_onnx_propagation_agrees_with_torch_on_50000_edges(trained):
    folder, trainer = trained
    network = trainer.network.collective
    torch.manual_seed(0)
    inputs = {name: tensor.abs() for name, tensor in network.example(mentions=5000, edges=50_000).items()}
    inputs["tails"], inputs["heads"] = torch.randint(5000, (2, 50_000))
    inputs["link_codes"] = torch.randint_like(inputs["link_codes"], LINK_CODES)
    inputs["edge_weights"] /= 10
    with torch.no_grad():
        expected = network(**inputs)["final_scores"].numpy()
    in_onnx = onnx_network(exported("linker", str(folder)) / "collective.onnx")
    arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
    first, second = (in_onnx(**arrays)["final_scores"] for _ in range(2))
    assert (first == second).all()
    assert first == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("phase", ["evidence", "collective"])
def test_a_resumed_run_ends_with_the_same_weights(trained, request_for, tmp_path, phase):
    for event in LinkerTrainer(request_for(tmp_path)).train():
        if event.phase == phase and event.step == (10 if phase == "evidence" else 6):
            break
    with pytest.raises(ModelError, match="has not finished"):
        ModelService("cpu").score(ScoreRequest(None, "linking", str(tmp_path)))
    with pytest.raises(ModelError, match="other data or settings"):
        LinkerTrainer(request_for(tmp_path, seed=1))
    messages = [event.message for event in LinkerTrainer(request_for(tmp_path)).train()]
    assert "resumed after epoch 1" in messages
    assert (tmp_path / "weights.safetensors").read_bytes() == (trained[0] / "weights.safetensors").read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {"ontolink.json", "weights.safetensors"}


def test_training_stops_early_when_the_dev_loss_stalls(request_for, tmp_path):
    events = LinkerTrainer(request_for(tmp_path, head_rate=0.0, epochs=9, patience=2)).train()
    assert sum(event.phase == "evidence" and event.message.startswith("epoch") for event in events) == 2


def test_a_linker_without_an_encoder_trains_and_propagates(request_for, examples, tmp_path):
    trainer = LinkerTrainer(request_for(tmp_path, encoder=""))
    list(trainer.train())
    verdicts = ModelService("cpu").score(ScoreRequest(examples[0][0].problem, "linking", str(tmp_path), explain=True))
    assert verdicts.encoded_mentions == 0 < verdicts.propagated_mentions
    assert verdicts.parts["global"] != verdicts.parts["local"]
    assert verdicts.confidences == pytest.approx(trainer.linker.score(examples[0][0].problem).confidences, abs=1e-3)


def test_the_papers_configuration_trains_through_the_encoder(request_for, tmp_path):
    request = replace(request_for(tmp_path, PAPER_LINKER, simcse_texts=0), dev=[])
    trainer = LinkerTrainer(request)
    weight = trainer.network.encoder.transformer.encoder.layer[0].output.dense.weight
    before = weight.detach().clone()
    list(trainer.train())
    assert not torch.equal(weight, before)
    linked = ontolink.link(DIARY, PLACES, model=tmp_path, server=ModelService("cpu", runtime="torch"))
    assert [len(document.mentions) for document in linked] == [3, 4]


def test_the_papers_scores_come_from_two_text_scores_and_the_prior(request_for, tmp_path):
    network = LinkerTrainer(request_for(tmp_path, PAPER_LINKER)).network.collective
    torch.manual_seed(0)
    inputs = network.example()
    inputs["slot_pairs"] = torch.randint(1, len(inputs["pair_scores"]) + 1, inputs["slot_pairs"].shape)

    def matters(name, column=...):
        changed = inputs[name].clone()
        changed[:, column] += torch.rand_like(changed[:, column])
        return not torch.equal(*(network(**(inputs | {name: one}))["final_scores"] for one in (inputs[name], changed)))

    assert [name for column, name in enumerate(TEXT_SCORES) if matters("pair_scores", column)] == ["sentence", "entity"]
    assert [name for name in ("first_pass", "evidence", "log_priors") if matters(name)] == ["log_priors"]


def test_the_shipped_latent_relations_weigh_neighbours_differently():
    network = Collective(config := read_config(SHIPPED / "linking", LinkerConfig)).eval()
    stored = load_file(SHIPPED / "linking" / "weights.safetensors")
    network.load_state_dict({name: stored[f"collective.{name}"] for name in network.state_dict()})
    torch.manual_seed(0)
    mentions = torch.nn.functional.normalize(torch.randn(50, config.width), dim=-1)
    weights = network.relation_weights(mentions, *torch.randint(50, (2, 200)))
    assert (weights.amax(1) - weights.amin(1)).mean() > 0.1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"x"), "weights.safetensors.*damaged"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "weights.safetensors.*No such file"),
        (lambda folder: (folder / "ontolink.json").write_text("{"), "ontolink.json.*damaged"),
        (
            lambda folder: (folder / "ontolink.json").write_text(json.dumps({"format_version": 99, "model": "x"})),
            "newer",
        ),
    ],
)
def test_a_damaged_folder_is_named(trained, tmp_path, examples, damage, cause):
    folder = shutil.copytree(trained[0], tmp_path / "copy")
    damage(folder)
    with pytest.raises(ModelError, match=cause):
        ModelService("cpu").score(ScoreRequest(examples[0][0].problem, "linking", str(folder)))


def test_a_model_refuses_another_job_and_other_features(examples):
    service, problem = ModelService("cpu"), examples[0][0].problem
    with pytest.raises(ModelError, match="trained for matching"):
        service.score(ScoreRequest(problem, "linking", str(SHIPPED / "matching")))
    with pytest.raises(ModelError, match="needs features"):
        service.score(ScoreRequest(problem, "matching"))
    with pytest.raises(InputError, match="invalid problem"):
        service.score(ScoreRequest(replace(problem, texts=[]), "linking"))
