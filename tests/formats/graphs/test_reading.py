import codecs
import gzip
import json

import pyhornedowl
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from ontolink import read_graph
from ontolink.base.errors import InputError
from ontolink.data.graph import Kind, Name, Scope
from support import SHOP, STORE, graph_from, turtle

A = "http://a.example/"
XML = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">{}</rdf:RDF>'
)
LABELLED = '<rdfs:Class rdf:about="http://a.example/{}"><rdfs:label>{}</rdfs:label></rdfs:Class>\n'


@pytest.mark.parametrize("syntax", ["xml", "pretty-xml", "turtle", "nt", "json-ld"])
@pytest.mark.parametrize(
    "saved",
    [bytes, gzip.compress, lambda raw: codecs.BOM_UTF8 + raw, lambda raw: b"\r\n" + raw.replace(b"\n", b"\r\n")],
    ids=["plain", "gzip", "bom", "crlf"],
)
def test_every_syntax_gives_the_same_graph(shop, syntax, saved):
    graph = graph_from(saved(rdflib.Graph().parse(SHOP).serialize(format=syntax, encoding="utf-8")))
    assert (graph.entities, graph.disjoint_groups, graph.iri) == (shop.entities, shop.disjoint_groups, shop.iri)


def test_rdflib_graphs_and_file_urls(shop, tmp_path):
    assert read_graph(rdflib.Graph().parse(SHOP)).entities == shop.entities
    path = tmp_path / "vélo shop.txt"
    path.write_bytes(SHOP.read_bytes())
    assert read_graph(path.as_uri().replace("file:///", "file:/")).entities == shop.entities


@pytest.mark.parametrize("encoding", ["windows-1252", "iso-8859-1", "utf-16"])
def test_declared_encodings(encoding):
    document = f'<?xml version="1.0" encoding="{encoding}"?>' + XML.format(LABELLED.format("x", "café"))
    assert graph_from(document.encode(encoding))[A + "x"].label == "café"


@given(
    st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), min_size=1).filter(str.strip),
    st.sampled_from(["xml", "turtle", "nt", "json-ld"]),
)
def test_any_label_survives_any_syntax(label, syntax):
    graph = rdflib.Graph().add((rdflib.URIRef(A + "x"), rdflib.RDFS.label, rdflib.Literal(label)))
    assert graph_from(graph.serialize(format=syntax))[A + "x"].label == label.strip()


def test_a_file_of_several_buffers_loses_nothing():
    graph = graph_from(XML.format("".join(LABELLED.format(n, f"term {n}") for n in range(30_000))))
    assert len(graph) == 30_000
    assert all(entity.label == "term " + entity.iri.removeprefix(A) for entity in graph)


def test_deep_nesting():
    opening = "".join(f'<rdfs:Class rdf:about="{A}c{n}"><rdfs:subClassOf>' for n in range(400))
    graph = graph_from(XML.format(opening + LABELLED.format("top", "top") + "</rdfs:subClassOf></rdfs:Class>" * 400))
    assert graph[A + "c399"].parents == (A + "top",)


def test_kinds_and_their_precedence():
    graph = graph_from(
        turtle("""
        :Punned a owl:Class, skos:Concept, :Meta . :Plain a rdfs:Class . :topic a skos:Concept, :Meta .
        :knows a owl:ObjectProperty, rdf:Property . :age a owl:DatatypeProperty . :note a owl:AnnotationProperty .
        :ann a :Plain ; :likes :bob . :untyped rdfs:label "no type" . :scheme a skos:ConceptScheme .
        :Old a owl:Class ; owl:deprecated true . :Older rdfs:subClassOf oio:ObsoleteClass .""")
    )
    assert {entity.iri.removeprefix(A): entity.kind for entity in graph} == {
        **dict.fromkeys(["Punned", "Plain", "Meta"], Kind.CLASS),
        **dict.fromkeys(["ann", "bob", "untyped"], Kind.INSTANCE),
        "topic": Kind.CONCEPT,
        "knows": Kind.OBJECT_PROPERTY,
        "age": Kind.DATA_PROPERTY,
        "note": Kind.ANNOTATION_PROPERTY,
        "likes": Kind.PROPERTY,
    }


def test_what_is_kept_of_an_entity():
    graph = graph_from(
        turtle("""
        :heart a owl:Class ; rdfs:label "heart"@en-GB, "Herz"@de ; oio:hasExactSynonym "cor" ;
          oio:hasRelatedSynonym :node ; oio:hasBroadSynonym "pump" ; oio:hasNarrowSynonym "left heart" ;
          skosxl:altLabel [ skosxl:literalForm "ticker" ] ; oio:hasDbXref "FMA:7088" ; skos:definition "It beats." ;
          :mass 300 ; rdfs:subClassOf :Organ, [ owl:onProperty :partOf ; owl:someValuesFrom :Body ] .
        :node rdfs:label "cardium" . :Body a owl:Class . :C_00123 a owl:Class .
        :partOf rdfs:domain [ owl:unionOf (:Organ :Body) ] ; rdfs:range :Body . :hasPart owl:inverseOf :partOf .
        [] a owl:AllDisjointClasses ; owl:members (:Organ :Body) .""")
    )
    heart = graph[A + "heart"]
    assert heart.names == (
        Name("heart", Scope.LABEL, "en"),
        Name("Herz", Scope.LABEL, "de"),
        Name("cor", Scope.EXACT),
        Name("ticker", Scope.EXACT),
        Name("cardium", Scope.RELATED),
        Name("pump", Scope.BROAD),
        Name("left heart", Scope.NARROW),
    )
    assert (heart.definitions, heart.cross_references) == (("It beats.",), ("FMA:7088",))
    assert (heart.parents, heart.relations) == ((A + "Organ",), ((A + "partOf", A + "Body"),))
    assert heart.values == ((A + "mass", "300"),)
    assert graph[A + "partOf"].domains == graph[A + "hasPart"].ranges == (A + "Body", A + "Organ")
    assert graph.disjoint_groups == [(A + "Body", A + "Organ")]
    assert (graph[A + "Organ"].label, graph[A + "C_00123"].label) == ("Organ", "")
    assert A + "node" not in graph


def test_imports_and_remote_contexts_are_reported(caplog):
    document = {
        "@context": ["http://127.0.0.1:9/context", {"label": "http://www.w3.org/2000/01/rdf-schema#label"}],
        "@graph": [
            {"@id": A + "x", "label": "kept"},
            {"@id": A, "http://www.w3.org/2002/07/owl#imports": {"@id": "http://127.0.0.1:9/import"}},
        ],
    }
    assert graph_from(json.dumps(document))[A + "x"].label == "kept"
    assert "127.0.0.1:9/context" in caplog.text
    assert "127.0.0.1:9/import" in caplog.text


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (STORE.read_bytes()[:900], "truncated"),
        (SHOP.read_bytes()[:700], "truncated"),
        (gzip.compress(SHOP.read_bytes())[:300], "truncated"),
        (b'{"@id": "http://a.example/x", ', "truncated"),
        (b'{\n"terms": []\n}', "not JSON-LD"),
        (b"Dear reader, this is a letter.", "no column"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text"),
        (b"<html><body>404</body></html>", "not RDF"),
        (turtle(":x rdfs:label 'café' .").encode("latin-1"), "UTF-8"),
        (turtle("").encode(), "no classes"),
        (XML.format('\n\n<rdfs:Class rdf:ID="1 2"/>').encode(), "line 3"),
        (f'<!DOCTYPE r [<!ENTITY e0 "x">{BOMB}]>{XML.format(LABELLED.format("x", "&e10;"))}'.encode(), "amplification"),
        (gzip.compress(b"<a:b> <a:c> <a:d> ." + b" " * 80_000_000), "unpacks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(content, cause):
    with pytest.raises(InputError, match=f"input.*{cause}") as raised:
        graph_from(content)
    assert "\n" not in str(raised.value)


def test_external_entities_are_not_read(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hidden")
    with pytest.raises(InputError, match="malformed") as raised:
        graph_from(f'<!DOCTYPE r [<!ENTITY x SYSTEM "{secret.as_uri()}">]>' + XML.format(LABELLED.format("x", "&x;")))
    assert "hidden" not in str(raised.value)


@pytest.mark.parametrize("name", ["windows-1252.rdf", "doremus-source.owl", "doremus-target.owl", "envo.obo"])
def test_awkward_real_files(data, name):
    assert len(read_graph(data / "awkward" / f"{name}.gz")) > 300


@pytest.mark.parametrize("predicate", ["related", "broader"])
def test_a_malformed_resource_is_no_concept(predicate, caplog):
    skos = "http://www.w3.org/2004/02/skos/core#"
    link = f'<{predicate} rdf:resource="&quot;{A}x&quot; {A}y"/>'
    graph = graph_from(XML.format(f'<Concept xmlns="{skos}" rdf:about="{A}cats">{link}</Concept>'))
    assert [(entity.iri, entity.kind) for entity in graph] == [(A + "cats", Kind.CONCEPT)]
    assert (f'"{A}x" {A}y' in caplog.text) == (predicate == "broader")


@pytest.mark.parametrize("syntax", ["trig", "nquads"])
def test_named_graphs_are_read_as_one(shop, syntax):
    dataset = rdflib.Dataset()
    for number, triple in enumerate(sorted(rdflib.Graph().parse(SHOP))):
        dataset.graph(rdflib.URIRef(f"{A}graph{number % 2}")).add(triple)
    assert graph_from(dataset.serialize(format=syntax)).entities == shop.entities


@pytest.mark.parametrize("syntax", ["owx", "ofn", "omn"])
def test_owl_syntaxes_give_the_same_graph(store, syntax):
    converted = pyhornedowl.open_ontology_from_string(STORE.read_text(), "rdf").save_to_string(syntax)
    assert graph_from(converted).entities == store.entities


def test_turtle_that_holds_headings_is_no_table():
    assert (
        len(graph_from(turtle(':A a owl:Class ; rdfs:comment "Its maker, id, label, size." . :B a owl:Class .'))) == 2
    )


def test_an_error_page_is_no_list_of_names(tmp_path):
    (path := tmp_path / "onto.owl").write_text("404: Not Found")
    with pytest.raises(InputError, match=r"not RDF.*404"):
        read_graph(path)
