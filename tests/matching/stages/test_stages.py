import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from ontolink import Alignment, Correspondence, Graph, read_alignment, stages
from ontolink.matching.features.certain import certain_and_doubtful
from support import REFERENCE, graphs, local_pairs

EMPTY = Graph([])


def split(source, target):
    pipeline = stages.Pipeline([stages.RecallMatcher(), stages.ConfidenceSplitter()])
    return certain_and_doubtful(pipeline(*graphs(source, target)))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (":HeartValve a owl:Class .", ':y a owl:Class ; rdfs:label "heart_valve" .'),
        (':x a owl:Class ; rdfs:label "Café" .', ':y a skos:Concept ; skos:prefLabel "inn" ; skos:altLabel "cafe" .'),
        (':x rdfs:label "心脏瓣膜" .', ':y rdfs:label "心脏瓣膜" .'),
        (':x rdfs:label "cat" ; skos:altLabel "lynx" .', ':y rdfs:label "cat" . :z rdfs:label "lynx" .'),
        (':x rdfs:label "IFN-γ ≥ 1,000" .', ':y rdfs:label "IFN gamma >= 1000" .'),
    ],
)
def test_unambiguous_equal_names_are_certain(source, target):
    certain, result = split(source, target)
    assert (len(certain), len(result)) == (1, 0)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (':x rdfs:label "ALS" .', ':y rdfs:label "Alice syndrome" ; oio:hasExactSynonym "ALS" .'),
        (':x rdfs:label "limb" .', ':y rdfs:label "leg" ; oio:hasBroadSynonym "limb" .'),
        (':x rdfs:label "leg" .', ':y rdfs:label "limb" ; oio:hasNarrowSynonym "leg" .'),
        (':x rdfs:label "bank" .', ':y rdfs:label "bank" . :z rdfs:label "Bank" .'),
        (':x rdfs:label "feline" ; skos:altLabel "cat", "lynx" .', ':y rdfs:label "cat" . :z rdfs:label "lynx" .'),
        (':x rdfs:label "leukemia t(8;21)" .', ':y rdfs:label "leukemia t(9;22)" .'),
        (':x rdfs:label "cell CD4+" .', ':y rdfs:label "cell CD4-" .'),
        (':x rdfs:label "age ≥ 18" .', ':y rdfs:label "age ≤ 18" .'),
        (':x rdfs:label "frozen at -80 C" .', ':y rdfs:label "frozen at 80 C" .'),
        (':x rdfs:label "CD8- T cell" .', ':y rdfs:label "CD8 T cell" .'),
        (':x rdfs:label "(−)-carvone" .', ':y rdfs:label "carvone" .'),
        (':x rdfs:label "Gift"@de .', ':y rdfs:label "gift"@en .'),
        (':x rdfs:label "сердечный клапан" .', ':y rdfs:label "клапан сердечный" .'),
        (':x rdfs:label "心脏瓣膜" .', ':y rdfs:label "心脏的瓣膜" .'),
    ],
)
def test_doubtful_pairs_go_to_the_model(source, target):
    certain, result = split(source, target)
    assert not len(certain)
    assert ("x", "y") in local_pairs(result)


def test_only_compatible_kinds_and_no_borrowed_terms_are_paired():
    certain, result = split(
        ":Author a owl:Class . foaf:Person a owl:Class . :Persons a owl:Class .",
        ":author a owl:ObjectProperty . foaf:Person a owl:Class . :Person a owl:Class .",
    )
    assert [(cell.source, cell.target) for cell in result] == [("http://a.example/Persons", "http://b.example/Person")]
    assert not len(certain)


def test_a_graph_matches_itself_apart_from_what_it_borrows(shop):
    certain = stages.RecallMatcher()(shop, shop, Alignment()).pairs()
    assert certain == {(entity.iri, entity.iri) for entity in shop if "foaf" not in entity.iri}


@pytest.mark.parametrize("top_k", [1, 2])
def test_top_k_holds_in_both_directions(top_k):
    def valves(*sorts):
        return " ".join(f':{sort} rdfs:label "heart valve {sort}" .' for sort in sorts)

    sides = graphs(valves("mitral", "aortic", "tricuspid", "pulmonary"), valves("mitrale", "aorta", "cuspid", "pulmo"))
    for pair in (sides, sides[::-1]):
        found = stages.RecallMatcher(top_k=top_k)(*pair, Alignment())
        assert 4 * top_k <= len(found) <= 8 * top_k - 4
        assert all(list(iris).count(iri) >= top_k for iris in (found.sources, found.targets) for iri in iris)


def test_splitter_marks_the_certain_and_drops_their_rivals():
    cells = [Correspondence("a", "x", 1.0), Correspondence("a", "y", 0.9), Correspondence("b", "z", 0.5)]
    marked = stages.ConfidenceSplitter()(EMPTY, EMPTY, Alignment(cells))
    assert list(map(list, certain_and_doubtful(marked))) == [[cells[0]], [cells[2]]]
    assert not stages.CertainMerger()(EMPTY, EMPTY, marked).evidence
    assert list(stages.ConfidenceSplitter(keep_rivals=True)(EMPTY, EMPTY, Alignment(cells))) == cells
    assert list(stages.ConfidenceFilter(0.9)(EMPTY, EMPTY, Alignment(cells))) == cells[:2]


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 7), st.integers(0, 7)),
        st.integers(0, 4).map(lambda n: n / 4) | st.integers(0, 1000).map(lambda n: n / 1000),
    ),
    st.randoms(),
)
def test_extractor_equals_a_dense_solver_in_any_order(weights, random):
    cells = [Correspondence(f"s{row}", f"t{column}", weight) for (row, column), weight in weights.items()]
    chosen = list(stages.MaxWeightExtractor()(EMPTY, EMPTY, Alignment(cells)))
    dense = np.zeros((8, 8))
    for cell, weight in weights.items():
        dense[cell] = weight
    assert sum(cell.confidence for cell in chosen) == pytest.approx(dense[linear_sum_assignment(-dense)].sum())
    assert len({cell.source for cell in chosen}) == len({cell.target for cell in chosen}) == len(chosen)
    random.shuffle(cells)
    assert list(stages.MaxWeightExtractor()(EMPTY, EMPTY, Alignment(cells))) == chosen


def every_stage(server):
    reference = read_alignment(REFERENCE)
    return [
        stages.RecallMatcher(),
        stages.CertaintyCheck(),
        stages.ConfidenceSplitter(),
        stages.EncoderScorer(server),
        stages.ClassifierScorer(server),
        stages.LinkerScorer(server),
        stages.WordOverlapMatcher(),
        stages.ContentMatcher(),
        stages.MeaningMatcher(server),
        stages.NeighbourMatcher(),
        stages.ContenderFilter(affordable=0),
        stages.GivenCandidates(reference),
        stages.KnownPairs(reference),
        stages.ConflictFilter(),
        stages.JudgeScorer(lambda one, other: one.label == other.label, threshold=0.3),
        stages.SharedTargetScorer(stages.LinkerScorer(server)),
        stages.BestTargetExtractor(),
        stages.InexactFilter(server),
        stages.BroaderMatcher(server),
        stages.ReferenceSampler(),
        stages.NegativeSampler(reference),
        stages.ConfidenceFilter(0.5),
        stages.CertainMerger(),
        stages.MaxWeightExtractor(),
        stages.Pipeline([stages.ConfidenceFilter(0.5)]),
    ]


def test_every_stage_keeps_the_contract(server, shop, store):
    tested = every_stage(server)
    assert {stage.name for stage in tested} == set(stages.__all__) - {"Stage"}
    candidates = stages.RecallMatcher()(shop, store, Alignment())
    before = [(cell, cell.evidence) for cell in candidates]
    for stage in tested:
        assert isinstance(stage(shop, store, Alignment()), Alignment)
        result = stage(shop, store, candidates)
        assert len(result)
        assert all(0 <= cell.confidence <= 1 for cell in result)
        assert list(stage(shop, store, candidates)) == list(result)
        assert [(cell, cell.evidence) for cell in candidates] == before
        if stage.name.endswith("Scorer"):
            assert result.pairs() >= candidates.pairs()
            assert result.evidence.keys() > candidates.evidence.keys()


def test_a_stage_depends_only_on_the_pairs_that_it_is_given(server, shop, store):
    """Rebuilding an alignment pair by pair, as a user's stage or a Java pipeline does, must lose nothing."""
    candidates = stages.Pipeline([stages.RecallMatcher(), stages.ConfidenceSplitter()])(shop, store)
    certain = certain_and_doubtful(candidates)[0]
    assert len(certain)
    for stage in every_stage(server):
        result, rebuilt = stage(shop, store, candidates), stage(shop, store, Alignment(candidates))
        assert [(cell, cell.evidence) for cell in result] == [(cell, cell.evidence) for cell in rebuilt]
        if not stage.name.endswith("Sampler"):
            assert set(certain) <= set(result), stage.name
