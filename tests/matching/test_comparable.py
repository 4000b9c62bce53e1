import pytest

import ontolink
from ontolink.data.graph import Kind
from ontolink.data.selection import Selection
from ontolink.matching.comparable import make_comparable
from ontolink.matching.features.shared_terms import shared_terms
from support import graph_from, graphs, local_pairs, turtle

UNITS = "id,label\n1,Length\n2,metre\n3,kilogram\n"
MIXED = turtle(':Length a owl:Class . :M a :Unit ; rdfs:label "metre" . :KG a :Unit ; rdfs:label "kilogram" .')


@pytest.mark.parametrize("table", [UNITS, "id,label,note\n1,Length,x\n2,metre,y\n3,kilogram,z\n"])
@pytest.mark.parametrize(
    ("kinds", "expected"),
    [((), {"Length", "M", "KG"}), ((Kind.INSTANCE,), {"M", "KG"}), ((Kind.CLASS,), {"Length"})],
)
def test_rows_match_whatever_the_other_side_has(server, table, kinds, expected):
    alignment = ontolink.match(graph_from(table), graph_from(MIXED), only=Selection(kinds), server=server)
    assert {target for _, target in local_pairs(alignment)} == expected


@pytest.mark.parametrize("other", ['{"id": "x", "label": "metre"}', turtle(':x a rdf:Property ; rdfs:label "metre" .')])
def test_rows_match_entity_lines_and_properties(server, other):
    assert local_pairs(ontolink.match(graph_from(other), graph_from(UNITS), server=server)) == {("x", "2")}


def test_concepts_match_instances(server):
    pair = graphs(":Oslo a skos:Concept . :River a skos:Concept .", ":Oslo a :City . :River a owl:Class .")
    assert local_pairs(ontolink.match(*pair, server=server)) == {("Oslo", "Oslo"), ("River", "River")}


def test_a_category_does_not_rival_its_namesake(server):
    pair = graphs(':Oslo a :City . :c a skos:Concept ; rdfs:label "Oslo" .', ":Oslo a :Town .")
    assert {pair for pair in local_pairs(ontolink.match(*pair, server=server)) if pair[1] == "Oslo"} == {("Oslo",) * 2}


def test_records_give_the_same_pairs_as_a_table_and_as_rdf(server):
    rows = {
        "a": [("Acme kettle", "K-170", "19.99"), ("Acme kettle", "K-950", "54.00"), ("Bolt toaster 2", "T2X", "31.50")],
        "b": [("kettle by Acme", "K-950", "54.00"), ("kettle by Acme", "K-170", "19.99"), ("toaster", "T2X", "31.50")],
    }
    line = "http://{}.example/{},{},{},{}\n".format
    triples = '<http://{}.example/{}> :name "{}" ; :model "{}" ; :price "{}" .'.format
    tables, rdf = (
        [graph_from(start + "".join(form(side, n, *row) for n, row in enumerate(rows[side]))) for side in rows]
        for start, form in (("id,name,model,price\n", line), (turtle("", "columns"), triples))
    )
    expected = {("0", "1"), ("1", "0"), ("2", "2")}
    assert local_pairs(ontolink.match(*tables, server=server)) == expected
    assert local_pairs(ontolink.match(*rdf, server=server)) == expected


def test_a_local_name_serves_where_no_label_is_in_the_other_language():
    source, _ = make_comparable(*graphs(':Fahrrad rdfs:label "bicycle"@en .', ':c1 rdfs:label "Fahrrad"@de .'))
    assert [name.text for name in source.entities[0].names] == ["bicycle", "Fahrrad"]


def test_an_ontology_matches_one_that_it_imports(server, tmp_path):
    (tmp_path / "base.ttl").write_text(turtle(":Vehicle a owl:Class .", "b"))
    (tmp_path / "main.ttl").write_text(turtle(": owl:imports <http://b.example/base> . :vehicle a owl:Class ."))
    alignment = ontolink.match(tmp_path / "main.ttl", tmp_path / "base.ttl", server=server)
    assert local_pairs(alignment) == {("vehicle", "Vehicle")}


def obo(header, *ids):
    return graph_from(header + "".join(f"\n[Term]\nid: {curie}\nname: term {curie}" for curie in ids))


def test_versions_share_their_own_terms_however_much_they_import():
    imported = ["CHEBI:1", "CHEBI:2", "CHEBI:3"]
    old, new = obo("ontology: own", "OWN:1", *imported), obo("ontology: own/basic", "OWN:1", "OWN:2", *imported)
    assert shared_terms(old, new).own == ["http://purl.obolibrary.org/obo/OWN_1"]
    assert shared_terms(old, obo("ontology: other", "OTHER:1", "OWN:1", *imported)).own == []
    assert "http://purl.obolibrary.org/obo/OWN_1" in shared_terms(*[obo("", "OWN:1", "PO:1", *imported)] * 2).own
