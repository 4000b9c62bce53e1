import csv
import io
import json

import pytest
import rdflib
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import ontolink
from ontolink.base.errors import InputError
from ontolink.data.graph import Kind, Name, Scope
from ontolink.formats.graphs.table_file import TableFile
from support import SHOP, graph_from, graphs, succeed

TERMS = [
    ["id", "label", "synonyms", "description", "parent"],
    ["1", "vélo", "", "Two wheels, one saddle", ""],
    ["2", "mountain bike", "MTB|trail bike", "", "1"],
    ["3", "tandem", "", "", "Vélo"],
]


def table(rows, separator=",", **settings):
    csv.writer(text := io.StringIO(), delimiter=separator, **settings).writerows(rows)
    return text.getvalue()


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
        table(TERMS, ";").encode("cp1252"),
        table(TERMS, "\t").encode("utf-16"),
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
        ("sort,text\nx,bike\n", "headings are 'sort', 'text'"),
        ("subject_id\tobject_id\tobject_label\nA:1\tB:1\tbike", "an alignment"),
        ('{"terms": [{"id": "1", "label": "bike"}]}', "under 'terms'"),
    ],
)
def test_unclear_term_lists_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        graph_from(content)


def outline(graph):
    return {entity.iri: (entity.label, *(graph[parent].label for parent in entity.parents)) for entity in graph}


BIKES = {"1": ("bike",), "2": ("tandem", "bike")}


@pytest.mark.parametrize(
    "content",
    [
        "Code,Description,Parent code\n1,bike,\n2,tandem,1",
        "concept_id\tconcept_name\tparent\tinvalid_reason\n1\tbike\t\t\n2\ttandem\t1\t\n3\tvelocipede\t1\tD",
        "Class ID,Preferred Label,Obsolete,Parents\n1,bike,false,owl:Thing\n2,tandem,FALSE,1|3\n3,cycle,true,",
        "Term,Called,Under\nID,A rdfs:label,SC % SPLIT=+\n1,bike,\n2,tandem,'bike'+1",
        "Kennung,Wort,Oben\nID,LABEL,SC %\n1,bike,\n2,tandem,1",
        ",id,label,parent\n0,1,bike,\n1,2,tandem,1.0",
        '"","name","parent"\n"1","bike",NA\n"2","tandem","bike"',
        "part_id;brand_name;part_name;parent\n1;Acme;bike;\n2;Acme;tandem;1",
        "| id | label | parent |\n|---|---|---|\n| 1 | bike | |\n| 2 | tandem | 1 |",
        "id,label,parent\n1,bike,\n2,tandem,1\nTotal,,1\n\nSource: the shop,,",
        "id,code,name,parent\n1,B,bike,\n2,T,tandem,B" + "\n,,," * 1000,
        "Number,Wording,Parent\n1,bike,\n2,tandem,1",
        "Name,My terms\nID,Label,Parent\n1,bike,\n2,tandem,1",
        "# Taxonomy version: 2\n1 - bike\n2 - bike > tandem",
        "id,category\n1,bike\n2,bike > tandem",
        "id,name,path\n1,bike,bike\n2,tandem,bike > tandem",
        "Code,Level 1,Level 2\n1,bike,\n2,bike,tandem",
        '{"concept_id": 1, "canonical_name": "bike"}\n{"concept_id": 2, "canonical_name": "tandem", "parents": [1]}',
        '[\n{"id": "1", "name": "bike", "parent": null},\n{"id": "2", "name": "tandem", "parent": "1"}\n]',
    ],
)
def test_usual_layouts(content):
    assert outline(graph_from(content)) == BIKES


@pytest.mark.parametrize(
    "names",
    [
        ["heart", "lung, left", "name", "code", "Diabetes: type 2"],
        ["heart", "lung, code", "liver", "rib", "hip"],
        ["base pair", "prefix tree"],
        ["(R)-lactate", "[3H]thymidine"],
        ["<5 years", "age > 65", "BMI > 30"],
        ["code", "name", "weight"],
        ["c.35G>A", "c.38G>T"],
        ["Type: A", "Type: B"],
    ],
)
def test_a_bare_list_is_read_whole(names):
    for heading in ("", "Name\n"):
        assert outline(graph_from(heading + "\n".join(names))) == {name: (name,) for name in names}


@pytest.mark.parametrize("content", ["heart,,\nlung,,\n", "- heart\n- lung", "# Organs\nheart\n\nlung\nheart"])
def test_what_surrounds_the_names_of_a_bare_list(content):
    assert outline(graph_from(content)) == {"heart": ("heart",), "lung": ("lung",)}


def test_paths_imply_their_ancestors():
    assert outline(graph_from("Bikes > Parts > Bells\nCars > Parts\n")) == {
        "Bikes": ("Bikes",),
        "Bikes > Parts": ("Parts", "Bikes"),
        "Bikes > Parts > Bells": ("Bells", "Parts"),
        "Cars": ("Cars",),
        "Cars > Parts": ("Parts", "Cars"),
    }


@pytest.mark.parametrize(
    "content",
    [
        "id,label_de,label_en,Synonym 1,Synonym 2,Definition,xrefs\n1,Rad,bike,cycle,push bike,Two wheels.,A:1; B:2",
        "id,label@en,label@de,aliases,description,xref\n1,bike,Rad,\"['cycle', 'push bike']\",Two wheels.,A:1|B:2",
        '{"id": 1, "label_en": "bike", "label_de": "Rad", "synonyms": ["cycle", "push bike"], '
        '"definition": "Two wheels.", "xrefs": ["A:1", "B:2"]}',
    ],
)
def test_names_definitions_and_references(content):
    (bike,) = graph_from(content)
    synonyms = Name("cycle", Scope.EXACT), Name("push bike", Scope.EXACT)
    assert bike.names == (Name("bike", Scope.LABEL, "en"), Name("Rad", Scope.LABEL, "de"), *synonyms)
    assert (bike.definitions, bike.cross_references, bike.values) == (("Two wheels.",), ("A:1", "B:2"), ())


def test_records_keep_their_values_and_their_namesakes():
    graph = graph_from("First name,Last name,City\nAnn,Lee,Oslo\nAnn,Lee,Rome\n")
    assert [(entity.iri, entity.kind, entity.label, entity.values) for entity in graph] == [
        ("row 2", Kind.INSTANCE, "Ann Lee", (("City", "Oslo"),)),
        ("row 3", Kind.INSTANCE, "Ann Lee", (("City", "Rome"),)),
    ]


def test_values_of_another_locale():
    plain = graph_from('id,name,price,sold,stock\n1,bike,1031.5,2026-01-31,"1,234"\n2,bell,5,2026-02-01,7')
    german = graph_from("id;name;price;sold;stock\n1;bike;1.031,5;31.01.2026;1,234\n2;bell;5;1.2.2026;7")
    assert german.entities == plain.entities
    assert ("stock", "1,234") in plain["1"].values


def test_named_columns_and_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "parts.xlsx") as book:
        for title, name in (("Alt", "Veloziped"), ("Neu", "Fahrrad")):
            sheet = book.add_worksheet(title)
            sheet.write_row(1, 0, ["Teil", "Benennung", "Name", "Preis"])
            sheet.write_row(2, 0, [17, name, "Meier", 9.5])
    (part,) = ontolink.read_graph(TableFile(path, {"id": "teil", "label": "Benennung", "ignore": ["Name"]}, "Neu"))
    assert (part.iri, part.names, part.values) == ("17", (Name("Fahrrad"),), (("Preis", "9.5"),))
    options = ["--sheet", "Alt", "--column", "label=Benennung", "--column", "value=Name"]
    report = succeed("inspect", path, *options).stdout
    assert all(part in report for part in ("label  'Benennung'", "value  'Name'", "value  'Preis'", "'Veloziped'"))
    with pytest.raises(InputError, match=r"headed Wort.*'Teil', 'Benennung'"):
        ontolink.read_graph(TableFile(path, {"label": "Wort"}, "Neu"))


def test_what_is_skipped_or_guessed_is_logged_with_an_example(caplog):
    caplog.set_level("INFO", "ontolink")
    graph_from("Report\nid,label,parent\n1,crème brûlée,x\n2,gâteau,y\n".encode("cp1252"))
    for part in ("parents skipped that name no single term: 2, such as 'x'", "'Report'", "cp1252"):
        assert part in caplog.text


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


TEXTS = st.text("ab é", min_size=1, max_size=3)
OPTIONAL_KEYS = {
    "aliases": st.lists(TEXTS),
    "description": TEXTS,
    "links": st.lists(TEXTS),
    "popularity": st.integers(0, 9),
}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.fixed_dictionaries({"label": TEXTS}, optional=OPTIONAL_KEYS), min_size=1, max_size=4))
def test_json_lines_and_a_json_list_give_the_same_graph(objects):
    objects = [{"id": f"e{number}", **fields} for number, fields in enumerate(objects)]
    assert graph_from("\n".join(map(json.dumps, objects))).entities == graph_from(json.dumps(objects)).entities
