"""The shipped name model, and the training of others."""

import itertools

import numpy as np
import pytest
import requests
import torch
from hypothesis import given
from hypothesis import strategies as st

import ontolink
from ontolink.base.errors import InputError
from ontolink.data.graph import Entity, Graph, Kind, Name, Scope
from ontolink.service.name_model import NameModel
from ontolink_server.model_folder import SHIPPED
from ontolink_server.models.service import ModelService
from ontolink_server.networks.name_network import NameNetwork
from ontolink_server.runtime.name_pieces import MAX_PIECES, NOTHING, PieceCutter
from support import succeed


@pytest.fixture(scope="module")
def model(server):
    return NameModel(server)


@pytest.mark.parametrize(
    ("left", "right", "relation"),
    [
        ("renal failure", "kidney failure", "same"),
        ("attorney", "lawyer", "same"),
        ("acute liver failure", "liver failure", "broader"),
        ("bicycle", "mountain bicycle", "narrower"),
        ("upper lip", "lower lip", "different"),
        ("employer", "employer of", "different"),
    ],
)
def test_it_tells_how_two_names_are_related(model, left, right, relation):
    found = model.relations([left], [right])._asdict()
    assert max(found, key=lambda name: found[name][0]) == relation


def test_synonyms_are_nearer_than_look_alikes(model):
    name, synonym, look_alike = model.vectors(["gastric ulcer", "stomach ulcer", "gastric cancer"])
    assert name @ synonym > name @ look_alike + 0.1


NAMES = st.lists(
    st.text("abc é-1ж", max_size=12) | st.sampled_from(["heart valve", "of the " * 40]), min_size=1, max_size=6
)


@given(NAMES, NAMES)
def test_answers_depend_neither_on_the_direction_nor_on_the_batch(model, lefts, rights):
    lefts, rights = zip(*itertools.product(lefts, rights), strict=True)
    forward, backward = model.relations(lefts, rights), model.relations(rights, lefts)
    assert np.sum(forward, axis=0) == pytest.approx(1, abs=1e-5)
    assert forward.same == pytest.approx(backward.same, abs=1e-3)
    assert forward.broader == pytest.approx(backward.narrower, abs=1e-3)
    assert np.ravel(model.relations(lefts[:1], rights[:1])) == pytest.approx(np.array(forward)[:, 0], abs=1e-3)
    assert model.vectors(lefts[:1])[0].tolist() == model.vectors(lefts)[0].tolist()


def test_names_in_an_unknown_script_are_like_nothing(model):
    assert not model.vectors(["ภาษาไทย", "", "?!"]).any()
    assert model.vectors([]).shape == (0, 256)


def test_positions_outside_the_names_are_refused(server):
    reply = requests.post(f"{server.url}/v1/names/relations", json={"names": ["a"], "lefts": [0], "rights": [1]})
    assert (reply.status_code, "positions" in reply.text) == (400, True)


@given(st.lists(st.text("ab ", max_size=50).map(lambda text: " ".join(text.split())), min_size=1, max_size=5))
def test_pieces_spell_their_name(names):
    cutter = PieceCutter(["[nothing]", "a", "b", "##a", "##b", "ab", "##ba"])
    for name, row in zip(names, cutter.cut(names).padded(np.arange(len(names))), strict=True):
        pieces = [cutter.pieces[number] for number in row if number != NOTHING]
        spelt = " ".join(pieces).replace(" ##", "")
        assert spelt == name or (len(pieces) == MAX_PIECES and name.startswith(spelt))


def test_the_export_gives_the_networks_answers(model):
    network = NameNetwork.load(SHIPPED / "names")
    names = ["left kidney", "renal organ on the left side"]
    left, right = (torch.tensor(PieceCutter(network.pieces).cut([name]).padded(np.array([0]))) for name in names)
    logits = network.head(left, network.head_vectors(left), right, network.head_vectors(right))["logits"]
    assert np.ravel(model.relations(names[:1], names[1:])) == pytest.approx(logits.softmax(-1)[0].tolist(), abs=1e-3)
    assert model.vectors(names[:1])[0] == pytest.approx(network.embed(left)[0].tolist(), abs=1e-3)


JARGON = {"zib": "quorn", "plam": "vudge", "kex": "snarp"}
THINGS = ["valve", "pump", "pipe", "tank", "lever", "gauge", "hose", "seal"]


def jargon():
    return Graph(
        Entity(f"t:{word}-{thing}", Kind.CONCEPT, (Name(f"{word} {thing}"), Name(f"{other} {thing}", Scope.EXACT)))
        for (word, other), thing in itertools.product(JARGON.items(), THINGS)
    )


def test_adapting_teaches_a_vocabularys_own_words_and_keeps_the_rest(server, model, tmp_path):
    rows = (f"{entity.iri},{entity.label},{entity.names[1].text}\n" for entity in jargon())
    (tmp_path / "terms.csv").write_text("id,label,synonyms\n" + "".join(rows))
    steps = ["--set", "vector_steps=30", "--set", "head_steps=30", "--set", "rate=0.003"]
    succeed("train", "names", tmp_path / "terms.csv", "-o", tmp_path / "names", *steps, "--server", server.url)
    adapted = NameModel(server, str(tmp_path / "names"))
    pairs = ["zib filter", "zib filter", "renal failure"], ["quorn filter", "vudge filter", "kidney failure"]
    learnt, other, kept = adapted.relations(*pairs).same
    assert learnt > 0.5 > max(other, model.relations(*pairs).same[0])
    assert kept > 0.5


def test_training_from_scratch(tiny_encoder, tmp_path):
    settings = ontolink.NameSettings(tiny_encoder, 200, 16, 16, vector_steps=40, head_steps=60, rate=0.01)
    (tmp_path / "pairs.tsv").write_text("antonym\tzib\tkex\npertainym\ttubular\tpipe\n")
    texts = [[{"text": "The old pump leaks."}]]
    service = ModelService("cpu")
    folder = ontolink.train_names(
        [jargon()],
        tmp_path / "names",
        word_pairs=tmp_path / "pairs.tsv",
        texts=texts,
        settings=settings,
        start=None,
        server=service,
    )
    network = NameNetwork.load(folder)
    name, *others = (
        torch.tensor(PieceCutter(network.pieces).cut([text]).padded(np.array([0])))
        for text in ("plam tank", "vudge tank", "snarp tank")
    )
    cosines = [(network.embed(name) @ network.embed(other).T).item() for other in others]
    same = [
        network.head(name, network.head_vectors(name), other, network.head_vectors(other))["logits"].softmax(-1)[0, 0]
        for other in others
    ]
    assert cosines[0] > cosines[1]
    assert same[0] > 0.5 > same[1]


def test_too_few_synonyms_are_explained(tmp_path):
    with pytest.raises(InputError, match="1 exact synonyms"):
        ontolink.train_names([Graph(jargon().entities[:1])], tmp_path / "names", server=ModelService("cpu"))
