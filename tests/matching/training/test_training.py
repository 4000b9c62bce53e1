import json

import pytest

import ontolink
from ontolink import Alignment, Correspondence, stages
from ontolink.base.errors import ModelError
from ontolink.service.protocol import PairsRequest, TrainClassifierRequest
from ontolink_server.models.service import ModelService
from support import REFERENCE, SHOP, STORE, assert_one_line_error, run, succeed


def test_the_sample_is_seeded_and_negatives_come_from_its_entities(shop, store):
    reference = ontolink.read_alignment(REFERENCE)
    sample, again, other = (stages.ReferenceSampler(0.2, seed)(shop, store, reference).pairs() for seed in (0, 0, 1))
    assert (len(sample), sample) == (3, again)
    assert sample != other

    candidates = Alignment(Correspondence(left.iri, right.iri) for left in shop for right in store)
    sampled = Alignment(Correspondence(*pair) for pair in sample)
    labelled = stages.NegativeSampler(sampled, reference)(shop, store, candidates)
    assert labelled.pairs("=") == sample
    assert labelled.pairs("%") == {pair for pair in candidates.pairs() - sample if set(pair) & set().union(*sample)}


@pytest.mark.parametrize("model", ["matcher", "classifier"])
def test_too_few_examples_are_explained_before_training(server, tmp_path, model):
    result = run("train", model, SHOP, STORE, REFERENCE, "-o", tmp_path / "model", "--server", server.url)
    assert_one_line_error(result, "15 pairs, 3 were sampled", "larger fraction")
    assert not (tmp_path / "model").exists()


def test_train_matcher_reports_on_the_rest_and_matches(server, tmp_path):
    options = ["--fraction", "0.8", "--set", "steps=5", "--alignment", tmp_path / "out.rdf", "--server", server.url]
    table = succeed("train", "matcher", SHOP, STORE, REFERENCE, "-o", tmp_path / "model", *options).stdout
    unsampled = next(line for line in table.splitlines() if "unsampled" in line).split()
    assert int(unsampled[-3]) + int(unsampled[-1]) == 3
    tuned, shipped = (ontolink.match(SHOP, STORE, model=model, server=server) for model in (tmp_path / "model", None))
    assert ontolink.read_alignment(tmp_path / "out.rdf").pairs() == tuned.pairs()
    assert list(tuned.confidences) != list(shipped.confidences)


def test_train_classifier_on_a_list_of_tasks(server, tmp_path, tiny_encoder):
    (tmp_path / "tasks.tsv").write_text(f"My tasks\nSource\tTarget\tReference\n\n{SHOP}\t{STORE}\t{REFERENCE}\n")
    options = ["--fraction", "1", "--encoder", tiny_encoder, "--server", server.url]
    succeed("train", "classifier", "--tasks", tmp_path / "tasks.tsv", "-o", tmp_path / "model", *options)
    assert json.loads((tmp_path / "model" / "ontolink.json").read_text())["settings"]["encoder"] == tiny_encoder
    assert_one_line_error(
        run("match", SHOP, STORE, "--model", tmp_path / "model", "--server", server.url), "is a classifier"
    )


def test_a_classifier_learns_and_exports_to_the_same_scores(tmp_path, tiny_encoder):
    examples = [("aaa", "aaa b", True), ("zz", "y", False)] * 16
    settings = ontolink.ClassifierSettings(tiny_encoder, rate=0.02, epochs=20)
    in_torch = ModelService("cpu", runtime="torch")
    list(in_torch.train_classifier(TrainClassifierRequest(examples, str(tmp_path), settings)))
    request = PairsRequest([example[:2] for example in examples[:2]], str(tmp_path))
    scores = in_torch.classify(request).scores
    assert scores[0] > 0.8 > 0.2 > scores[1]
    assert ModelService("cpu").classify(request).scores == pytest.approx(scores, abs=1e-4)
    with pytest.raises(ModelError, match="no trained classification head"):
        in_torch.classify(PairsRequest([("a", "b")], tiny_encoder))
