"""What the statements of OWL and SKOS files are taken to mean."""

from ontolink.data.graph import Kind, Name, Scope
from support import graph_from, turtle

A = "http://a.example/"


def read(body):
    return graph_from(turtle("@prefix other: <http://other.example/> ." + body))


def test_names_and_definitions_under_declared_properties():
    graph = read("""
        :common rdfs:subPropertyOf skos:altLabel . :slang rdfs:subPropertyOf :common .
        :short rdfs:subPropertyOf rdfs:label . :partitive rdfs:subPropertyOf skos:broader .
        :P90 a owl:AnnotationProperty ; rdfs:label "FULL_SYN" .
        :P97 a owl:AnnotationProperty ; rdfs:label "DEFINITION" .
        :c1 a skos:Concept ; skos:prefLabel "pertussis" ; :slang "Keuchhusten"@de ; skos:definition :d1 .
        :d1 rdf:value "A cough." . :c3 :partitive :c1 ; :short "fit" .
        :c2 a owl:Class ; rdfs:label "varicella" ; :P90 "chickenpox" ; :P97 "A rash." .""")
    first, second, third = (graph[f"{A}c{number}"] for number in (1, 2, 3))
    assert first.names == (Name("pertussis"), Name("Keuchhusten", Scope.EXACT, "de"))
    assert second.names == (Name("varicella"), Name("chickenpox", Scope.EXACT))
    assert (first.definitions, second.definitions, second.values) == (("A cough.",), ("A rash.",), ())
    assert (third.label, third.parents) == ("fit", (first.iri,))
    assert A + "d1" not in graph


def test_a_readable_local_name_stays_beside_a_foreign_label():
    graph = read(':IceCream rdfs:label "Sorvete"@pt . :Ham rdfs:label "Presunto"@pt . :c17 rdfs:label "Queijo"@pt .')
    names = [[name.text for name in entity.names] for entity in graph]
    assert names == [["Presunto", "Ham"], ["Sorvete", "IceCream"], ["Queijo"]]


def test_concepts_that_are_not_declared_so():
    graph = read("""
        :Topic rdfs:subClassOf skos:Concept . :Subtopic rdfs:subClassOf :Topic . :a a :Subtopic .
        :scheme skos:hasTopConcept :b . :b skos:prefLabel "top" .
        :c a :Quantity ; skos:broader :d . :d a :Quantity . :e a :Quantity . :ann a :Person .""")
    assert {entity.iri for entity in graph if entity.kind is Kind.CONCEPT} == {A + letter for letter in "abcde"}
    assert A + "scheme" not in graph


def test_class_expressions():
    graph = read("""
        :p rdfs:domain [ owl:intersectionOf (:A :B) ] . :q <https://schema.org/domainIncludes> :A .
        :A a owl:Class ; rdfs:subClassOf [ owl:onProperty :p ; owl:onClass :B ; owl:maxQualifiedCardinality 0 ] .
        :B a owl:Class ; rdfs:subClassOf [ owl:onProperty :p ; owl:onClass :A ; owl:maxQualifiedCardinality 10 ] .
        :Either a owl:Class ; owl:equivalentClass [ owl:unionOf (:A :B) ] .
        :One a owl:Class ; owl:disjointUnionOf (:A :C) . :C a owl:Class .
        :Within rdfs:subClassOf [ owl:unionOf (:A :B) ] .""")
    assert (graph[A + "p"].domains, graph[A + "p"].ends_are_hints) == ((A + "A", A + "B"), False)
    assert (graph[A + "q"].domains, graph[A + "q"].ends_are_hints) == ((A + "A",), True)
    assert (graph[A + "A"].relations, graph[A + "B"].relations) == ((), ((A + "p", A + "A"),))
    assert graph[A + "A"].parents == (A + "Either", A + "One")


def test_terms_that_are_only_mentioned_are_no_entities():
    graph = read("""
        :Invoice a owl:Class ; rdfs:label "invoice" ; owl:equivalentClass other:Invoice ; owl:disjointWith other:Agent .
        other:Invoice a owl:Class . other:Bill owl:equivalentClass :Invoice . :Plain a owl:Class .
        :Buyer rdfs:subClassOf other:Agent . :email a rdf:Property ; owl:equivalentProperty other:mail .
        other:mail a rdf:Property . :acme a foaf:Organization .""")
    own = {A + name for name in ("Invoice", "Plain", "Buyer", "email", "acme")}
    assert set(graph.row_of) == {*own, "http://xmlns.com/foaf/0.1/Organization"}
    assert graph[A + "Invoice"].cross_references == ("http://other.example/Bill", "http://other.example/Invoice")
    assert graph.disjoint_groups == [(A + "Buyer", A + "Invoice")]


def test_bare_classes_in_a_namespace_of_their_own_are_entities():
    assert "http://other.example/Person" in read("other:Person a owl:Class . :name rdfs:domain other:Person .")


def test_version_and_prefixes():
    graph = read(': a owl:Ontology ; owl:versionInfo "1.2" . :A a owl:Class .')
    assert (graph.iri, graph.version, graph.prefixes["other"]) == (A, "1.2", "http://other.example/")
