import csv
import io

import pyhornedowl
import pytest
import rdflib

import ontolink
from ontolink.base.errors import InputError
from support import SHOP, STORE, graph_from, graphs, succeed

TERMS = [
    ["id", "label", "synonyms", "description", "parent"],
    ["1", "vélo", "", "Two wheels, one saddle", ""],
    ["2", "mountain bike", "MTB|trail bike", "", "1"],
    ["3", "tandem", "", "", "Vélo"],
]


def table(rows, separator=",", **settings):
    csv.writer(text := io.StringIO(), delimiter=separator, **settings).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("syntax", ["owx", "ofn"])
def test_owl_syntaxes_give_the_same_alignment(server, store, syntax):
    converted = graph_from(pyhornedowl.open_ontology_from_string(STORE.read_text(), "rdf").save_to_string(syntax))
    assert list(ontolink.match(SHOP, converted, server=server)) == list(ontolink.match(SHOP, store, server=server))


def test_obo_term_list_and_rdf_give_the_same_alignment(server, shop):
    terms = [(1, "bike", None), (2, "mountain bike", 1), (3, "electric bike", 1), (4, "disk brake", None)]
    iri = "http://purl.obolibrary.org/obo/T_{}".format
    forms = [
        "".join(f"[Term]\nid: T:{n}\nname: {name}\n" + (f"is_a: T:{up}\n" if up else "") for n, name, up in terms),
        table([["IRI", "Name", "Parent"], *([iri(n), name, up and iri(up)] for n, name, up in terms)]),
        "".join(
            f'<{iri(n)}> a <{rdflib.OWL.Class}> ; <{rdflib.RDFS.label}> "{name}" '
            + (f"; <{rdflib.RDFS.subClassOf}> <{iri(up)}> .\n" if up else ".\n")
            for n, name, up in terms
        ),
    ]
    first, *others = (list(ontolink.match(shop, graph_from(form), server=server)) for form in forms)
    assert len(first) >= 3
    assert others == [first, first]


@pytest.mark.parametrize(
    "saved",
    [
        table(TERMS, ";"),
        table(TERMS, "\t", lineterminator="\r"),
        "\ufeff" + table(TERMS, quoting=csv.QUOTE_ALL),
        "sep=;\r\n" + table([["Base terms, 2026", "", ""], [], *TERMS[:2], [""] * 5, *TERMS[2:], []], ";"),
        table([[f" {heading.upper()} " for heading in TERMS[0]], *TERMS[1:]]),
        table([["", *reversed(row), ""] for row in TERMS]),
    ],
)
def test_term_lists_as_spreadsheets_save_them(saved):
    clean = graph_from(table(TERMS))
    assert [name.text for name in clean["2"].names] == ["mountain bike", "MTB", "trail bike"]
    assert clean["2"].parents == clean["3"].parents == ("1",)
    assert graph_from(saved).entities == clean.entities


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,label\n1,bike\n,tandem\n", "line 3: the row has no id"),
        ("id,label\n1,bike\n1,tandem\n", "line 3.*another label"),
        ("id,label\n1,bike, folding\n", "line 2.*more cells"),
        ('id,label\n1,"bike\n2,tandem\n', "line 2.*not closed"),
        ("number,text\n1,bike\n", "headings are 'number', 'text'"),
    ],
)
def test_unclear_term_lists_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        graph_from(content)


def test_inspect():
    source, _ = graphs(
        ':a skos:prefLabel "Rad"@de ; a skos:Concept . :b owl:deprecated true . '
        ": owl:imports <urn:x:y> ; a owl:Ontology .",
        ":c a :D .",
    )
    report = ontolink.inspect(source)
    assert all(
        part in report for part in ("1  concept", "core#prefLabel", "1  de\n", "1  obsolete", "urn:x:y", "'Rad'")
    )
    assert "14  class" in succeed("inspect", SHOP).stdout
