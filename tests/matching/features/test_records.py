import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ontolink
from ontolink.matching.features.cells import as_quantity
from support import graph_from


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,299.50", "1299,5"),
        ("$1,299.50", "1.299,50 EUR"),
        ("0.125", "0,125"),
        ("1971-03-09", "9 March 1971"),
        ("1971-03-09T10:00:00Z", "03/09/1971"),
        ("1993-01-01", "1993"),
    ],
)
def test_one_quantity_in_two_notations(one, other):
    assert as_quantity(one) == as_quantity(other)


@given(st.text("01,.- /$amr'", max_size=14))
def test_any_text_is_a_quantity_or_not_a_number(text):
    number, day = as_quantity(text)
    assert day >= 0
    assert math.isnan(number) or any(map(str.isdigit, text))


PEOPLE = [
    (f"{given} {family}", 1950 + 3 * number, town)
    for number, (given, family, town) in enumerate(
        zip(
            ["Ines", "Tomas", "Wen", "Maya", "Olu", "Karin", "Pavel", "Noor", "Hugo", "Lena", "Sami", "Rosa"],
            [
                "Okafor",
                "Lindqvist",
                "Abernathy",
                "Rao",
                "Bello",
                "Vogel",
                "Novak",
                "Haddad",
                "Marsh",
                "Koch",
                "Aalto",
                "Ferri",
            ],
            ["Leeds", "Malmo", "Perth", "Pune", "Lagos", "Bonn", "Brno", "Amman", "York", "Kiel", "Oulu", "Pisa"],
            strict=True,
        )
    )
]


def test_columns_decide_between_records_of_one_name(server):
    left = [*PEOPLE, ("Ada Brook", 1931, "Derby"), ("Ada Brook", 1999, "Truro"), ("Jon Hale", 1940, "Ely")]
    right = [*PEOPLE, ("Ada Brook", 1999, "Truro"), ("Ada Brook", 1931, "Derby"), ("Jon Hale", 2004, "Cork")]
    source = "id,name,born,town\n" + "".join(f"a{n},{p[0]},{p[1]}-04-17,{p[2]}\n" for n, p in enumerate(left))
    target = "id,name,city,dob\n" + "".join(f"b{n},{p[0]},{p[2]},17.04.{p[1]}\n" for n, p in enumerate(right))
    found = {
        (pair.source, pair.target): pair.confidence
        for pair in ontolink.match(graph_from(source), graph_from(target), server=server)
    }
    assert found.keys() >= {*((f"a{n}", f"b{n}") for n in range(len(PEOPLE))), ("a12", "b13"), ("a13", "b12")}
    assert found.get(("a14", "b14"), 0) < min(found["a12", "b13"], 0.9)


def test_model_codes_agree_however_they_are_punctuated(server):
    source = "id,name,price\n1,Orbix Tripod TRP-X410,59\n2,Orbix Tripod TRP-X820,99\n3,Velda Kettle KT/77-B,25\n"
    target = "id,name,price\na,TRPX820 Orbix camera tripod,98\nb,TRPX410 Orbix camera tripod,60\n"
    target += "c,Velda KT77B jug kettle,24\n"
    found = ontolink.match(graph_from(source), graph_from(target), server=server).pairs()
    assert found == {("1", "b"), ("2", "a"), ("3", "c")}
