"""A curated mapping set comes through every format whole, or a warning says what does not."""

import csv
import gzip
import io
import json
from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import ontolink
from ontolink import Alignment, Correspondence, read_alignment, write_alignment
from ontolink.base.errors import InputError
from support import validated_sssom

CURATED = """\
#curie_map:
#  tree: https://example.org/trees/
#  wood: https://example.org/woods#
#  orcid: https://orcid.org/
#  unused: https://example.org/unused/
#license: https://creativecommons.org/licenses/by/4.0/
#mapping_set_id: https://example.org/sets/trees
#mapping_set_version: '1.10'
#mapping_set_title: Trees & woods
#publication_date: 2024-03-01
#creator_id:
#  - orcid:0000-0000-0000-0001
subject_id\tpredicate_id\tpredicate_modifier\tobject_id\tmapping_justification\tconfidence\treviewer_id\tcomment
tree:1\towl:equivalentClass\t\twood:a\tsemapv:ManualMappingCuration\t0.60\torcid:0000-0000-0000-0002\tfirst
tree:1\towl:equivalentClass\t\twood:a\tsemapv:MappingReview\t\t\tsecond
tree:2\tskos:broadMatch\tNot\twood:b\tsemapv:ManualMappingCuration\t\t\t
tree:3\towl:differentFrom\t\twood:c\tsemapv:ManualMappingCuration\t\t\t
tree:4\tskos:closeMatch\tNot\twood:d\tsemapv:ManualMappingCuration\t\t\t
tree:5\tskos:broadMatch\t\tsssom:NoTermFound\tsemapv:ManualMappingCuration\t\t\t
tree:6\tskos:exactMatch\t\tsssom:NoTermFound\tsemapv:ManualMappingCuration\t\t\t
tree:7\trdfs:subClassOf\t\twood:e\tsemapv:LogicalReasoning\t1\t\t
"""


def content(text):
    """Read SSSOM without ontolink: the metadata, and the cells that are not empty."""
    lines = io.StringIO(text, newline="").readlines()
    start = next(number for number, line in enumerate(lines) if not line.startswith("#"))
    rows = csv.DictReader(lines[start:], delimiter="\t")
    cells = sorted(sorted((column, cell) for column, cell in row.items() if cell) for row in rows)
    return yaml.safe_load("".join(line[1:] for line in lines[:start])), cells


def converted(folder, text, *names, start="in.sssom.tsv", metadata=None):
    """Convert a file through each name in turn, and return the text of the last."""
    (path := folder / start).write_bytes(text.encode())
    for name in names:
        write_alignment(read_alignment(path, metadata=metadata), path := folder / name)
    return path.read_bytes().decode("utf-8-sig")


@pytest.mark.parametrize("through", [(), ("set.json",)])
def test_a_curated_set_comes_back_whole(tmp_path, caplog, through):
    assert content(converted(tmp_path, CURATED, *through, "out.tsv")) == content(CURATED)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]
    assert len(validated_sssom(tmp_path / "out.tsv")) == 8


def test_mgis_set_comes_back_whole(data, tmp_path):
    original = gzip.decompress((data / "awkward/mgi-mp-hp.sssom.tsv.gz").read_bytes()).decode()
    again = converted(tmp_path, original, "out.tsv")
    assert content(again) == content(original)
    assert next(line for line in original.splitlines() if line.startswith("object_id")) in again.splitlines()


TEXT = st.text("aé\"'|,;#: \n", min_size=1, max_size=6).map(lambda text: f"x{text}")
ROWS = st.fixed_dictionaries(
    {
        "subject_id": st.sampled_from(["a:1", "a:2/3", "HP:0000118", "obo:HP_0000118"]),
        "predicate_id": st.sampled_from(["skos:exactMatch", "skos:narrowMatch", "owl:differentFrom", "a:eats"]),
        "object_id": st.sampled_from(["b:1", "b:null", "sssom:NoTermFound"]),
        "mapping_justification": st.sampled_from(["semapv:LexicalMatching", "semapv:MappingReview"]),
    },
    optional={
        "predicate_modifier": st.just("Not"),
        "confidence": st.sampled_from(["0", "0.50", "1", "0.123456789"]),
        "reviewer_agreement": st.just("-0.5"),
        "author_id": st.just("a:ann|b:bo"),
        "subject_label": TEXT,
        "My notes": TEXT,
    },
)


@settings(max_examples=60, deadline=None)
@given(st.lists(ROWS, min_size=1, max_size=6), st.dictionaries(st.sampled_from(["comment", "other"]), TEXT))
def test_generated_sets_come_back_whole(tmp_path_factory, rows, notes):
    obo = "http://purl.obolibrary.org/obo/"
    prefixes = {"a": "http://a.example/", "b": "http://a.example/b#", "HP": f"{obo}HP_", "obo": obo}
    header = {"curie_map": prefixes, "license": "http://l.example/", "mapping_set_id": "http://s.example/", **notes}
    text = io.StringIO()
    text.writelines(f"#{line}\n" for line in yaml.safe_dump(header).splitlines())
    table = csv.DictWriter(text, sorted({column for row in rows for column in row}), delimiter="\t")
    table.writeheader()
    table.writerows(rows)
    folder = tmp_path_factory.mktemp("set")
    for through in ((), ("set.json",)):
        assert content(converted(folder, text.getvalue(), *through, "out.tsv")) == content(text.getvalue())


def test_only_denials_that_rule_equivalence_out_are_rejections(tmp_path):
    (tmp_path / "in.tsv").write_text(CURATED)
    relations = {cell.source[-1]: cell.relation for cell in read_alignment(tmp_path / "in.tsv")}
    assert relations == {"1": "=", "2": "?", "3": "%", "4": "%", "5": "?", "6": "%", "7": "<"}


@pytest.mark.parametrize(
    ("name", "rows", "warning"),
    [("set.rdf", 7, "1 further rows"), ("set.csv", 8, "metadata (license"), ("set.sssom.json", 8, "")],
)
def test_other_formats_keep_what_was_said_or_name_the_loss(tmp_path, caplog, name, rows, warning):
    def statements(text):
        return {
            (row["subject_id"][-1], row["predicate_id"], row.get("predicate_modifier"), "confidence" in row)
            for row in map(dict, content(text)[1])
        }

    again = converted(tmp_path, CURATED, name, "out.tsv")
    assert len(content(again)[1]) == rows == len(statements(again) & statements(CURATED))
    assert warning in caplog.text
    if name != "set.csv":
        assert content(again)[0]["mapping_set_title"] == "Trees & woods"


def test_a_denial_is_no_link(tmp_path, caplog):
    converted(tmp_path, CURATED, "out.ttl")
    assert "4 pairs that are denials" in caplog.text
    links = ontolink.to_rdflib(read_alignment(tmp_path / "in.sssom.tsv"))
    assert {(subject[-1], predicate.fragment) for subject, predicate, _ in links} == {
        ("1", "equivalentClass"),
        ("3", "differentFrom"),
        ("7", "subClassOf"),
    }


def test_sssom_json_is_read_by_sssom_py(tmp_path):
    from sssom.parsers import parse_sssom_json

    converted(tmp_path, CURATED, "set.sssom.json")
    read = parse_sssom_json(tmp_path / "set.sssom.json")
    assert len(read.df) == 8
    assert read.converter.expand("wood:a") == "https://example.org/woods#a"


def test_external_metadata_and_sssom_json_are_read(tmp_path):
    row = {"subject_id": "t:1", "predicate_id": "skos:exactMatch", "object_id": "t:2"}
    metadata = {"curie_map": {"t": "http://t.example/"}, "license": "http://l.example/"}
    (tmp_path / "set.sssom.tsv").write_text("\t".join(row) + "\n" + "\t".join(row.values()))
    (tmp_path / "set.sssom.yml").write_text(yaml.safe_dump(metadata))
    (tmp_path / "set.json").write_text(json.dumps({**metadata, "mappings": [row]}))
    for name in ("set.sssom.tsv", "set.json"):
        alignment = read_alignment(tmp_path / name)
        assert alignment.pairs() == {("http://t.example/1", "http://t.example/2")}
        assert alignment.mapping_set.metadata == {"license": "http://l.example/"}


def test_sssom_py_expands_the_curies_to_the_right_iris(tmp_path):
    from sssom.parsers import parse_sssom_table

    iris = {
        "HP:0000118": "http://purl.obolibrary.org/obo/HP_0000118",
        "EFO:0000001": "http://www.ebi.ac.uk/efo/EFO_0000001",
        "SCTID:5": "http://snomed.info/id/5",
        "LAB:7": "https://lab.example/tests/7",
        "17": "https://lab.example/codes/17",
        "https://omim.org/entry/1": "https://omim.org/entry/1",
        "https://people.example/3#me": "https://people.example/3#me",
    }
    text = "source,target,author_id\n" + "".join(f"{id_},MONDO:1,ORCID:0000-0000-0000-0001\n" for id_ in iris)
    metadata = {"curie_map": {"LAB": "https://lab.example/tests/", "source": "https://lab.example/codes/"}}
    converted(tmp_path, text, "out.tsv", start="in.csv", metadata=metadata)
    table = validated_sssom(tmp_path / "out.tsv")
    converter = parse_sssom_table(tmp_path / "out.tsv").converter
    assert set(map(converter.expand, table["subject_id"])) == set(iris.values())
    assert {"HP:0000118", "EFO:0000001", "SCTID:5", "LAB:7", "OMIM:1"} < set(table["subject_id"])
    assert set(map(converter.expand, table["author_id"])) == {"https://orcid.org/0000-0000-0000-0001"}
    assert "confidence" not in table and "mapping_tool" not in table


def test_placeholders_yield_to_real_namespaces(tmp_path):
    old = "#curie_map:\n#  HP: 'urn:ontolink:target:HP:'\n#  L: 'urn:ontolink:source:L:'\n"
    old += "subject_id\tobject_id\nL:1\tHP:2\n"
    header, rows = content(converted(tmp_path, old, "out.tsv", metadata={"curie_map": {"L": "http://l.example/"}}))
    assert header["curie_map"] == {"HP": "http://purl.obolibrary.org/obo/HP_", "L": "http://l.example/"}
    assert {("subject_id", "L:1"), ("object_id", "HP:2")} < set(rows[0])


def test_thousands_of_namespaces_are_read_back(tmp_path):
    alignment = Alignment(Correspondence(f"http://h{n}.example/x", f"http://t.example/{n}") for n in range(2500))
    write_alignment(alignment, tmp_path / "out.tsv")
    assert read_alignment(tmp_path / "out.tsv").pairs() == alignment.pairs()


def test_scores_out_of_100_are_percentages(tmp_path, caplog):
    (tmp_path / "in.csv").write_text("source,target,score\na,b,88\nc,d,1\n")
    assert [cell.confidence for cell in read_alignment(tmp_path / "in.csv")] == [0.88, 0.01]
    assert "percentages" in caplog.text


@pytest.mark.parametrize("last", ["Total,,2.1", "g,h,70"])
def test_one_odd_score_leaves_the_others_alone(tmp_path, last):
    (tmp_path / "in.csv").write_text(f"source,target,score\na,b,0.9\nc,d,0.7\ne,f,0.5\n{last}\n")
    assert [cell.confidence for cell in read_alignment(tmp_path / "in.csv")][:3] == [0.9, 0.7, 0.5]


def test_null_is_an_id_except_in_melts_rejections(tmp_path):
    converted(tmp_path, "source,target,relation\nnull,a,=\nb,null,%\n", "out.rdf", start="in.csv")
    assert list(read_alignment(tmp_path / "out.rdf")) == [Correspondence("b", "", 1, "%"), Correspondence("null", "a")]


def test_a_changed_pair_outweighs_its_record(tmp_path):
    (tmp_path / "in.tsv").write_text(CURATED)
    read = read_alignment(tmp_path / "in.tsv")
    changed = [replace(cell, relation="%", confidence=0.3) for cell in read if cell.source.endswith("7")]
    write_alignment(read.with_correspondences(changed), tmp_path / "out.tsv")
    row = dict(content((tmp_path / "out.tsv").read_text())[1][0])
    assert (row["predicate_id"], row["predicate_modifier"], row["confidence"]) == ("skos:exactMatch", "Not", "0.3")


@pytest.mark.parametrize("header", ["#a: &x [1]\n#b: *x", "#a: " + "[" * 5000, "#curie_map: none"])
def test_a_bad_header_is_refused(tmp_path, header):
    (tmp_path / "in.tsv").write_text(f"{header}\nsubject_id\tobject_id\nHP:1\tHP:2\n")
    with pytest.raises(InputError, match=r"in\.tsv"):
        read_alignment(tmp_path / "in.tsv")
