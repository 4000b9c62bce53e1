import random

import numpy as np
import pytest

from ontolink import Alignment, Correspondence, Graph, stages
from ontolink.base.errors import InputError
from ontolink.data.graph import Entity, Kind, Name
from ontolink.data.judgements import JUDGE_ANSWER
from ontolink.matching.features.certain import set_aside
from ontolink.matching.judging.worth import worth_asking
from ontolink.matching.stages.judge_scorer import JudgeScorer
from ontolink.matching.stages.known_pairs import ACCEPTED

THRESHOLD = 0.3


def numbered(side, parents=None):
    def entity(number):
        above = tuple(f"{side}:{parent}" for parent in (parents or {}).get(number, ()))
        return Entity(f"{side}:{number}", Kind.CLASS, (Name(f"term {number}"),), parents=above)

    return Graph(map(entity, range(300)))


SOURCE, TARGET = numbered("s"), numbered("t")


def scored(confidences):
    """Add ten certain pairs and ten hopeless ones, on which a judge can be tested."""
    clear = {(n, n): 1.0 for n in range(280, 290)} | {(n, n - 1): 0.001 for n in range(291, 300)}
    pairs = Alignment(Correspondence(f"s:{a}", f"t:{b}", p) for (a, b), p in (clear | confidences).items())
    return set_aside(pairs, pairs.confidences == 1)


def same_number(source, target):
    return source.label == target.label


def judged(pairs, judge, questions, graphs=(SOURCE, TARGET), **settings):
    asked = []

    def noting(source, target):
        asked.append((source.iri, target.iri))
        return judge(source, target)

    result = JudgeScorer(noting, questions, threshold=THRESHOLD, **settings)(*graphs, pairs)
    assert len(set(asked)) == len(asked) <= questions
    assert result.pairs() == pairs.pairs()
    return {(int(cell.source[2:]), int(cell.target[2:])): cell for cell in result}, asked


def calibrated(seed):
    chance = random.Random(seed)
    confidences = {n: chance.uniform(0.02, 0.98) for n in range(130)}
    return scored({(n, n if chance.random() < p else n + 140): p for n, p in confidences.items()})


def errors(cells):
    return sum((cell.confidence >= THRESHOLD) != (a == b) for (a, b), cell in cells.items())


def test_a_judge_helps_as_far_as_it_is_right():
    def errors_with(wrong_share, questions=100):
        chance = random.Random("judge")

        def judge(*pair):
            return same_number(*pair) != (chance.random() < wrong_share)

        return sum(errors(judged(calibrated(seed), judge, questions)[0]) for seed in range(5))

    without = errors_with(0, questions=0)
    assert errors_with(0) < without / 3
    assert errors_with(0.1) < without * 0.7
    assert errors_with(0.5) < without * 1.1


@pytest.mark.parametrize(
    "judge", [lambda *_: True, lambda *_: False, lambda *_: None, lambda *pair: not same_number(*pair)]
)
def test_a_useless_judge_changes_nothing_and_is_reported(judge, caplog):
    pairs = calibrated(0)
    cells, asked = judged(pairs, judge, 100)
    assert sorted(cell.confidence for cell in cells.values()) == sorted(pairs.confidences)
    assert "no better than guessing" in caplog.text
    assert len(asked) < 30


def test_an_answer_is_recorded_settles_rivals_and_is_not_a_persons():
    pairs = scored({(1, 1): 0.35, (1, 2): 0.25, (3, 1): 0.2})

    def silent_about_rivals(source, target):
        return None if (source.iri, target.iri) in {("s:1", "t:2"), ("s:3", "t:1")} else same_number(source, target)

    cells, _ = judged(pairs, silent_about_rivals, 20)
    assert cells[1, 1].evidence[JUDGE_ANSWER] == 1
    assert 0.8 < cells[1, 1].confidence < 1
    assert max(cells[1, 2].confidence, cells[3, 1].confidence) < 0.1
    assert not any(ACCEPTED in cell.evidence for cell in cells.values())
    with_many, _ = judged(pairs, silent_about_rivals, 20, cardinality="many")
    assert with_many[3, 1].confidence > 0.15


def test_an_answer_supports_the_neighbours():
    graphs = numbered("s", {2: [1]}), numbered("t", {2: [1]})
    pairs = scored({(1, 1): 0.3, (2, 2): 0.1, (3, 3): 0.1})
    cells, _ = judged(pairs, lambda *pair: None if pair[0].iri in ("s:2", "s:3") else same_number(*pair), 20, graphs)
    assert cells[2, 2].confidence > 1.5 * cells[3, 3].confidence


def test_a_judge_can_overturn_a_certain_pair_but_not_an_accepted_one():
    pairs = scored(
        {(1, 2): 1.0, (3, 4): 1.0} | {(n, n): 0.5 for n in range(10, 40)} | {(n, n + 99): 0.1 for n in range(50, 90)}
    )
    pairs = pairs.with_evidence({ACCEPTED: np.where(pairs.sources == "s:3", 1.0, np.nan)})
    cells, _ = judged(pairs, same_number, 100)
    assert cells[1, 2].confidence < THRESHOLD
    assert cells[3, 4].confidence == 1


def test_no_question_is_spent_on_a_pair_that_a_conflict_will_remove():
    source = Graph(numbered("s", {1: [280]}), disjoint_groups=[("s:280", "s:281")])
    _, asked = judged(scored({(1, 1): 0.3, (2, 2): 0.2}), same_number, 30, (source, numbered("t", {1: [281]})))
    assert ("s:2", "t:2") in asked
    assert ("s:1", "t:1") not in asked


def test_pairs_near_the_threshold_and_confident_losers_are_worth_most():
    worth = worth_asking([0.95, 0.31, 0.05, 0.25, 0.8], [True, True, False, False, False], THRESHOLD)
    assert np.argsort(-worth).tolist() == [4, 1, 3, 2, 0]


def test_what_is_no_judge_or_no_answer_is_refused():
    with pytest.raises(InputError, match="ChatJudge"):
        JudgeScorer("http://localhost/v1", threshold=THRESHOLD)
    with pytest.raises(InputError, match="not 'no'"):
        stages.Pipeline([JudgeScorer(lambda *_: "no", threshold=THRESHOLD)])(SOURCE, TARGET, calibrated(0))
