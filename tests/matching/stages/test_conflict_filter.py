import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolink import Alignment, Correspondence, Graph, stages
from ontolink.data.graph import Entity, Kind, Name
from ontolink.matching.conflicts import rules
from ontolink.matching.stages.known_pairs import ACCEPTED
from support import graphs, local_pairs

A, B = "http://a.example/", "http://b.example/"


def restricted(owner, predicate, restriction, relation="rdfs:subClassOf"):
    return f":{owner} {relation} [ a owl:Restriction ; owl:onProperty :{predicate} ; owl:{restriction} ] . "


def same_names(names):
    """Pair entities of one name, from the strongest pair to the weakest."""
    return Alignment(Correspondence(A + name, B + name, 0.9 - rank / 100) for rank, name in enumerate(names.split()))


def filtered(source, target, names):
    declared = " ".join(f":{name} a owl:{'Class' if name.istitle() else 'ObjectProperty'} ." for name in names.split())
    return stages.ConflictFilter()(*graphs(declared + source, declared + target), same_names(names))


APART = ":Ship owl:disjointWith :Port . "
# The source's axioms, the target's, and the pairs. The last pair conflicts with all the others together.
CONFLICTS = {
    "parents": (APART, ":Ship rdfs:subClassOf :Port .", "Ship Port"),
    "a parent that is only mentioned": (
        ":Ship rdfs:subClassOf foaf:Agent . foaf:Agent owl:disjointWith foaf:Document .",
        ":Ship rdfs:subClassOf foaf:Document .",
        "Ship",
    ),
    "domains": (APART + ":owns rdfs:domain :Ship .", ":owns rdfs:domain :Port .", "Port owns"),
    "an inverse's range": (
        APART + ":owns rdfs:domain :Ship .",
        ":owns owl:inverseOf :of . :of rdfs:range :Port .",
        "Port owns",
    ),
    "a symmetric property": (
        APART + ":nears rdfs:domain :Ship ; rdfs:range :Port .",
        ":nears a owl:SymmetricProperty .",
        "nears",
    ),
    "some value and a domain": (
        APART + ":owns rdfs:domain :Ship .",
        restricted("Port", "owns", "minCardinality 1"),
        "Port owns",
    ),
    "some value and a range": (
        APART + ":owns rdfs:range :Ship .",
        restricted("Firm", "owns", "someValuesFrom :Port"),
        "Port owns",
    ),
    "some value and only others": (
        APART + restricted("Firm", "owns", "allValuesFrom :Ship"),
        restricted("Firm", "owns", "someValuesFrom :Port"),
        "Port Firm owns",
    ),
    "every case of a union": (
        ":Port owl:disjointWith :Ship, :Raft . :Craft rdfs:subClassOf [ owl:unionOf (:Ship :Raft) ] .",
        ":Craft rdfs:subClassOf :Port .",
        "Port Craft",
    ),
    "a definition": (
        APART + restricted("Ship", "sails", "someValuesFrom :Sea", "owl:equivalentClass"),
        restricted("Port", "sails", "someValuesFrom :Sea"),
        "Port Sea sails",
    ),
    "an intersection": (
        APART + ":Ship owl:equivalentClass [ owl:intersectionOf (:Craft :Big) ] .",
        ":Port rdfs:subClassOf :Craft, :Big .",
        "Port Craft Big",
    ),
    "a complement": (
        ":Ship rdfs:subClassOf [ owl:complementOf :Port ] .",
        ":Ship rdfs:subClassOf :Port .",
        "Ship Port",
    ),
    "counts": (restricted("Ship", "has", "minCardinality 3"), restricted("Ship", "has", "cardinality 2"), "Ship has"),
    "two values of a functional property": (
        APART + ":owns a owl:FunctionalProperty . " + restricted("Firm", "owns", "someValuesFrom :Ship"),
        restricted("Firm", "owns", "someValuesFrom :Port"),
        "Port Firm owns",
    ),
    "the way back along an inverse functional property": (
        APART + ":owns a owl:InverseFunctionalProperty . " + restricted("Ship", "owns", "someValuesFrom :Flag"),
        ":of owl:inverseOf :owns . " + restricted("Flag", "of", "someValuesFrom :Port"),
        "Port Flag owns",
    ),
    "a counted transitive property": (":in a owl:FunctionalProperty .", ":in a owl:TransitiveProperty .", "in"),
    "a number and a date": (":age rdfs:range xsd:int .", ":age rdfs:range xsd:date .", "age"),
}


@pytest.mark.parametrize("kind", CONFLICTS)
def test_the_weakest_pair_of_a_conflict_goes_and_names_the_others(kind):
    source, target, names = CONFLICTS[kind]
    *stronger, weakest = names.split()
    result = filtered(source, target, f"Idle {names}")
    assert local_pairs(result) == {(name, name) for name in ("Idle", *stronger)}
    (conflict,) = result.conflicts
    assert (conflict.source, conflict.target) == (A + weakest, B + weakest)
    assert set(conflict.stronger_pairs) == {(A + name, B + name) for name in stronger}


@pytest.mark.parametrize(
    ("source", "target", "names"),
    [
        (":owns rdfs:domain :Ship .", ":owns rdfs:domain :Port .", "Ship Port owns"),
        (APART + ":owns rdfs:domain :Ship .", ":owns <https://schema.org/domainIncludes> :Port .", "Ship Port owns"),
        (APART + ":owns rdfs:domain [ owl:unionOf (:Ship :Port) ] .", ":owns rdfs:domain :Port .", "Ship Port owns"),
        (APART + ":owns rdfs:range :Ship .", restricted("Firm", "owns", "allValuesFrom :Port"), "Port Firm owns"),
        (
            APART + restricted("Ship", "flies", "hasValue :red", "owl:equivalentClass"),
            restricted("Port", "flies", "hasValue :blue"),
            "Port flies",
        ),
        (APART + ":Ship rdfs:subClassOf :Port .", "", "Ship Port"),
        (restricted("Ship", "has", "minCardinality 2") + restricted("Ship", "has", "maxCardinality 1"), "", "Ship"),
        (APART + ":Ship rdfs:subClassOf _:loop . _:loop owl:complementOf _:loop .", "", "Ship Port"),
    ],
)
def test_what_is_no_contradiction_of_the_pairs_stays(source, target, names):
    result = filtered(source, target, names)
    assert (len(result), result.conflicts) == (len(names.split()), ())


@pytest.mark.parametrize(("required", "kept"), [("", 1), (restricted("Ship", "age", "cardinality 1"), 0)])
def test_a_number_may_be_a_text_unless_a_class_needs_the_value(required, kept):
    pair = graphs(
        *(f":age a owl:DatatypeProperty ; rdfs:range xsd:{each}" for each in ("int ." + required, "string ."))
    )
    assert len(stages.ConflictFilter()(*pair, same_names("age"))) == kept


def test_the_reason_names_the_stronger_pair_and_the_disjoint_classes():
    (conflict,) = filtered(*CONFLICTS["domains"]).conflicts
    assert conflict.reason == (
        'Together with "Port" = "Port", it would make whatever has "owns" both "Port" and "Ship", which are disjoint.'
    )


def test_one_pair_gives_way_to_many_that_it_would_keep_out():
    ships = ["Ferry", "Tanker", "Trawler", "Yacht"]
    source, target = (" ".join(f":{ship} rdfs:subClassOf :{parent} ." for ship in ships) for parent in ("Ship", "Port"))
    result = filtered(APART + source, target, " ".join(["Port", *ships]))
    assert local_pairs(result) == {(ship, ship) for ship in ships}


def test_an_accepted_pair_stays_and_the_other_goes():
    source, target, names = CONFLICTS["parents"]
    accepted = Alignment([Correspondence(A + "Port", B + "Port", 0.1, evidence={ACCEPTED: 1})])
    result = stages.ConflictFilter()(*graphs(source, target), accepted.union(same_names(names)))
    assert local_pairs(result) == {("Port", "Port")}


def test_instances_of_disjoint_classes_are_not_the_same():
    pair = graphs(APART + ":victoria a :Ship .", ":victoria a :Port .")
    assert local_pairs(stages.ConflictFilter()(*pair, same_names("victoria Port"))) == {("Port", "Port")}


@pytest.mark.parametrize("kind", ["parents", "an inverse's range", "some value and a range"])
def test_large_ontologies_still_have_their_hierarchy_domains_and_ranges_checked(kind, monkeypatch):
    monkeypatch.setattr(rules, "MAX_AXIOMS_CHECKED_IN_FULL", -1)
    assert len(filtered(*CONFLICTS[kind]).conflicts) == 1


def test_bare_ids_are_each_graphs_own():
    def numbered(*labels, **fields):
        entities = (Entity(str(number), Kind.CLASS, (Name(label),)) for number, label in enumerate(labels))
        return Graph(entities, **fields)

    pair = numbered("ship", "port", disjoint_groups=[("0", "1")]), numbered("harbour", "vessel")
    crossed = Alignment([Correspondence("0", "1"), Correspondence("1", "0"), Correspondence("0", "0", 0.5)])
    (conflict,) = stages.ConflictFilter()(*pair, crossed).conflicts
    assert '"port" = "harbour"' in conflict.reason


NODE_PAIRS = st.lists(
    st.tuples(st.integers(0, 4), st.integers(0, 4)).filter(lambda pair: pair[0] != pair[1]), max_size=4
)


@given(
    st.tuples(NODE_PAIRS, NODE_PAIRS),
    st.tuples(NODE_PAIRS, NODE_PAIRS),
    st.lists(st.tuples(*[st.integers(0, 4)] * 2), unique=True),
)
def test_the_conflict_filter_equals_a_naive_reasoner(subclasses, disjoints, pairs):
    edges, groups = (
        [[(f"{s}{a}", f"{s}{b}") for a, b in side] for s, side in zip("st", sides, strict=True)]
        for sides in (subclasses, disjoints)
    )

    def unsatisfiable(equivalences):
        above = {(f"{side}{n}",) * 2 for side in "st" for n in range(5)} | {*edges[0], *edges[1], *equivalences}
        above |= {(right, left) for left, right in equivalences}
        while more := {(a, d) for (a, b), (c, d) in itertools.product(above, above) if b == c} - above:
            above |= more
        return {node for node, one in above for a, b in groups[0] + groups[1] if one == a and (node, b) in above}

    expected, exempt = [], set()
    for pair in (named := [(f"s{a}", f"t{b}") for a, b in pairs]):
        if unsatisfiable([]).intersection(pair):
            exempt.add(pair)
        elif unsatisfiable([*expected, pair]) == unsatisfiable(expected):
            expected.append(pair)
    sides = [
        Graph(
            (Entity(f"{s}{n}", Kind.CLASS, parents=tuple(b for a, b in up if a == f"{s}{n}")) for n in range(5)),
            disjoint_groups=apart,
        )
        for s, up, apart in zip("st", edges, groups, strict=True)
    ]
    weakening = Alignment(Correspondence(*pair, 1 - rank / 100) for rank, pair in enumerate(named))
    assert stages.ConflictFilter()(*sides, weakening).pairs() == {*expected, *exempt}
