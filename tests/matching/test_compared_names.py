import pytest

from ontolink.data.graph import Entity, Graph, Kind, Name
from ontolink.data.vocabulary import SKOS
from ontolink.matching.compared_names import with_compared_names

PLAIN = {"x1": "Harbour", "x2": "Ferry", "x3": "Lighthouse", "x4": "Anchor", "x5": "Buoy"}


def terms(labels, *more):
    labels = labels if isinstance(labels, dict) else {f"row{number:02}": text for number, text in enumerate(labels)}
    return Graph([*(Entity(iri, Kind.CONCEPT, (Name(text),)) for iri, text in labels.items()), *more])


@pytest.mark.parametrize(
    ("iri", "label", "compared"),
    [
        ("http://example.org/icd/b15-b19", "Viral hepatitis (B15-B19)", "Viral hepatitis"),
        ("B05", "B05 - Measles", "Measles"),
        ("ICD:B05.1", "B05.1: Measles with meningitis", "Measles with meningitis"),
        ("GO:0007049", "cell cycle [GO:0007049]", "cell cycle"),
        ("4711", "4711 Retail sale", "Retail sale"),
        ("NZ", "New Zealand (NZ)", "New Zealand"),
        ("7", "[7] Transport", "Transport"),
        ("17", "influenza A (H1N1)", "influenza A (H1N1)"),
        ("B12", "vitamin B12", "vitamin B12"),
        ("HIV", "HIV infection", "HIV infection"),
        ("2", "2 door car", "2 door car"),
        ("http://example.org/L1_vertebra", "L1 vertebra", "L1 vertebra"),
    ],
)
def test_a_code_that_repeats_the_id_is_left_out(iri, label, compared):
    graph = terms({**PLAIN, iri: label})
    assert [name.text for name in with_compared_names(graph)[iri].names] == [compared]
    assert graph[iri].label == label


def test_a_code_that_repeats_the_notation_is_left_out_in_every_language():
    names = (Name("T4 Ship", language="en"), Name("T4 Schiff", language="de"))
    ship = Entity("urn:ship", Kind.CONCEPT, names, values=((SKOS + "notation", "T4"),))
    assert [name.text for name in with_compared_names(terms(PLAIN, ship))["urn:ship"].names] == ["Ship", "Schiff"]


@pytest.mark.parametrize("form", ["S{n}_{text}", "S{n} {text}", "{n}. {text}", "0{n}.1 {text}", "{text} (Q{n}0)"])
def test_codes_that_nearly_every_label_has_are_left_out(form):
    coded = [form.format(n=number, text=text) for number, text in enumerate(PLAIN.values(), 1)]
    assert [entity.label for entity in with_compared_names(terms([*coded, "Thing"]))] == [*PLAIN.values(), "Thing"]


@pytest.mark.parametrize(
    "labels",
    [
        ["C1 vertebra", "C2 vertebra", "T1 vertebra", "L5 vertebra"],
        ["influenza A (H1N1)", "influenza A (H3N2)", "influenza A (H5N1)"],
        ["Alien (1979)", "Heat (1995)", "Up (2009)"],
        ["12 High Street", "7 Mill Lane", "140 Station Road"],
        ["Turntable - PSLX350H", "Speaker - AM53BK", "Switch - SBV40S", "Remote - R2"],
        ["Salem (OR)", "Portland (OR)", "Austin (TX)", "Dallas (TX)"],
        list(PLAIN.values()),
    ],
)
def test_numbers_that_mean_something_stay(labels):
    graph = terms(labels)
    assert with_compared_names(graph) is graph


def test_a_code_that_tells_two_labels_apart_stays_in_a_synonym():
    compared = with_compared_names(terms({"1.9": "1.9 Other", "2.9": "2.9 Other"}))
    assert [name.text for name in compared["2.9"].names] == ["Other", "2.9 Other"]


def test_a_name_stands_in_for_a_label_that_is_only_a_code():
    def unit(code, **fields):
        return Entity(f"urn:{code}", Kind.CONCEPT, (Name(code),), **fields)

    graph = terms(
        PLAIN,
        unit("KGM", values=(("urn:o#hasMakerCode", "Acme"), ("urn:o#hasUnitName", "kilogram"))),
        unit("U0017", definitions=("Nautical mile.",)),
        unit("U0018", definitions=("The distance that light travels in a vacuum in the course of one Julian year.",)),
        unit("URL", definitions=("A data type.",)),
        Entity("urn:0019", values=(("urn:o#displayTitle", "fathom"),)),
        Entity("urn:0020", values=(("urn:o#first_name", "Ada"),)),
    )
    compared = with_compared_names(graph)
    labels = [compared[f"urn:{code}"].label for code in ("KGM", "U0017", "U0018", "URL", "0019", "0020")]
    assert labels == ["kilogram", "Nautical mile", "U0018", "URL", "fathom", ""]
    assert Name("KGM") in compared["urn:KGM"].names


def test_a_description_that_many_share_names_none():
    genes = Graph(Entity(code, names=(Name(code),), definitions=("human gene",)) for code in ("TP53", "BRCA1", "CDK2"))
    assert with_compared_names(genes) is genes
