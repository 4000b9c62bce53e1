"""What the default pipeline makes of names, with the shipped weights."""

import os

import pytest

import ontolink
from ontolink.data.graph import Entity, Graph, Kind, Name, Scope
from support import SHOP, STORE, graphs, local_pairs, succeed

SHARED = ["asthma", "invoice", "granite"]


def terms(side, labels, kind=Kind.CONCEPT):
    return [Entity(f"{side}{number}", kind, (Name(label),)) for number, label in enumerate(labels)]


def matched(server, pairs, **options):
    source, target = (
        Graph(terms(side, [*labels, *SHARED])) for side, labels in zip("st", zip(*pairs, strict=True), strict=True)
    )
    result = ontolink.match(source, target, server=server, **options)
    return {result.labels(cell): cell.confidence for cell in result}


SYNONYMS = [
    ("kid", "child"),
    ("bucket", "pail"),
    ("cab", "taxi"),
    ("liver tumour", "hepatic neoplasm"),
    ("surname", "family name"),
    ("Calendar", "Calender"),
    ("web site", "website"),
    ("glycogenosis 4", "glycogenosis type IV"),
]


def test_synonyms_and_small_variants_are_matched(server):
    assert matched(server, SYNONYMS).keys() >= set(SYNONYMS)


@pytest.mark.parametrize(
    "pair",
    [
        ("upper eyelid", "lower eyelid"),
        ("inner door", "outer door"),
        ("sea lion", "mountain lion"),
        ("weight ≥ 40 kg", "weight ≤ 40 kg"),
        ("kept at -70 C", "kept at 70 C"),
        ("ledger 2019", "ledger 2021"),
        ("owner", "ownerOf"),
    ],
)
def test_look_alikes_are_not_matched_even_where_all_else_is(server, pair):
    assert pair not in matched(server, [*SYNONYMS, pair])


def test_entities_of_a_kind_that_cannot_match_change_nothing(server):
    source, target = (
        terms(side, labels, Kind.CLASS) for side, labels in zip("st", zip(*SYNONYMS, strict=True), strict=True)
    )
    people = terms("p", [f"customer number {number} of the shop" for number in range(5000)], Kind.INSTANCE)
    alone, crowded = (
        ontolink.match(Graph(source), Graph(listed), server=server) for listed in (target, target + people)
    )
    assert alone.pairs() == crowded.pairs() == {(f"s{number}", f"t{number}") for number in range(len(SYNONYMS))}


def test_a_repeated_label_is_read_with_its_parent(server):
    source, target = graphs(
        ':A rdfs:label "kidney lesion" . :B rdfs:label "skin lesion" . '
        ':x rdfs:label "cyst" ; rdfs:subClassOf :A . :y rdfs:label "cyst" ; rdfs:subClassOf :B .',
        ':any a owl:Class ; rdfs:label "cyst" . :kidney a owl:Class ; rdfs:label "kidney cyst" . '
        ':skin a owl:Class ; rdfs:label "cyst of skin" .',
    )
    assert local_pairs(ontolink.match(source, target, server=server)) >= {("x", "kidney"), ("y", "skin")}


@pytest.mark.parametrize(
    ("predicate", "is_certain"), [("rdfs:domain", False), ("<https://schema.org/domainIncludes>", True)]
)
def test_unlike_domains_count_against_a_property_unless_they_are_hints(server, predicate, is_certain):
    source, target = graphs(
        ":Ship a owl:Class . :Song a owl:Class . :length rdfs:domain :Ship . :genre rdfs:domain :Song .",
        f":Ship a owl:Class . :Song a owl:Class . :length {predicate} :Song . :genre {predicate} :Song .",
    )
    found = {
        cell.source.rpartition("/")[2]: cell.confidence
        for cell in ontolink.match(source, target, server=server, threshold=0)
    }
    assert found["genre"] == 1
    assert (found["length"] == 1) == is_certain


def test_the_language_can_be_given(server, caplog):
    with caplog.at_level("INFO", "ontolink"):
        assert ("Fahrrad", "bicycle") in matched(server, [("Fahrrad", "bicycle")], language="de")
    assert "multilingual" in caplog.text


def test_the_first_english_match_needs_no_download_and_no_export(tmp_path):
    offline = {"ONTOLINK_CACHE": str(tmp_path), "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    assert succeed("match", SHOP, STORE, env=os.environ | offline).stdout.count("<Cell>") == 15
    assert not list(tmp_path.iterdir())


def test_anatomy_in_both_directions(server, data):
    """Equal labels score .76 here, and a sentence encoder with no training .88."""
    task = data / "matching/test/anatomy/mouse-human"
    source, target = (ontolink.read_graph(task / f"{side}.owl.gz") for side in ("source", "target"))
    forward, backward = (ontolink.match(*pair, server=server) for pair in ((source, target), (target, source)))
    assert ontolink.evaluate(forward, task / "reference.rdf.gz").overall.f1 >= 0.92
    assert forward.pairs() == backward.inverted().pairs()


def test_a_shared_acronym_is_not_enough(server):
    def diseases(side, *labels):
        acronym = Name("MDS", Scope.EXACT)
        return Graph([Entity(side, Kind.CONCEPT, (*map(Name, labels), acronym)), *terms(side, SHARED)])

    source = diseases("s", "myelodysplastic syndrome")
    assert ("s", "t") not in ontolink.match(source, diseases("t", "Miller-Dieker lissencephaly"), server=server).pairs()
    assert ("s", "t") in ontolink.match(source, diseases("t", "myelodysplasia"), server=server).pairs()


def test_an_identical_label_beats_another_entitys_synonym(server):
    rival = Entity("rival", Kind.CONCEPT, (Name("hereditary deafness"), Name("deafness", Scope.EXACT)))
    source, target = Graph(terms("s", ["deafness", *SHARED])), Graph([*terms("t", ["Deafness", *SHARED]), rival])
    found = {(cell.source, cell.target): cell.confidence for cell in ontolink.match(source, target, server=server)}
    assert found["s0", "t0"] == 1


def test_initials_stand_for_their_words(server):
    assert (pair := ("HR manager", "human resources manager")) in matched(server, [*SYNONYMS, pair])


def test_a_definition_that_fits_the_other_label_speaks_for_the_pair(server):
    def confidence(definition):
        trunk = Entity("s", Kind.CONCEPT, (Name("boot"),), definitions=(definition,))
        graphs = Graph([trunk, *terms("s", SHARED)]), Graph(terms("t", ["car boot", *SHARED]))
        return next(
            cell.confidence for cell in ontolink.match(*graphs, server=server, threshold=0) if cell.source == "s"
        )

    assert confidence("The luggage space at the back of a car.") > confidence("A shoe that covers the ankle.")


def test_in_a_large_task_many_sources_can_still_share_a_target_that_they_cite(server, monkeypatch):
    monkeypatch.setattr("ontolink.search.both_ways.MAX_SEARCHING", 0)
    target = Graph([Entity("http://example.org/hub", Kind.CONCEPT, (Name("granite"),))])
    source = Graph(
        Entity(f"s{number}", Kind.CONCEPT, cross_references=("http://example.org/hub",)) for number in range(40)
    )
    assert len(ontolink.match(source, target, server=server, cardinality="many-to-one", threshold=0)) == 40
