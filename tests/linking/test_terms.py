import csv
import json

import pandas
import pytest
import requests

import ontolink
from ontolink.base.errors import InputError
from ontolink_server.models.service import ModelService
from support import PLACES, assert_one_line_error, graph_from, run, serving, succeed, validated_sssom

OBO = "http://purl.obolibrary.org/obo/"
TERMS = {
    1: ("disease", ""),
    2: ("kidney disease", "is_a: T:1"),
    3: ("kidney cancer", "is_a: T:2"),
    4: ("renal failure", "is_a: T:2\nxref: ICD10:N19"),
    5: ("psoriasis", "is_a: T:1"),
    6: ("bone fracture", "is_a: T:1"),
    7: ("hepatitis", "is_a: T:1"),
    8: ("hepatitis A infection", "is_a: T:7"),
    9: ("hepatitis infection", 'is_a: T:7\nsynonym: "psoriasis" EXACT []'),
    10: ("pericardial effusion", "is_a: T:1"),
    11: ("deafness; dystonia", "is_a: T:1"),
    12: ("old psoriasis", "is_obsolete: true\nreplaced_by: T:5"),
}
CLINIC = "format-version: 1.4\n" + "".join(
    f"\n[Term]\nid: T:{number}\nname: {label}\n{more}\n" for number, (label, more) in TERMS.items()
)


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    (path := tmp_path_factory.mktemp("kb") / "clinic.obo").write_text(CLINIC)
    return path


@pytest.fixture(scope="module")
def linker(server, clinic):
    return ontolink.TextLinker(clinic, server)


@pytest.mark.parametrize(
    ("term", "label", "relation"),
    [
        ("Psoriasis", "psoriasis", "exact"),
        ("Hepatitis A infection", "hepatitis A infection", "exact"),
        ("kidney failure", "renal failure", "exact"),
        ("pericadrial effusoin", "pericardial effusion", "exact"),
        ("Pericardial effusion, not elsewhere classified", "pericardial effusion", "exact"),
        ("fracture of the left ankle bone", "bone fracture", "broader"),
        *((same, "renal failure", "exact") for same in ("T:4", "t_4", f"{OBO}T_4", "ICD10:N19", "N19")),
        ("T:12", "psoriasis", "exact"),
    ],
)
def test_a_term_gets_its_entity(linker, term, label, relation):
    (link,) = linker.link_terms([term])
    assert (link.entity_label, link.relation) == (label, relation)
    assert link.confidence > 0.3


def test_what_a_term_denies_is_not_its_answer(linker):
    denied, affirmed = linker.link_terms(["kidney problem (not cancer)", "kidney problem (cancer)"])
    assert denied.entity_label in ("kidney disease", "renal failure")
    assert affirmed.entity_label == "kidney cancer"


def test_a_pandas_column_keeps_its_order_and_gaps(server, clinic):
    column = pandas.Series(["hepatitis", None, " hepatitis ", "", float("nan"), "lawn mower"], index=list("fedcba"))
    table = pandas.DataFrame(ontolink.link_terms(column, clinic, server=server))
    assert table.entity_label.fillna("").tolist() == ["hepatitis", "", "hepatitis", "", "", ""]
    assert table.confidence.isna().tolist() == [False, True, False, True, True, False]
    assert table.confidence[5] < 0.05
    with pytest.raises(InputError, match="list of strings"):
        ontolink.link_terms("hepatitis", clinic, server=server)


def test_a_terms_answer_does_not_depend_on_the_others(linker):
    terms = ["kidney failure", "broken bone", "liver inflammation", "T:5"]
    together = linker.link_terms(terms, runners_up=2)
    for term, link in zip(terms, together, strict=True):
        (alone,) = linker.link_terms([term], runners_up=2)
        assert (alone.entity, alone.confidence) == (link.entity, pytest.approx(link.confidence, abs=1e-4))


def test_below_the_threshold_the_guess_and_its_confidence_stay(linker):
    (kept,), (withheld,) = (linker.link_terms(["broken bone"], threshold=threshold) for threshold in (0, 1))
    assert (withheld.entity, withheld.best_guess, withheld.confidence) == (None, kept.entity, kept.confidence)


def test_cells_are_split_on_request_unless_they_are_a_name(linker, caplog):
    cells = ["psoriasis; hepatitis (A; B)|", "Deafness; dystonia"]
    links = linker.link_terms(cells, split=";|")
    assert [(link.row, link.term) for link in links] == [(0, "psoriasis"), (0, "hepatitis (A; B)"), (1, cells[1])]
    assert len(linker.link_terms(cells)) == 2
    assert "--split" in caplog.text


def test_entities_of_one_name_go_by_popularity_whatever_their_ids(server):
    for city in ("a", "z"):
        lines = [{"id": f"m{n}", "label": "Newton", "popularity": 2} for n in range(60)]
        lines.append({"id": city, "label": "Newton", "popularity": 900})
        kb = graph_from("\n".join(map(json.dumps, lines)))
        assert [link.entity for link in ontolink.link_terms(["Newton", "Newtn"], kb, server=server)] == [city] * 2


def test_terms_need_no_transformer(clinic, tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOLINK_CACHE", str(tmp_path))
    assert ontolink.link_terms(["broken bone"], clinic, server=ModelService("cpu"))[0].entity_label == "bone fracture"
    assert not list(tmp_path.iterdir())


def test_the_command_writes_the_table_back_and_learns_from_it(server, clinic, tmp_path):
    source, output = tmp_path / "cohort.csv", tmp_path / "mapped.csv"
    source.write_text("My cohort\nn;Trait;entity\n-1;the itch;x\n;;\n=2;psoriasis|hepatitis;y\n3;T:4;z\n", "utf-16")
    (tmp_path / "known.tsv").write_text("trait\tentity\trelation\nThe itch\tT:1\tbroader\n")
    common = [source, "--column", "trait", "--kb", clinic, "--server", server.url, "--split", "|"]
    succeed("link", *common, "--known", tmp_path / "known.tsv", "--runners-up", 1, "-o", output)
    with output.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["n"], row["input_entity"], row["entity_label"], row["relation"]) for row in rows] == [
        ("-1", "x", "disease", "broader"),
        ("", "", "", ""),
        ("'=2", "y", "psoriasis|hepatitis", "exact|exact"),
        ("3", "z", "renal failure", "exact"),
    ]
    assert rows[2]["entity_2"]
    succeed("link", *common, "--known", output, "-o", mappings := tmp_path / "mapped.sssom.tsv")
    table = validated_sssom(mappings).set_index("subject_label")
    assert (table.predicate_id["the itch"], table.object_id["the itch"]) == ("skos:broadMatch", "T:1")
    assert ontolink.link_terms(["the itch"], clinic, known=mappings, server=server)[0].relation == "broader"
    assert_one_line_error(run("link", source, "--column", "illness", *common[3:]), "illness", "'Trait'")


def test_a_server_holds_several_knowledge_bases(server, clinic, tmp_path):
    with serving("--kb", PLACES, "--kb", f"ills={clinic}") as held:

        def post(route, **fields):
            return requests.post(f"{held.url}/v1/{route}", json=fields).json()

        assert held.health().knowledge_bases == ["places", "ills"]
        assert "places, ills" in post("link/terms", terms=["Seine"])["error"]
        links = post("link/terms", kb="ills", terms=["kidney failure", None], branches=["T:3"], threshold=0)["links"]
        assert [link["entity_label"] for link in links] == ["kidney cancer", None]
        document = {"text": "In the Lone Star State", "year": 1, "mentions": [{"start": 7, "end": 22, "tag": "LOC"}]}
        (linked,) = post("link", kb="places", documents=[document])["documents"]
        assert (linked["year"], linked["mentions"][0]["tag"], linked["mentions"][0]["entity"]) == (1, "LOC", "texas")
        (source := tmp_path / "terms.csv").write_text("term\nbroken bone\n")
        assert (
            "bone fracture" in succeed("link", source, "--column", "term", "--kb", "ills", "--server", held.url).stdout
        )
    assert "--kb" in requests.post(server.url + "/v1/link", json={"documents": []}).json()["error"]
