"""What model folders record, and that stored ones keep working.

format_1/ holds one small model of each kind, trained by ontolink at commit 17328e4 on examples/, with a random encoder
of their own. recorded.json.gz holds a request for each, and the scores that that commit gave.
"""

import gzip
import json
import shutil
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from safetensors.numpy import load_file, save_file

import ontolink
from ontolink.base.errors import ModelError, OutputError
from ontolink.service.feature_tables import feature_table
from ontolink.service.problem import Examples, Problem
from ontolink.service.protocol import PairsRequest, ScoreRequest, TrainClassifierRequest, TrainLinkerRequest
from ontolink_server.model_folder import LinkerConfig, read_config
from ontolink_server.models.service import ModelService
from support import DIARY, PLACES, REFERENCE, SHOP, STORE

FORMAT_1 = Path(__file__).with_name("format_1")
RECORDED = json.loads(gzip.decompress((FORMAT_1 / "recorded.json.gz").read_bytes()))
PAIRS = [("aaa", "aaa b", True), ("zz", "y", False), ("q", "r", False)]


@pytest.fixture
def service(monkeypatch):
    monkeypatch.chdir(FORMAT_1)  # The folders name their encoder by a relative path.
    return ModelService("cpu", runtime="torch")


def recorded_problem(kind):
    return msgspec.convert(RECORDED[kind]["problem"], Problem)


def scores(service, kind, problem):
    return service.score(ScoreRequest(problem, RECORDED[kind]["job"], kind, explain=True))


def with_features(problem, names, table, version):
    changes = {"feature_names": names, "features": table.astype("<f4").tobytes(), "feature_version": version}
    return replace(problem, candidates=replace(problem.candidates, **changes))


def matching_request(folder, **changes):
    problem = recorded_problem("matcher")
    labels = [round(confidence) for confidence in RECORDED["matcher"]["confidences"]]
    settings = ontolink.LinkerSettings(encoder="encoder", width=4, steps=2, epochs=1, simcse_texts=0)
    examples = Examples("/home/someone/shop.ttl", problem, labels)
    return replace(TrainLinkerRequest("matching", [examples], [], str(folder), settings), **changes)


@pytest.mark.parametrize("kind", ["linker", "matcher"])
def test_a_linker_of_format_1_gives_the_scores_that_it_gave(service, kind):
    verdicts = scores(service, kind, recorded_problem(kind))
    assert verdicts.confidences == pytest.approx(RECORDED[kind]["confidences"], abs=1e-3)
    for part, expected in RECORDED[kind]["parts"].items():
        assert verdicts.parts[part] == pytest.approx(expected, abs=5e-3)


def test_a_classifier_of_format_1_gives_the_scores_that_it_gave(service):
    request = PairsRequest([tuple(pair) for pair in RECORDED["classifier"]["pairs"]], "classifier")
    assert service.classify(request).scores == pytest.approx(RECORDED["classifier"]["scores"], abs=1e-4)


def test_folders_of_format_1_work_with_todays_features(service):
    found = ontolink.match(SHOP, STORE, model="matcher", server=service).pairs()
    right = found & ontolink.read_alignment(REFERENCE).pairs()
    assert len(right) >= max(11, 0.75 * len(found))
    linked = ontolink.link(DIARY, PLACES, model="linker", server=service)
    answers = [
        mention.entity in mention.gold_ids for document in linked for mention in document.mentions if mention.gold
    ]
    assert sum(answers) > len(answers) / 2


@pytest.mark.parametrize("kind", ["linker", "matcher"])
def test_a_feature_that_a_later_version_dropped_takes_its_training_mean(service, kind):
    problem = recorded_problem(kind)
    names, table = problem.candidates.feature_names, feature_table(problem.candidates)
    means = read_config(Path(kind), LinkerConfig).feature_means
    assert np.corrcoef(means, table.mean(axis=0))[0, 1] > 0.6
    filled = table.copy()
    filled[:, :20] = means[:20]
    expected = scores(service, kind, with_features(problem, names, filled, 1))
    assert expected != scores(service, kind, problem)
    kept = [*names[20:], "names.new"], np.column_stack([table[:, 20:], table[:, 0]])
    assert scores(service, kind, with_features(problem, *kept, 2)) == expected
    with pytest.raises(ModelError, match="needs features that were not sent"):
        scores(service, kind, with_features(problem, *kept, 1))
    with pytest.raises(ModelError, match="needs a newer ontolink"):
        scores(service, kind, with_features(problem, names, table, 0))


def test_a_folder_records_how_it_was_made(service, tmp_path, monkeypatch):
    command = ["train", "matcher", "/home/someone/a b.ttl", "--tasks=C:\\Users\\me\\t.tsv", "--server=http://u:pw@h"]
    monkeypatch.setattr(sys, "argv", ["/usr/bin/ontolink", *command])
    request = matching_request(tmp_path)
    request.training[0].problem.candidates.feature_version = 7
    list(service.train_linker(request))
    config = json.loads((tmp_path / "ontolink.json").read_text())
    assert (config["format_version"], config["feature_version"]) == (2, 7)
    assert len(config["feature_means"]) == len(config["features"])
    provenance, labels = config["provenance"], request.training[0].labels
    assert provenance["code_version"] == ontolink.__version__
    assert provenance["command"] == "ontolink train matcher 'a b.ttl' --tasks=t.tsv --server=http://h"
    (data,) = provenance["data"]
    assert (data["name"], data["positives"], data["negatives"]) == ("shop.ttl", labels.count(1), labels.count(0))


def test_fine_tuning_a_folder_of_format_1_writes_format_2(service, tmp_path):
    list(service.train_linker(matching_request(tmp_path, start=str(FORMAT_1 / "matcher"))))
    tuned, start = (read_config(folder, LinkerConfig) for folder in (tmp_path, FORMAT_1 / "matcher"))
    assert (tuned.format_version, tuned.feature_means) == (2, start.feature_means)
    assert (tuned.provenance.started_from, tuned.provenance.command) == (start.weights_sha256, "")


def test_a_finished_model_is_replaced_only_on_request(service, tmp_path):
    folder = shutil.copytree(FORMAT_1 / "linker", tmp_path / "model")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    classifier = TrainClassifierRequest(PAIRS, str(folder), ontolink.ClassifierSettings("encoder"))
    for events in (service.train_linker(matching_request(folder)), service.train_classifier(classifier)):
        with pytest.raises(OutputError, match=r"already holds a model.*--overwrite"):
            list(events)
    with pytest.raises(OutputError, match="already holds a model"):
        ontolink.train_linker(ontolink.Corpus("never read", "never read"), folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    list(service.train_linker(matching_request(folder, overwrite=True)))
    assert read_config(folder, LinkerConfig).job == "matching"


def test_an_encoder_that_changed_since_training_is_refused(tmp_path, monkeypatch):
    encoder = shutil.copytree(FORMAT_1 / "encoder", tmp_path / "encoder")
    monkeypatch.chdir(tmp_path)
    service = ModelService("cpu", runtime="torch")
    list(service.train_linker(matching_request("matcher")))
    list(service.train_classifier(TrainClassifierRequest(PAIRS, "classifier", ontolink.ClassifierSettings("encoder"))))
    weights = load_file(encoder / "model.safetensors")
    save_file({name: 2 * weight for name, weight in weights.items()}, encoder / "model.safetensors")
    with pytest.raises(ModelError, match="has changed since"):
        scores(service, "matcher", recorded_problem("matcher"))
    with pytest.raises(ModelError, match="has changed since"):
        service.classify(PairsRequest([("a", "b")], "classifier"))
