import random

from hypothesis import given
from hypothesis import strategies as st

import ontolink
from ontolink.data.graph import Entity, Name, Scope
from ontolink.linking.training_examples import make_examples
from ontolink.linking.vocabulary_terms import draw_terms
from ontolink.service.name_model import NameModel
from support import DIARY, PLACES, graph_from

COLOURS, ORGANS = ["red", "pale", "swollen", "small", "hard"], ["liver", "lung", "skin", "tongue", "spleen", "bone"]
ENTITIES = [Entity(organ, names=(Name(f"{organ} finding"),)) for organ in ORGANS] + [
    Entity(
        f"{how} {organ} {n}",
        names=(Name(f"{how} {organ} {n}"), Name(f"{organ} turned {how} {n}", Scope.EXACT)),
        parents=(organ,),
    )
    for how in COLOURS
    for organ in ORGANS
    for n in range(5)
]


@given(st.integers(0, 1000))
def test_a_drawn_terms_answer_is_its_own_entity_or_the_parent_of_a_removed_one(seed):
    graph, terms = draw_terms(ENTITIES, "findings", lambda entity: "red" not in entity.iri, 40, random.Random(seed))
    assert {entity.iri for entity in ENTITIES if "red" in entity.iri} <= set(graph.row_of)
    broader = [term.mentions[0].gold_ids for term in terms if term.mentions[0].relation == "broader"]
    assert len(broader) <= len(ENTITIES) - len(graph)
    assert all(gold in ORGANS for (gold,) in broader)
    assert all(term.mentions[0].gold_ids[0] in graph for term in terms)


def test_each_source_teaches_its_own_lesson(server):
    names = NameModel(server)
    terms = make_examples(ontolink.Vocabulary(ontolink.Graph(ENTITIES)), names).training[0]
    assert 0 < len(terms.broader) < terms.labels.count(1)
    news = ontolink.UnrelatedTexts(ontolink.Graph([Entity("1", names=(Name("back"),))]), ["He is back in town."])
    assert set(make_examples(news, names).training[0].labels) == {0}
    documents = list(ontolink.read_documents(DIARY)) * 5
    for complete in (False, True):
        sets = make_examples(ontolink.Corpus(PLACES, documents, complete=complete), names).training
        assert any(examples.name.endswith("raw") for examples in sets) == complete


def test_a_mapping_set_gives_terms_with_their_equal_or_else_broader_targets():
    source = graph_from("id,label\ns1,pushbike\ns2,tandem\ns3,canoe\n")
    target = graph_from("id,label\nt1,bicycle\nt2,vehicle\n")
    rows = [("s1", "t1", "="), ("s1", "t2", "<"), ("s2", "t1", "<"), ("s3", "t1", "%"), ("gone", "t1", "=")]
    pairs = ontolink.Alignment(ontolink.Correspondence(left, right, 1.0, relation) for left, right, relation in rows)
    documents = ontolink.Corpus.from_alignment(source, target, pairs).documents
    answers = {one.text: (one.mentions[0].gold, one.mentions[0].relation) for one in documents}
    assert answers == {"pushbike": (["t1"], "exact"), "tandem": (["t1"], "broader")}
