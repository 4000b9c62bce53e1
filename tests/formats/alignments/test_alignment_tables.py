import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ontolink
from ontolink import Alignment, Correspondence
from ontolink.base.errors import InputError
from ontolink.data.graph import Entity, Name
from ontolink.formats.alignments.alignment_tables import read_alignment_table, write_csv, write_sssom
from support import NASTY_LABELS, REFERENCE, SHOP, graph_from, graphs, local_pairs, succeed, validated_sssom


def test_two_lists_may_use_the_same_ids(server, tmp_path):
    result = ontolink.match(
        graph_from("id,label\n1,gout\n2,asthma\n"), graph_from("id,label\n1,asthma\n2,gout\n"), server=server
    )
    ontolink.write_alignment(result, tmp_path / "out.sssom.tsv")
    assert len(validated_sssom(tmp_path / "out.sssom.tsv")) == 2
    assert ontolink.read_alignment(tmp_path / "out.sssom.tsv").pairs() == {("1", "2"), ("2", "1")}


IDS = st.builds(
    str.__add__,
    st.sampled_from(["http://a.example/x#", "http://b.example/x#", "OURS:", "-"]),
    st.text('é1_/"; ,x', min_size=1).map(lambda text: text + "z"),
)
LABELS = (
    st.text(st.characters(exclude_categories=["Cs"]), max_size=8).map(str.strip).filter(lambda text: text[:1] != "'")
)


@given(
    st.lists(
        st.builds(
            Correspondence,
            IDS,
            IDS,
            st.sampled_from([0.0, 0.25, 1.0]),
            st.sampled_from(["=", "%", "<", ">", "Close", "Related", "?"]),
        )
    ),
    LABELS,
    st.sampled_from([write_csv, write_sssom]),
)
def test_tables_round_trip(cells, label, write):
    alignment = Alignment(cells).described_by({c.source: Entity(c.source, names=(Name(label),)) for c in cells}, {})
    write(alignment, stream := io.BytesIO())
    again = read_alignment_table(io.BytesIO(stream.getvalue()), "file")
    assert list(again) == list(alignment.sorted())
    assert all(again.labels(cell)[0] == label for cell in again)


def test_a_local_name_that_begins_with_two_slashes_survives_sssom():
    alignment = Alignment([Correspondence("http://a.example/x#//one", "http://b.example/x#///two")])
    write_sssom(alignment, stream := io.BytesIO())
    assert read_alignment_table(io.BytesIO(stream.getvalue()), "file").pairs() == alignment.pairs()


def test_labels_stay_text_in_every_format(server, tmp_path):
    body = " ".join(f":n{n} rdfs:label {json.dumps(label)} ." for n, label in enumerate(NASTY_LABELS))
    result = ontolink.match(*graphs(body, body), server=server)
    assert len(result) == len(NASTY_LABELS)
    for suffix in ("rdf", "tsv", "csv", "json"):
        ontolink.write_alignment(result, tmp_path / f"out.{suffix}")
        assert ontolink.read_alignment(tmp_path / f"out.{suffix}").pairs() == result.pairs()
    as_cells = [f"'{label}" if label[0] in "=@" else label for label in NASTY_LABELS]
    assert sorted(validated_sssom(tmp_path / "out.tsv")["subject_label"]) == sorted(as_cells)
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8-sig") as file:
        assert [row["source_label"] for row in csv.DictReader(file)] == as_cells
    assert [
        pair["target_label"] for pair in json.loads((tmp_path / "out.json").read_bytes())["correspondences"]
    ] == NASTY_LABELS


def test_links_take_their_predicate_from_the_kind(server):
    body = ":Bike a owl:Class . :wheel a rdf:Property . :mine a :Bike . :travel a skos:Concept ."
    links = ontolink.to_rdflib(ontolink.match(*graphs(body, body), server=server))
    assert {(subject.rpartition("/")[2], predicate.fragment) for subject, predicate, _ in links} == {
        ("Bike", "equivalentClass"),
        ("wheel", "equivalentProperty"),
        ("mine", "sameAs"),
        ("travel", "exactMatch"),
    }


def test_convert_and_evaluate(tmp_path):
    succeed("convert", REFERENCE, "--source", SHOP, "-o", tmp_path / "reference.sssom.tsv")
    assert "children's bicycle" in set(validated_sssom(tmp_path / "reference.sssom.tsv")["subject_label"])
    assert ontolink.evaluate(tmp_path / "reference.sssom.tsv", REFERENCE).overall.f1 == 1


def test_a_spreadsheets_alignment():
    text = "Mappings\nSource;Target;Confidence;Relation\na;b;0,9;skos:broadMatch\nc;;;\nd;e;;\n"
    assert list(read_alignment_table(io.BytesIO(text.encode()), "file")) == [
        Correspondence("a", "b", 0.9, "<"),
        Correspondence("d", "e"),
    ]
    with pytest.raises(InputError, match="can only be Not"):
        read_alignment_table(io.BytesIO(b"source,target,predicate_modifier\na,b,No\n"), "file")


def test_curated_sssom_keeps_its_other_relations_apart(data):
    alignment = ontolink.read_alignment(data / "awkward/mgi-mp-hp.sssom.tsv.gz")
    assert ("MP_0003622", "HP_0000016") in local_pairs(alignment)
    assert all(alignment.pairs(relation) for relation in ("=", "<", ">", "Close", "Related"))
    assert len(alignment.pairs()) <= 422
