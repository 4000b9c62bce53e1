"""Training as the shipped matchers are trained: tasks, their variants, and excerpts of a vocabulary."""

import itertools
import json
import random

import pytest
from msgspec.structs import replace

import ontolink
from ontolink import Alignment, Correspondence
from ontolink.data.graph import Entity, Graph, Kind, Name, Scope
from ontolink.data.held_out import is_held_out
from ontolink.matching.training.excerpts import paraphrases
from ontolink.matching.training.sampled_tasks import sample_tasks
from ontolink.matching.training.short_lists import short_lists
from ontolink.matching.training.variants import tasks_from_scratch
from ontolink.service.settings import MATCHER
from support import REFERENCE, SHOP, STORE

ORGANS = {"kidney": "renal", "liver": "hepatic", "lung": "pulmonary", "heart": "cardiac", "stomach": "gastric"}
FINDINGS = ["cyst", "failure", "pain", "biopsy", "artery", "abscess", "rupture", "atrophy", "infection", "injury"]


@pytest.fixture(scope="module")
def vocabulary():
    organs = [Entity(organ, Kind.CLASS, (Name(organ),)) for organ in ORGANS]
    findings = [
        Entity(
            f"{when}-{organ}-{finding}",
            Kind.CLASS,
            (Name(f"{when} {organ} {finding}"), Name(f"{when} {ORGANS[organ]} {finding}", Scope.EXACT)),
            parents=(organ,),
        )
        for when, organ, finding in itertools.product(("early", "late", "mild", "severe", "old"), ORGANS, FINDINGS)
    ]
    return Graph([*organs, *findings], name="findings")


def test_made_up_tasks_have_true_references(vocabulary):
    chance = random.Random(0)
    tasks = [*paraphrases(vocabulary, chance), *short_lists(vocabulary, chance)]
    assert {task.track for task in tasks} == {"paraphrases of findings", "short lists of findings"}
    for task in tasks:
        for source, target in task.reference.pairs():
            assert (source in task.source, target in task.target) == (True, True)
            assert source[2:].removesuffix(" again") == target[2:]


def test_of_a_learnt_vocabulary_only_held_out_entities_are_renamed(vocabulary):
    held_out = next(
        f"family{n}" for n in range(99) if is_held_out(Entity("", names=(Name("a b"),), parents=(f"family{n}",)))
    )
    entities = [
        Entity(e.iri, e.kind, e.names, parents=(held_out,) if "liver" in e.iri else e.parents) for e in vocabulary
    ]
    tasks = list(paraphrases(graph := Graph(entities), random.Random(0), is_vocabulary=True))
    renamed = {
        entity.iri[2:] for task in tasks for entity in task.target if entity.label != graph[entity.iri[2:]].label
    }
    assert renamed
    assert all(is_held_out(graph[iri]) for iri in renamed)


def test_records_are_also_cut_to_other_overlaps():
    def table(side):
        return Graph(
            Entity(f"{side}{n}", names=(Name(f"steel garden chair number {n}"),), values=(("price", str(n)),))
            for n in range(50)
        )

    reference = Alignment(Correspondence(f"a{n}", f"b{n}") for n in range(50))
    tasks = tasks_from_scratch(sample_tasks(ontolink.Task(table("a"), table("b"), reference), 1, 0), [], True, 0)
    sizes = {task.name: len(task.reference) for task in tasks}
    assert sizes["task, overlap 0.2"] < 20 < sizes["task, overlap 0.8"] < sizes["task, overlap 1.0, with codes"] == 50


def test_a_matcher_from_scratch_learns(server, vocabulary, tmp_path):
    twin = Graph(Entity(f"x:{entity.iri}", entity.kind, entity.names[-1:]) for entity in vocabulary)
    pairs = Alignment(Correspondence(iri, f"x:{iri}") for iri in vocabulary.row_of)
    settings = replace(MATCHER, steps=60, epochs=1)
    folder = ontolink.train_matcher(
        ontolink.Task(vocabulary, twin, pairs),
        tmp_path / "model",
        fraction=1,
        settings=settings,
        start=None,
        excluded=["old"],
        server=server,
    ).folder
    config = json.loads((folder / "ontolink.json").read_text())
    assert config["settings"]["encoder"] == ""
    assert "head.same" in config["features"]
    assert any(entry["name"].startswith("short lists") for entry in config["provenance"]["data"])
    scores = ontolink.evaluate(ontolink.match(SHOP, STORE, model=folder, server=server), REFERENCE).overall
    assert scores.f1 > 0.85
