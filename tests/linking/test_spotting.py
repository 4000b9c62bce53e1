import pytest
from hypothesis import given
from hypothesis import strategies as st

import ontolink
from ontolink.linking.abbreviations import find_abbreviations
from ontolink.linking.name_scanning import NameSet, scan
from ontolink.linking.passages import Passages
from support import graph_from


def found(text, *names):
    return [text[start:end] for start, end, is_derived in scan(text, [NameSet(names)]) if not is_derived]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        *((name, name) for name in ("F#", "CD8- T cell", "Mg(2+)", "(R)-lactate", "poly(A) tail", "Na+/K+ pump")),
        ("5'-nucleotidase", "5′-nucleotidase"),
        ("interferon gamma", "interferon-γ"),
        ("NF-κB", "NF-kappaB"),
        ("collagen type IV", "collagen type 4"),
        ("IL-10", "IL10"),
        ("non-smoker", "nonsmokers"),
        ("transmembrane helix", "trans-membrane helix"),
        ("Addison's disease", "Addison disease"),
        ("Addison disease", "Addison’s disease"),
        ("Addison's disease", "Addisons disease"),
        ("woman", "women"),
        ("nucleus", "nuclei"),
        ("edema", "oedema"),
    ],
)
def test_a_name_is_found_however_it_is_written(name, written):
    assert found(f"So, {written} was seen.", name, "F", "CD8+ T cell") == [written]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("atrophy", "We won a trophy."),
        ("ALL", "They all left."),
        ("Notepad", "Use Notepad++ here."),
        ("type 12", "In type 1.2 only."),
        ("heart rate", "It hurt his heart. Rate it."),
        ("부산", "경부산맥"),
    ],
)
def test_look_alikes_are_not_found(name, text):
    assert found(text, name) == []


def test_scripts_without_spaces():
    names = ["大阪城", "インスリン", "Linux", "부산", "เชียงใหม่"]
    assert found("大阪城へ行く。インスリンを打つ。私はLinuxが好き。그는 부산에서 왔다. ไปเชียงใหม่กัน", *names) == names


@given(st.text("ab1 -+().'sα東", max_size=40), st.lists(st.text("ab1 -+()α東", min_size=1, max_size=6), max_size=4))
def test_names_never_overlap_and_lie_inside_the_text(text, names):
    spans = [span for span in scan(text, [NameSet(names)]) if not span.is_derived]
    bounds = [0, *(place for span in spans for place in span[:2]), len(text)]
    assert bounds == sorted(bounds)


def links(server, text, *labels):
    kb = graph_from("id,label\n" + "".join(f"{label},{label}\n" for label in labels))
    (document,) = ontolink.link([text], kb, server=server)
    return {document.surface(mention): mention for mention in document.mentions}


def test_signs_and_abbreviated_genera_reach_their_entities(server):
    labels = ("CD8+ T cell", "CD8- T cell", "Bacillus subtilis", "Bacillus cereus")
    mentions = links(server, "No CD8- T cell was killed by B. cereus.", *labels)
    assert {surface: m.entity for surface, m in mentions.items()} == {labels[1]: labels[1], "B. cereus": labels[3]}


def test_an_everyday_word_is_not_a_term_because_a_vocabulary_has_it(server):
    text = "Yeasts can survive in yoghurt, and we hope that this will lead the field."
    mentions = links(server, text, "can", "yoghurt", "lead", "field", "milk", "soil", "bottle")
    assert mentions["yoghurt"].entity == "yoghurt"
    assert (mentions["can"].entity, mentions["can"].best_guess) == (None, "can")
    assert mentions["lead"].entity is None
    assert mentions["field"].confidence < 0.9 < mentions["yoghurt"].confidence


def test_an_abbreviation_before_a_number_is_no_name(server):
    assert list(links(server, "The cod (Tab. 3) ate the tab.", "cod", "tab")) == ["cod", "tab"]


def test_abbreviations():
    text = "In ataxia-telangiectasia (A-T) and myotonic dystrophy (DM), unlike in mice (Fig 2), it fails."
    assert find_abbreviations(text) == {"A-T": "ataxia-telangiectasia", "DM": "myotonic dystrophy"}


@given(st.text("ab .\n𝒳", min_size=1, max_size=900), st.data())
def test_a_passage_holds_its_mention(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    context, offset = Passages(text).context(ontolink.Mention(start, end))
    assert context[offset : offset + end - start] == text[start:end]


def test_a_place_in_a_short_list_is_linked_with_confidence(server):
    kb = graph_from("id,label\nlima,Lima\ncusco,Cusco\nperu,Peru\n")
    (linked,) = ontolink.link(["The bus left Lima early and reached Cusco the next day."], kb, server=server)
    assert [(mention.entity, mention.confidence > 0.5) for mention in linked.mentions] == [
        ("lima", True),
        ("cusco", True),
    ]
