import json

import pytest

from ontolink.base.errors import InputError
from ontolink.data.graph import Name, ObsoleteTerm, Scope
from support import graph_from, turtle

OBO = "http://purl.obolibrary.org/obo/"
AS_OBO = r"""date: 01:02:2026 10:00
data-version: 2026-02-01
ontology: toy
idspace: EX http://a.example/
subsetdef: slim "A slim"

[Term]
id: T:1
name: limb ! a comment
name: member

synonym: "say \"leg\" ! loudly" NARROW [] ! another comment
union_of: T:2
union_of: T:3
[Term]
id: T:2
name: paw {source="X:1"}
def: "A foot ! with {claws=yes}." [X:1]
alt_id: T:8
subset: slim
is_a: T:3 {gci_relation="part_of", gci_filler="T:1"}
is_a: OTHER:1 ! not in this file
relationship: part_of T:1 ! limb
relationship: part_of T:3 {cardinality="0"}
xref: KEGG COMPOUND:C1 "a description"
property_value: IAO:0000118 "pad" xsd:string
property_value: EX:mass "3" xsd:integer

[Term]
id: T:3
name: wing
disjoint_from: T:2
equivalent_to: EX:Wing

[Term]
id: T:2
synonym: "foot" EXACT []

[Term]
id: T:9
name: gone
is_obsolete: true
replaced_by: T:3
consider: T:1

[Typedef]
id: part_of
name: part of
xref: BFO:0000050
domain: T:1
"""
AS_OWL = turtle(f"""@prefix obo: <{OBO}> .
obo:toy.owl a owl:Ontology ; owl:versionIRI <{OBO}toy/2026-02-01/toy.owl> .
obo:IAO_0000115 a owl:AnnotationProperty ; rdfs:label "definition" . :mass a owl:AnnotationProperty .
<{OBO}toy#slim> a owl:AnnotationProperty ; rdfs:subPropertyOf oio:SubsetProperty ; rdfs:comment "A slim" .
obo:T_1 a owl:Class ; rdfs:label "limb", "member" ; oio:hasNarrowSynonym 'say "leg" ! loudly' ;
  owl:equivalentClass [ owl:unionOf (obo:T_2 obo:T_3) ] .
obo:T_2 a owl:Class ; rdfs:label "paw" ; obo:IAO_0000115 "A foot ! with {{claws=yes}}." ; oio:hasAlternativeId "T:8" ;
  oio:inSubset <{OBO}toy#slim> ; oio:hasDbXref "KEGG COMPOUND:C1" ; obo:IAO_0000118 "pad" ; :mass 3 ;
  oio:hasExactSynonym "foot" ;
  rdfs:subClassOf obo:OTHER_1, [ owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom obo:T_1 ],
    [ owl:onProperty obo:BFO_0000050 ; owl:onClass obo:T_3 ; owl:qualifiedCardinality 0 ] .
[ owl:intersectionOf (obo:T_2 [ owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom obo:T_1 ]) ]
  rdfs:subClassOf obo:T_3 .
obo:OTHER_1 a owl:Class . :Wing a owl:Class .
obo:T_3 a owl:Class ; rdfs:label "wing" ; owl:disjointWith obo:T_2 ; owl:equivalentClass :Wing .
obo:T_8 a owl:Class ; owl:deprecated true ; obo:IAO_0100001 obo:T_2 ; obo:IAO_0000231 obo:IAO_0000227 .
obo:T_9 a owl:Class ; rdfs:label "gone" ; owl:deprecated true ; obo:IAO_0100001 "T:3" ; oio:consider "T:1" .
obo:BFO_0000050 a owl:ObjectProperty ; rdfs:label "part of" ; oio:hasDbXref "BFO:0000050" ; rdfs:domain obo:T_1 .""")


def contents(graph):
    return graph.entities, graph.disjoint_groups, graph.obsolete, graph.iri, graph.version


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_obo_gives_the_graph_of_its_owl_form(line_end):
    assert contents(graph_from(AS_OBO.replace("\n", line_end))) == contents(graph_from(AS_OWL))


def test_what_obo_states():
    graph = graph_from(AS_OBO)
    part_of, limb, paw, wing = graph
    assert limb.names == (Name("limb"), Name("member"), Name('say "leg" ! loudly', Scope.NARROW))
    assert [name.text for name in paw.names] == ["paw", "foot", "pad"]
    assert (paw.definitions, paw.cross_references) == (("A foot ! with {claws=yes}.",), ("KEGG COMPOUND:C1",))
    assert (paw.parents, paw.relations) == ((limb.iri,), ((OBO + "BFO_0000050", limb.iri),))
    assert (part_of.iri, wing.cross_references) == (OBO + "BFO_0000050", ("http://a.example/Wing",))
    assert graph.obsolete == {
        OBO + "T_8": ObsoleteTerm("", (paw.iri,)),
        OBO + "T_9": ObsoleteTerm("gone", (wing.iri,), (limb.iri,)),
    }
    assert graph.prefixes == {"EX": "http://a.example/"}


def test_a_missing_stanza_heading_is_an_error():
    with pytest.raises(InputError, match="'T:2' follows 'T:1'"):
        graph_from("[Term]\nid: T:1\nname: limb\n\nid: T:2\nname: paw\n")


@pytest.mark.parametrize("indent", [None, 2])
def test_obo_graphs_json_gives_the_graph_of_its_obo_form(indent):
    meta = {
        "definition": {"val": "A foot."},
        "synonyms": [{"pred": "hasExactSynonym", "val": "foot"}],
        "xrefs": [{"val": "M:3"}],
    }
    replaced = {"deprecated": True, "basicPropertyValues": [{"pred": OBO + "IAO_0100001", "val": "T:1"}]}
    nodes = [
        {"id": OBO + "T_1", "lbl": "limb", "type": "CLASS"},
        {"id": "T:2", "lbl": "paw", "meta": meta},
        {"id": OBO + "T_3", "type": "CLASS", "meta": replaced},
        {"id": OBO + "RO_1", "lbl": "part of", "type": "PROPERTY", "propertyType": "OBJECT"},
    ]
    edges = [{"sub": OBO + "T_2", "pred": predicate, "obj": OBO + "T_1"} for predicate in ("is_a", OBO + "RO_1")]
    document = {"graphs": [{"id": OBO + "toy.owl", "nodes": nodes, "edges": edges}]}
    obo = (
        'ontology: toy\n[Term]\nid: T:1\nname: limb\n[Term]\nid: T:2\nname: paw\ndef: "A foot." []\nxref: M:3\n'
        'synonym: "foot" EXACT []\nis_a: T:1\nrelationship: RO:1 T:1\n[Typedef]\nid: RO:1\nname: part of\n'
        "[Term]\nid: T:3\nis_obsolete: true\nreplaced_by: T:1\n"
    )
    assert contents(graph_from(json.dumps(document, indent=indent))) == contents(graph_from(obo))
