import io

import numpy as np
import requests

import ontolink
from ontolink import Alignment, Correspondence
from ontolink.formats.alignments.alignment_xml import read_alignment_xml
from ontolink.matching.broader.candidates import BroaderCandidates
from ontolink.matching.broader.choice import BroaderExamples, fit_weights, probabilities
from support import graph_from

TERMS = """id,label,parent
d,disease,
l,lung disease,d
p,pneumonia,l
a,asthma,l
k,kidney disease,d
s,kidney stone,k
"""


def test_a_source_without_an_equivalent_gets_its_closest_broader_target(server):
    codes = graph_from(
        "id,label,parent\n1,lung disease,\n2,pneumonia,1\n3,aspiration pneumonia,2\n4,silicosis,1\n"
        "5,polycystic kidney disease,\n6,gearbox,\n"
    )
    result = ontolink.match(codes, graph_from(TERMS), broader=True, server=server)
    assert result.pairs() == {("1", "l"), ("2", "p")}
    assert result.pairs("<") == {("3", "p"), ("4", "l"), ("5", "k")}
    assert all(0.1 <= cell.confidence < 1 for cell in result if cell.relation == "<")


def test_a_curators_word_on_broader_targets_stands(server):
    codes = graph_from(
        "id,label,parent\n1,lung disease,\n2,silicosis,1\n3,asbestosis,1\n4,byssinosis,1\n5,siderosis,1\n"
    )
    denial = {"predicate_id": "skos:broadMatch", "predicate_modifier": "Not"}
    no_term = {"predicate_id": "skos:broadMatch", "object_id": "sssom:NoTermFound"}
    known = [
        Correspondence("2", "l", relation="?", records=(denial,)),
        Correspondence("3", "", relation="?", records=(no_term,)),
        Correspondence("4", "d", relation="<"),
        Correspondence("5", "l", relation="%"),
    ]
    result = ontolink.match(codes, graph_from(TERMS), known=Alignment(known), broader=True, server=server)
    assert result.pairs("<") - {("2", "d"), ("2", "a"), ("2", "p")} == {("4", "d"), ("5", "l")}


def test_fitting_finds_the_feature_that_tells_and_the_chance_of_none():
    chance, sources = np.random.default_rng(0), np.arange(200).repeat(3)
    is_marked = np.arange(600) % 3 == 0
    is_right = is_marked & (sources % 4 > 0)
    candidates = BroaderCandidates(sources, sources, {"mark": is_marked * 1.0, "ancestor": chance.random(600)})
    found = probabilities(candidates, fit_weights([BroaderExamples(candidates, is_right, 1)]))
    assert abs(found[is_marked].mean() - 0.75) < 0.05
    assert found[~is_marked].max() < 0.05


def test_the_servers_match_takes_broader_and_many_to_one(server):
    codes = "id,label\n1,pneumonia\n2,Pneumonias\n3,polycystic kidney disease\n"
    parameters = '{"ontolink.broader": "true", "ontolink.cardinality": "many-to-one"}'
    files = {"source": ("a.csv", codes), "target": ("b.csv", TERMS), "parameters": ("parameters", parameters)}
    reply = read_alignment_xml(io.BytesIO(requests.post(f"{server.url}/match", files=files).content), "reply")
    assert (reply.pairs(), reply.pairs("<")) == ({("1", "p"), ("2", "p")}, {("3", "k")})


def test_a_broader_name_is_no_equivalent_unless_a_synonym_or_a_judge_says_so(server):
    codes = graph_from("id,label,synonyms\n1,viral pneumonia,\n2,allergic asthma,asthma\n3,chronic kidney disease,\n")
    confirmed = {"JudgeAnswer": 1.0, "JudgeScorer": 0.9}
    pairs = [
        Correspondence("1", "p", 0.6),
        Correspondence("2", "a", 0.6),
        Correspondence("3", "k", 0.9, "=", confirmed),
    ]
    kept = ontolink.stages.InexactFilter(server)(codes, graph_from(TERMS), Alignment(pairs))
    assert kept.pairs() == {("2", "a"), ("3", "k")}
