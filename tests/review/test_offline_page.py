"""The page that `review -o` writes: what goes in, what comes out, and whose decisions it shows."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe

import ontolink
from review_support import sssom_rows, statements
from support import NASTY_LABELS, graphs, validated_sssom

TARGET = "id,label\n1,apple\n2,pear\n3,saw\n4,hammer\n"
SOURCES = {"fruit": "id,label\n1,apple\n2,pear\n3,plum\n", "tools": "id,label\n1,hammer\n2,saw\n3,drill\n"}


@pytest.fixture(scope="module")
def projects(server, tmp_path_factory):
    """Two projects with the same file names, ids and target."""
    folder = tmp_path_factory.mktemp("projects")
    (target := folder / "target.csv").write_text(TARGET)
    for name, content in SOURCES.items():
        (folder / name).mkdir()
        (source := folder / name / "source.csv").write_text(content)
        alignment = ontolink.match(source, target, server=server)
        ontolink.write_review(alignment, source, target, folder / f"{name}.html", server=server)
    return folder


def test_an_untouched_review_gives_back_the_alignment(tab, organs_page, organs):
    result = tab(organs_page).download("result")

    def cells(path):
        return sorted(sorted(item for item in row.items() if not item[0].endswith("label")) for row in sssom_rows(path))

    assert cells(result) == cells(organs[0])
    before, after = (ontolink.read_alignment(path).mapping_set for path in (organs[0], result))
    assert after.metadata == before.metadata
    assert after.prefixes.items() >= before.prefixes.items()


def test_projects_share_no_decisions_and_an_export_can_be_loaded(tab, projects):
    curator = tab(projects / "fruit.html")
    curator.find("apple", "a")
    curator.page.select_option("#group", "target")
    curator.find("saw", "n")
    fruit = curator.saved().download("decisions").rename(projects / "fruit.sssom.tsv")

    curator.open(projects / "tools.html")
    assert curator.text("#notices") == ""
    curator.load(fruit)
    curator.sees("#notices", "2 decisions whose ids or labels are not those of these graphs")
    assert curator.decisions() == set()
    curator.load(projects / "target.csv")
    curator.sees("#notices", "target.csv was not loaded: it is not an SSSOM table")
    (projects / "wide.tsv").write_text(fruit.read_text(), "utf-16")
    curator.load(projects / "wide.tsv")
    curator.sees("#notices", "it is not UTF-8")

    curator.open(projects / "fruit.html")
    curator.find("apple", "r")
    curator.page.select_option("#group", "target")
    curator.find("saw", "x")
    # As a spreadsheet saves it.
    fruit.write_text(fruit.read_text().replace("\t", ";").replace("\n", "\r\n"), "utf-8-sig")
    curator.load(fruit)
    curator.sees("#notices", "Loaded 1 new decision")
    assert curator.decisions() == {"1 % 1", "% 3"}
    curator.answer("Use those instead")
    assert curator.decisions() == {"1 = 1", "% 3"}


def test_a_page_carries_the_known_decisions_and_offers_those_of_format_1(tab, organs, server, tmp_path):
    (known := tmp_path / "known.csv").write_text(
        "source,target,relation,author_label\n"
        "http://a.example/rib1,http://b.example/rib2,%,First curator\n"
        "http://a.example/whisker,http://b.example/vein,=,First curator\n"
    )
    ontolink.write_review(*organs, tmp_path / "page.html", known=known, server=server)
    curator = tab(tmp_path / "page.html")
    curator.page.select_option("#state", "decided")
    assert curator.states() == {
        ("rib 1", "rib 2"): "rejected",
        ("lung", "liver"): "rejected",
        ("m:whisker", "portal vein"): "accepted: exact match",
    }

    def decision(local, label):
        source, target = ({"namespace": f"http://{side}.example/", "prefix": "x", "local": local} for side in "ab")
        ends = {"source": source | {"label": label}, "target": target | {"label": local}}
        return ends | {"accepted": True, "predicate": "skos:closeMatch", "comment": "old", "curator": "Second curator"}

    stored = json.dumps([decision("lung", "lung"), decision("liver", "hammer")])
    curator.page.evaluate("text => localStorage.setItem('ontolink-review-1-0123456789abcdef', text)", stored)
    curator.reload().sees("#notices", "has 1 decision on these entities")
    curator.answer("Add them")
    assert curator.reload().text("#notices") == ""
    exported = curator.download("decisions")
    assert statements(exported) == {"rib1 % rib2", "whisker = vein", "lung Close lung"}
    assert list(validated_sssom(exported)["author_label"].sort_values()) == [*["First curator"] * 2, "Second curator"]


def test_two_tabs_on_one_page_agree(tab, organs_page):
    one, other = tab(organs_page), tab(organs_page)
    one.find("rib")
    other.find("rib")
    one.page.select_option("#predicate", "skos:broadMatch")
    one.click("#accept")
    other.page.fill("#comment", "wider")
    other.sees("#standing", "accepted: target is broader")
    one.sees(".row .number", "✎")
    (row,) = sssom_rows(one.download("decisions"))
    assert (row["predicate_id"], row["comment"]) == ("skos:broadMatch", "wider")


def test_labels_stay_text(tab, server, tmp_path):
    labels = [*NASTY_LABELS, "{{script}}", "<!--<script>"]
    body = " ".join(
        f":n{n} rdfs:label {json.dumps(label)} ; rdfs:comment '<img src=x>' ." for n, label in enumerate(labels)
    )
    pair = graphs(body, body)
    alignment = ontolink.Alignment(ontolink.Correspondence(a.iri, b.iri) for a, b in zip(*pair, strict=True))
    ontolink.write_review(alignment, *pair, tmp_path / "page.html", server=server)
    curator = tab(tmp_path / "page.html")
    assert sorted(source for source, _ in curator.states()) == sorted(entity.label for entity in pair[0])
    curator.press(*"a" * len(labels), "p")
    curator.type("script")
    assert curator.page.locator("img").count() == 0
    curator.press("Escape")
    result = curator.download("result")
    assert len(validated_sssom(result)) == len(labels)
    assert {"'=1+1", "'@sum(a)"} <= {row["subject_label"] for row in sssom_rows(result)}


def test_it_suits_small_windows_and_assistive_technology(tab, organs_page):
    curator = tab(organs_page)
    page = curator.page

    def violations():
        found = Axe().run(page).response["violations"]
        return [(rule["id"], rule["nodes"][0]["html"]) for rule in found]

    curator.press("r", "a", "k")
    assert violations() == []
    for button in ("#pick", "#together", "#open-files"):
        curator.click(button)
        assert violations() == []
        curator.press("Escape")
    # The second is a window of 1280 by 720 at 200% zoom.
    for width, height in ((375, 667), (640, 360)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("#entities article").first.bounding_box()["width"] > 280
        assert page.locator("header").bounding_box()["height"] < height / 3
        page.focus("#list")
        curator.press("j")
        assert 0 < page.locator("#entities h2").first.bounding_box()["y"] < height * 0.9
