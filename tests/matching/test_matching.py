"""The default pipeline's behaviour, with the shipped weights."""

import gc
import weakref

import pytest

import ontolink
from ontolink import Alignment, Correspondence, Graph, Selection, presets, stages
from ontolink.base.errors import InputError
from ontolink.data.graph import Entity, Kind, Name
from ontolink.data.languages import needs_multilingual
from support import REFERENCE, graph_from, graphs, local_pairs, turtle

SHOP, STORE = "http://example.org/shop#", "http://example.org/store#"


def classes(*labels, language=""):
    return " ".join(f':c{n}_{n}00 a owl:Class ; rdfs:label "{label}"{language} .' for n, label in enumerate(labels))


def labelled(alignment):
    return {alignment.labels(cell) for cell in alignment}


def test_the_direction_does_not_matter(server, shop, store):
    forward, backward = (ontolink.match(*pair, server=server) for pair in ((shop, store), (store, shop)))
    assert forward.pairs() == backward.inverted().pairs()
    assert ontolink.evaluate(forward, REFERENCE).overall.f1 == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("type 1 diabetes", "type 2 diabetes"),
        ("small cell carcinoma", "non-small cell carcinoma"),
        ("myeloid leukemia with t(8;21)", "myeloid leukemia with t(9;22)"),
    ],
)
def test_differing_numbers_and_negations_are_not_matched(server, one, other):
    common = ["asthma", "gout", "measles"]
    result = ontolink.match(*graphs(classes(one, *common), classes(other, *common)), server=server)
    assert labelled(result) == {(label, label) for label in common}


def test_instances_match_by_their_values(server):
    people = [
        ("Ines", "Okafor", "1971-03-09"),
        ("Tomas", "Lindqvist", "1985-11-30"),
        ("Wen", "Abernathy", "1990-07-21"),
    ]
    left = " ".join(f':p{n} :given "{a}" ; :family "{b}" ; :born "{c}" .' for n, (a, b, c) in enumerate(people))
    right = " ".join(f':q{n} :full "{b[:-1]}, {a}" ; :birth "{c}" .' for n, (a, b, c) in enumerate(people))
    assert local_pairs(ontolink.match(*graphs(left, right), server=server)) >= {(f"p{n}", f"q{n}") for n in range(3)}


def test_cross_references_and_neighbours_propose_pairs_that_share_no_word():
    source, target = graphs(
        ':Quux a owl:Class ; oio:hasDbXref "T:0042" . :alpha :r :Zorp . :beta :r :Zorp . :gamma :r :Zorp .',
        ":T_0042 a owl:Class . :alpha :s :Mivv . :beta :s :Mivv . :gamma :s :Mivv .",
    )
    listed = [stages.RecallMatcher(), stages.ConfidenceSplitter(), stages.ContentMatcher(), stages.NeighbourMatcher()]
    assert local_pairs(stages.Pipeline(listed)(source, target)) >= {("Quux", "T_0042"), ("Zorp", "Mivv")}


def test_known_pairs(server, shop, store):
    known = Alignment(
        [
            Correspondence(STORE + "C06", SHOP + "Tandem"),
            Correspondence(SHOP + "Order", STORE + "C11", relation="%"),
            Correspondence(SHOP + "Product", "", relation="%"),
            Correspondence(SHOP + "DiscBrake", STORE + "C08", relation="<"),
        ]
    )
    result = ontolink.match(shop, store, known=known, server=server)
    assert (SHOP + "Tandem", STORE + "C06") in result.pairs()
    assert not {SHOP + "Order", SHOP + "Product", SHOP + "DiscBrake"} & {source for source, _ in result.pairs()}
    assert result.pairs("<") == {(SHOP + "DiscBrake", STORE + "C08")}
    with pytest.raises(InputError, match="none of the 1 given pairs"):
        ontolink.match(shop, store, known=Alignment([Correspondence("x", "y")]), server=server)


def test_a_background_bridges_unlike_names(server):
    pair = graphs(classes("qorv", "gout"), classes("zibble", "gout"))
    bridge = graph_from(turtle(':x a owl:Class ; rdfs:label "qorv" ; oio:hasExactSynonym "zibble" .', "c"))
    assert ("qorv", "zibble") not in labelled(ontolink.match(*pair, server=server))
    assert ("qorv", "zibble") in labelled(ontolink.match(*pair, background=[bridge], server=server))


def test_only_a_large_task_loses_its_hopeless_candidates(shop, store):
    found = stages.Pipeline([stages.RecallMatcher(), stages.NeighbourMatcher()])(shop, store)
    assert stages.ContenderFilter()(shop, store, found).pairs() == found.pairs()
    kept = stages.ContenderFilter(affordable=10)(shop, store, found).pairs()
    assert found.pairs() & ontolink.read_alignment(REFERENCE).pairs() <= kept < found.pairs()


def test_the_contender_filter_needs_no_earlier_scores(shop, store):
    everything = Alignment(Correspondence(left.iri, right.iri, 0.5) for left in shop for right in store)
    kept = stages.ContenderFilter(affordable=10)(shop, store, everything).pairs()
    assert (SHOP + "DiscBrake", STORE + "C08") in kept
    assert len(kept) < len(everything) / 3


def test_a_match_keeps_no_graph_alive(server):
    pair = graphs(classes("gout", "asthma"), classes("gout", "asthmas"))
    held = [weakref.ref(graph) for graph in pair]
    gc.disable()  # As the command does, so nothing but reference counts may be needed.
    try:
        ontolink.match(*pair, server=server)
        del pair
        assert [reference() for reference in held] == [None, None]
    finally:
        gc.enable()


def test_the_hosts_garbage_collector_stays_on(server, shop, store):
    seen = []

    def note(_source, _target, alignment):
        seen.append(gc.isenabled())
        return alignment

    ontolink.match(shop, store, preset=presets.DEFAULT.with_stage(note), server=server)
    assert seen == [True]


def test_a_users_stage_fits_anywhere_in_the_default_pipeline(server, shop, store):
    def no_orders(_source, _target, alignment):
        return Alignment(pair for pair in alignment if not pair.source.endswith("#Order"))

    plain = ontolink.match(shop, store, server=server).pairs()
    expected = {pair for pair in plain if pair[0] != SHOP + "Order"}
    assert expected < plain
    for step in ("NeighbourMatcher", "LinkerScorer", "ConfidenceFilter", "MaxWeightExtractor"):
        preset = presets.DEFAULT.with_stage(no_orders, after=step)
        assert ontolink.match(shop, store, preset=preset, server=server).pairs() == expected
    with pytest.raises(InputError, match="no step 'Scorer'; choose from RecallMatcher"):
        presets.DEFAULT.with_stage(no_orders, before="Scorer")


def test_a_huge_task_is_scored_in_parts(server, shop, store, monkeypatch):
    whole = ontolink.match(shop, store, server=server)
    monkeypatch.setattr("ontolink.matching.features.pairs_to_problem._PAIRS_PER_PART", 5)
    assert ontolink.match(shop, store, server=server).pairs() == whole.pairs()


def test_awkward_shapes_are_matched(server):
    size = 3000  # Deeper than Python's recursion limit.

    def graph(side):
        ring = (
            Entity(f"{side}:{n}", Kind.CLASS, (Name(f"level {n}"),), parents=(f"{side}:{(n + 1) % size}",))
            for n in range(size)
        )
        alike = (Entity(f"{side}:a{n}", Kind.CLASS, (Name("same"),), parents=(f"{side}:0",)) for n in range(size))
        long = Entity(f"{side}:long", Kind.CLASS, (Name("very " * 200_000),))
        return Graph([*ring, *alike, long], disjoint_groups=[(f"{side}:0", f"{side}:long")])

    found = ontolink.match(graph("s"), graph("t"), server=server).pairs()
    assert found >= {(f"s:{name}", f"t:{name}") for name in (*range(size), "long")}


def test_cardinality_many_keeps_a_certain_pairs_rivals(server):
    pair = graphs(classes("heart valve", "gout"), classes("heart valve", "heart valves", "gout"))
    assert len(ontolink.match(*pair, server=server)) == 2
    assert len(ontolink.match(*pair, cardinality="many", server=server)) == 3


def test_other_languages_use_the_multilingual_encoder(server, caplog, shop, store):
    pair = graphs(classes("Fahrrad", "Kunde", "Rechnung", language="@de"), classes("自行车", "顾客", "天气"))
    with caplog.at_level("INFO", "ontolink"):
        assert labelled(ontolink.match(*pair, server=server)) == {("Fahrrad", "自行车"), ("Kunde", "顾客")}
    assert "multilingual" in caplog.text
    assert not needs_multilingual(shop, store)


@pytest.mark.parametrize("preset", ["fine-tom", "tom"])
def test_presets(server, shop, store, preset):
    scores = ontolink.evaluate(ontolink.match(shop, store, preset=preset, server=server), REFERENCE).overall
    assert scores.correct >= 8
    assert scores.precision > 0.8


def test_selections(server, shop, store):
    def sources(**selection):
        return {
            source for source, _ in local_pairs(ontolink.match(shop, store, only=Selection(**selection), server=server))
        }

    assert sources(kinds=(Kind.OBJECT_PROPERTY,)) == {"placedBy"}
    assert sources(branches=("Bicycle", "bike")) == {
        f"{sort}Bicycle" for sort in ("", "Mountain", "Electric", "Childrens")
    }
    assert sources(prefixes=(STORE + "C11",)) == {"Order"}
    with pytest.raises(InputError, match="no term 'Unicorn'"):
        sources(branches=("Unicorn",))


def test_rescoring_adds_and_drops_nothing(server, shop, store):
    given = Alignment(
        [Correspondence(SHOP + "DiscBrake", STORE + "C08", 0.1), Correspondence(SHOP + "Order", STORE + "C02")]
    )
    right, wrong = ontolink.rescore(shop, store, given, server=server)
    assert right.confidence > 0.5 > wrong.confidence
