import csv
import gzip
import json

import pytest

import ontolink
from ontolink import Document, Mention, TextLinker
from ontolink.base.errors import InputError
from ontolink.data.documents import Candidate
from support import DIARY, NOTES, PLACES, SHOP, assert_one_line_error, graph_from, run, succeed


@pytest.fixture(scope="module")
def linker(server):
    return TextLinker(PLACES, server)


def links(documents):
    return [(document.surface(mention), mention.entity) for document in documents for mention in document.mentions]


def marked(text, *surfaces, **fields):
    return Document(text, mentions=[Mention(text.rindex(s), text.rindex(s) + len(s), **fields) for s in surfaces])


def test_context_abbreviations_and_none(linker):
    assert links(linker.link(DIARY)) == [
        *[("Paris", "paris-france"), ("Seine", "seine"), ("EU", "eu")],
        *[("Dallas", "dallas"), ("Texas", "texas"), ("Paris", "paris-texas"), ("Quito", None)],
    ]


def test_scores_do_not_depend_on_the_batch(linker):
    def scores(documents):
        ranked = (entry for d in linker.link(documents, runners_up=3) for m in d.mentions for entry in m.ranking)
        return [score for entry in ranked for score in (entry.confidence, *entry.scores.values())]

    first, second = ontolink.read_documents(DIARY)
    assert scores([first, second]) == pytest.approx(scores([first]) + scores([second]), abs=2e-4)
    assert scores([second, first]) == pytest.approx(scores([second]) + scores([first]), abs=2e-4)


def test_runners_up_carry_each_parts_score(linker):
    (mention,) = next(linker.link([marked("We rode to Paris.", "Paris")], runners_up=1)).mentions
    assert {entry.id for entry in mention.ranking} == {"paris-france", "paris-texas"}
    assert {"prior", "evidence", "sentence", "entity", "local", "global"} <= set(mention.ranking[0].scores)
    assert 0 < sum(entry.confidence for entry in mention.ranking) <= 1


def test_a_decided_mention_keeps_its_entity(linker):
    (document,) = linker.link([marked("On the Seine in Paris", "Paris", decided=True, entity="paris-texas")])
    assert (document.mentions[0].entity, document.mentions[0].confidence) == ("paris-texas", 1)


def test_known_documents_teach_aliases(server, linker):
    text = "We flew to Big D for the fair."
    assert links(linker.link([marked(text, "Big D")])) == [("Big D", None)]
    taught = TextLinker(PLACES, server, known=[marked("Big D is hot.", "Big D", gold=["dallas"])] * 3)
    assert links(taught.link([Document(text)])) == [("Big D", "dallas")]


def test_fuzzy_names_and_short_forms_in_an_ontology(server):
    text = "A mountain bicycles sale. The bicycle mechanic came; the mechanic left."
    document = marked(text, "mountain bicycles", "bicycle mechanic", "mechanic")
    found = [entity.rpartition("#")[2] for _, entity in links(ontolink.link([document], SHOP, server=server))]
    assert found == ["MountainBicycle", "Mechanic", "Mechanic"]


def test_plain_text_to_tsv(server, tmp_path):
    succeed("link", NOTES, "--kb", PLACES, "-o", tmp_path / "links.TSV", "--server", server.url)
    with (tmp_path / "links.TSV").open(newline="") as file:
        rows = [(row["mention"], row["label"]) for row in csv.DictReader(file, delimiter="\t")]
    assert rows == [("Dallas", "Dallas"), ("Texas", "Texas"), ("Paris", "Paris, Texas")]


def test_the_command_keeps_unknown_fields_and_evaluates(tmp_path):
    lines = [json.loads(line) | {"year": 2020} for line in DIARY.read_text().splitlines()]
    lines[0]["mentions"][0]["label"] = "LOC"
    source = tmp_path / "in.jsonl.gz"
    source.write_bytes(gzip.compress(("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines))).encode()))
    succeed("link", source, "--kb", PLACES, "-o", tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert first["year"] == 2020
    assert first["mentions"][0].items() >= {"label": "LOC", "entity": "paris-france"}.items()
    assert "accuracy 1.000 on 7 mentions" in succeed("evaluate", tmp_path / "out.jsonl", DIARY).stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "Paris", "mentions": [{"start": 2, "end": 9}]}', "offsets 2 to 9"),
        ('{"text": "Paris", "mentions": [{"start": 0, "end": 5, "candidates": [{"id": "rome"}]}]}', "'rome' is not in"),
        ('{"text": "Paris", ', "truncated"),
        ('{"id": "x"}', "text"),
    ],
)
def test_bad_documents_name_the_file_and_line(server, tmp_path, line, cause):
    (tmp_path / "bad.jsonl").write_text('{"text": "Fine."}\n' + line)
    result = run("link", tmp_path / "bad.jsonl", "--kb", PLACES, "-o", tmp_path / "out.jsonl", "--server", server.url)
    assert_one_line_error(result, "bad.jsonl, line 2", cause)
    assert not (tmp_path / "out.jsonl").exists()


def test_a_bad_knowledge_base_names_the_line(tmp_path):
    (tmp_path / "kb.jsonl").write_text('{"id": "a", "label": "A"}\n{"id": "b"}\n')
    with pytest.raises(InputError, match=r"kb.jsonl, line 2.*label"):
        ontolink.read_graph(tmp_path / "kb.jsonl")


def test_a_decided_entity_stays_outside_the_selection(server):
    document = marked("From Paris to the Seine", "Seine", decided=True, entity="seine")
    linked = ontolink.link([document], PLACES, only=ontolink.Selection(prefixes=("paris",)), server=server)
    assert links(linked) == [("Seine", "seine")]


def test_huge_priors_count_as_their_ratio(linker):
    def confidence(scale):
        candidates = [Candidate("paris-france", scale), Candidate("paris-texas", 1.5 * scale)]
        return next(linker.link([marked("In Paris", "Paris", candidates=candidates)])).mentions[0].confidence

    assert confidence(1e308) == pytest.approx(confidence(1))
    with pytest.raises(InputError, match="not a finite number"):
        confidence(float("inf"))


@pytest.mark.parametrize("popularity", [1, 50_000])
def test_one_of_many_namesakes_is_found_by_its_context(server, popularity):
    port = {"id": "z", "label": "Milton", "description": "A fishing port with a lighthouse.", "popularity": popularity}
    farms = [{"id": f"f{n}", "label": "Milton", "description": "A farm.", "popularity": 1} for n in range(80)]
    linker = TextLinker(graph_from("\n".join(map(json.dumps, [*farms, port]))), server)
    text, listed = "The lighthouse guides fishing boats into the port of Milton.", [*farms, port]
    documents = [marked(text, "Milton"), marked(text, "Milton", candidates=[Candidate(one["id"]) for one in listed])]
    assert links(linker.link(documents)) == [("Milton", "z")] * 2


def test_a_text_may_be_given_as_it_is_and_an_empty_list_of_mentions_stays_empty(server):
    assert links(ontolink.link("A day by the Seine.", PLACES, server=server)) == [("Seine", "seine")]
    assert links(ontolink.link([{"text": "By the Seine", "mentions": []}], PLACES, server=server)) == []
    with pytest.raises(InputError, match="No such file"):
        list(ontolink.link("my notes.txt", PLACES, server=server))


def test_training_through_the_command(server, tmp_path, tiny_encoder):
    common = ["--kb", PLACES, "-o", tmp_path / "model", "--server", server.url]
    assert_one_line_error(run("train", "linker", DIARY, *common), "only 6 mentions")
    (tmp_path / "train.jsonl").write_text(DIARY.read_text() * 10)
    log = succeed("train", "linker", tmp_path / "train.jsonl", *common, "--set", "steps=2", "--set", "epochs=1").stderr
    assert "dev loss" in log
    assert json.loads((tmp_path / "model" / "ontolink.json").read_text())["job"] == "linking"
