"""Known pairs against the graphs, the next release, shared targets, and the account of unmatched sources."""

import csv
from datetime import date

import pytest

import ontolink
from ontolink import Alignment, Correspondence, read_alignment, write_alignment
from ontolink.base.errors import InputError
from ontolink.evaluation.alignment_scores import Counts
from ontolink.matching.fitting import fit_pairs
from support import EXAMPLES, ROOT, graph_from, graphs, validated_sssom

OBO = "http://purl.obolibrary.org/obo/"
CODES = "id,label\nW:1,oak\nW:2,rowan\nW:3,mountain ash\nW:4,weeping willow\nW:5,larch\nW:6,yew\nW:7,gearbox\n"
RELEASE = "format-version: 1.2\ndata-version: 2031-02-01\nontology: tree\n" + "".join(
    f"\n[Term]\nid: TREE:{number}\nname: {name}\n{more}\n"
    for number, (name, more) in enumerate(
        [
            ("obsolete oak", "is_obsolete: true\nreplaced_by: TREE:2"),
            ("obsolete oak tree", "is_obsolete: true\nreplaced_by: TREE:3"),
            ("Quercus", ""),
            ("rowan", 'synonym: "mountain ash" EXACT []'),
            ("willow tree", ""),
            ("yew", ""),
        ],
        1,
    )
)
LAST_MONTH = f"""\
#curie_map:
#  TREE: {OBO}TREE_
#  W: 'urn:ontolink:source:W:'
#license: https://creativecommons.org/licenses/by/4.0/
#mapping_set_id: https://example.org/woods
#mapping_tool: by hand
subject_id\tpredicate_id\tpredicate_modifier\tobject_id\tobject_label\tmapping_justification\tconfidence\tcomment
W:1\tskos:exactMatch\t\tTREE:1\toak\tsemapv:ManualMappingCuration\t\tobsolete
W:4\trdfs:subClassOf\t\tTREE:5\twillows\tsemapv:ManualMappingCuration\t0.7\trenamed
W:5\tskos:exactMatch\t\tTREE:9\tlarch\tsemapv:ManualMappingCuration\t\tgone
W:6\tskos:closeMatch\tNot\tTREE:6\tyew\tsemapv:ManualMappingCuration\t\tdenied
W:2\tskos:broadMatch\t\tsssom:NoTermFound\t\tsemapv:ManualMappingCuration\t\tno broader
"""


def rows(path):
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))


def alignment_from(folder, text):
    (folder / "given.tsv").write_text(text)
    return read_alignment(folder / "given.tsv")


def test_the_next_release(server, tmp_path, caplog):
    pair, known = (graph_from(CODES), graph_from(RELEASE)), alignment_from(tmp_path, LAST_MONTH)
    reports = {"changes": tmp_path / "changes.tsv", "unmatched": tmp_path / "unmatched.tsv"}
    result = ontolink.match(*pair, known=known, metadata={"mapping_set_version": "2"}, server=server, **reports)
    assert result.pairs() == {("W:1", f"{OBO}TREE_3"), ("W:2", f"{OBO}TREE_4")}
    assert set(result.relations) == {"=", "<"}
    assert "TREE:1 is obsolete; replaced by TREE:3 (Quercus)" in caplog.text

    write_alignment(result, tmp_path / "new.tsv")
    written = rows(tmp_path / "new.tsv")
    assert len(validated_sssom(tmp_path / "new.tsv")) == len(written) == 7
    for old in rows(tmp_path / "given.tsv"):
        assert any((old | {"mapping_tool": "by hand"}).items() <= new.items() for new in written)
    found = next(row for row in written if row["object_id"] == "TREE:4")
    assert (found["mapping_tool"], found["match_string"]) == ("ontolink", "rowan")
    assert abs((date.fromisoformat(found["mapping_date"]) - date.today()).days) <= 1
    assert "2031-02-01" in found["object_source_version"]
    assert read_alignment(tmp_path / "new.tsv").mapping_set.metadata == {
        "license": "https://creativecommons.org/licenses/by/4.0/",
        "mapping_set_id": "https://example.org/woods",
        "mapping_set_version": "2",
    }

    assert [(row["change"], row["source"], row["replacement"]) for row in rows(reports["changes"])] == [
        ("obsolete", "W:1", "TREE:3"),
        ("gone", "W:5", ""),
        ("renamed", "W:4", ""),
        ("new", "W:1", ""),
        ("new", "W:2", ""),
    ]
    reasons = {row["source"]: (row["reason"], row["candidate_1"]) for row in rows(reports["unmatched"])}
    assert reasons.keys() == {"W:3", "W:5", "W:6", "W:7"}
    assert (reasons["W:3"], reasons["W:7"][0]) == (("partner taken", "TREE:4"), "none close")

    write_alignment(ontolink.match(*pair, known=tmp_path / "new.tsv", server=server), tmp_path / "again.tsv")
    assert rows(tmp_path / "again.tsv") == written


def test_many_sources_may_share_their_best_target(server):
    codes = graph_from('id,label\n1,kidney stone\n2,renal calculus\n3,Kidney stones\n4,"Kidney stone, NOS"\n5,gout\n')
    terms = graph_from("id,label,synonyms\na,kidney stone,renal calculus\nb,kidney cyst,\nc,gout,\nd,gouts,\n")
    result = ontolink.match(codes, terms, cardinality="many-to-one", server=server)
    assert result.pairs() == {("1", "a"), ("2", "a"), ("3", "a"), ("4", "a"), ("5", "c")}


def test_unmatched_names_the_threshold_and_the_conflict(server, tmp_path):
    source = """:Plant a owl:Class . :Animal a owl:Class ; owl:disjointWith :Plant .
        :Kiwi rdfs:subClassOf :Plant . :SunflowerSeedOils a owl:Class ."""
    target = """:Plant a owl:Class . :Animal a owl:Class . :Kiwi rdfs:subClassOf :Animal .
        :SunflowerOil a owl:Class ."""
    left, right = graphs(source, target)
    known = Alignment(Correspondence(left.iris[row], right.iris[row]) for row in (0, 2))
    ontolink.match(left, right, known=known, threshold=0.99, unmatched=tmp_path / "left.tsv", server=server)
    kiwi, oil = rows(tmp_path / "left.tsv")
    assert (kiwi["reason"], kiwi["candidate_1_label"], "disjoint" in kiwi["detail"]) == ("conflict", "Kiwi", True)
    assert (oil["reason"], oil["candidate_1_label"]) == ("below the threshold", "SunflowerOil")


FRUIT = "id,label\n1,quince\n2,medlar\n3,damson\n"
SHUFFLED = "id,label\n1,damson\n2,quince\n3,medlar\n"
HEADINGS = "source,source_label,relation,target,target_label\n"


@pytest.mark.parametrize(
    "text", [HEADINGS + "2,quince,=,1,quince\n3,medlar,>,2,medlar\n", "source,relation,target\n2,=,1\n3,>,2\n"]
)
def test_rows_that_run_the_other_way_are_turned_round(tmp_path, text):
    fitted = fit_pairs(graph_from(FRUIT), graph_from(SHUFFLED), alignment_from(tmp_path, text))
    assert list(fitted.usable) == [Correspondence("1", "2"), Correspondence("2", "3", relation="<")]


def test_a_turned_row_says_the_same(tmp_path):
    text = "subject_id\tsubject_label\tpredicate_id\tobject_id\nTREE:5\twillow tree\tskos:narrowMatch\tW:4\n"
    fitted = fit_pairs(graph_from(CODES), graph_from(RELEASE), alignment_from(tmp_path, text))
    write_alignment(fitted.whole, tmp_path / "out.tsv")
    turned = {"subject_id": "W:4", "predicate_id": "skos:broadMatch", "object_id": "TREE:5"}
    assert (turned | {"object_label": "willow tree"}).items() <= rows(tmp_path / "out.tsv")[0].items()


def test_another_projects_rows_are_refused(tmp_path):
    other = alignment_from(tmp_path, HEADINGS + "1,trombone,=,2,quince\n2,harp,=,3,medlar\n")
    with pytest.raises(InputError, match=r"about other graphs: they call 1 'trombone'.*'quince'"):
        fit_pairs(graph_from(FRUIT), graph_from(SHUFFLED), other)


def test_a_renumbered_code_is_not_trusted(tmp_path):
    given = alignment_from(tmp_path, HEADINGS + "1,quince,=,2,quince\n2,medlar,=,3,medlar\n3,quince,<,1,pear\n")
    fitted = fit_pairs(graph_from(FRUIT), graph_from(SHUFFLED), given)
    assert (len(fitted.usable), len(fitted.others)) == (2, 1)


@pytest.mark.parametrize(
    ("in_list", "namespace"),
    [("HP", f"{OBO}HP_"), ("OURS", "https://ours.example/"), ("MESH", "http://identifiers.org/mesh/")],
)
def test_a_curie_in_a_list_is_the_term_of_an_sssom_file(tmp_path, in_list, namespace):
    given = alignment_from(
        tmp_path, f"#curie_map:\n#  {in_list}: {namespace}\nsubject_id\tobject_id\n{in_list}:1\tTREE:3\n"
    )
    expected = Alignment([Correspondence(f"{in_list}:1", f"{OBO}TREE_3")])
    assert (
        fit_pairs(graph_from(f"id,label\n{in_list}:1,oak\n"), graph_from(RELEASE), given).usable.pairs()
        == expected.pairs()
    )
    assert ontolink.evaluate(expected, given).overall == ontolink.evaluate(given, expected).overall == Counts(1)


def test_evaluate_says_when_the_files_share_no_entity(caplog):
    one = Alignment([Correspondence("a", "b")])
    ontolink.evaluate(one, one.inverted())
    assert "share no entity" in caplog.text and "opposite directions" in caplog.text


def test_evaluate_scores_each_relation():
    def cells(*specs):
        return Alignment(Correspondence(source, target, 1.0, relation) for source, relation, target in specs)

    scores = ontolink.evaluate(cells("a=1", "b<2", "c<9", "z<2"), cells("a=1", "b<2", "c<3", "d>4"), partial=True)
    assert scores.by_relation == {"=": Counts(1), "<": Counts(1, 1, 1), ">": Counts(missed=1)}


def test_the_guides_job_goes_as_the_guide_says(server, tmp_path):
    clinic = EXAMPLES / "clinic"
    settings = {"cardinality": "many-to-one", "broader": True, "server": server}
    files = clinic / "codes.csv", clinic / "illnesses-march.obo"
    march = ontolink.match(*files, known=clinic / "decisions.csv", metadata=clinic / "metadata.yml", **settings)
    write_alignment(march, tmp_path / "march.tsv")
    table = validated_sssom(tmp_path / "march.tsv")
    assert set(table["subject_id"]) == set(ontolink.read_graph(files[0]).iris)
    assert {("DX:20", "ILL:6"), ("DX:21", "ILL:6"), ("DX:13", "ILL:4")} < set(
        zip(table.subject_id, table.object_id, strict=True)
    )
    assert "urn:ontolink" not in (tmp_path / "march.tsv").read_text()

    changes = tmp_path / "changes.tsv"
    ontolink.match(files[0], clinic / "illnesses-april.obo", known=tmp_path / "march.tsv", changes=changes, **settings)
    guide = (ROOT / "docs/guide.md").read_text(encoding="utf-8")
    listed = ["| {change} | {source} | {target} | {detail} |".format(**row) for row in rows(changes)]
    assert len(listed) == 4 and "\n".join(listed) in guide
