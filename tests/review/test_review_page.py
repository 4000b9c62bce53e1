import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

import ontolink
from ontolink import Alignment, Correspondence, Graph
from ontolink.data.graph import Entity, Name
from ontolink.review.items import ReviewItem
from ontolink.review.page import write_page
from support import NASTY_LABELS, REFERENCE, SHOP, STORE, graphs, local_pairs, succeed, validated_sssom


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture(scope="module")
def other_tools_page(server, tmp_path_factory):
    """The reference, with one wrong pair, and one right pair left out."""
    folder = tmp_path_factory.mktemp("review")
    cells = [cell for cell in ontolink.read_alignment(REFERENCE) if not cell.source.endswith(("Order", "DiscBrake"))]
    cells.append(Correspondence("http://example.org/shop#Order", "http://example.org/store#C06"))
    ontolink.write_alignment(Alignment(cells), folder / "other.csv")
    succeed(
        "review",
        folder / "other.csv",
        "--source",
        SHOP,
        "--target",
        STORE,
        "-o",
        folder / "page.html",
        "--server",
        server.url,
    )
    return (folder / "page.html").as_uri()


def find(page, words):
    page.fill("#search", words)
    page.keyboard.press("Enter")


def export(page, button, path):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path)
    return path


def test_doubtful_pairs_come_first_and_near_misses_are_offered(page, other_tools_page):
    page.goto(other_tools_page)
    assert page.locator("#entities h2").all_inner_texts() == ["Order", "folding bike"]
    assert "order" in page.locator("#reasons .choice").first.inner_text()
    page.select_option("#view", "near")
    assert "disk brake" in page.inner_text("#rows")
    page.select_option("#view", "0")
    assert "Tandem" in page.inner_text("#rows")
    assert "MountainBicycle" not in page.inner_text("#rows")
    page.fill("#threshold", "1")
    assert "MountainBicycle" in page.inner_text("#rows")


def test_decisions_survive_a_reload_and_steer_the_next_match(page, other_tools_page, server, tmp_path):
    page.goto(other_tools_page)
    page.fill("#curator", "https://orcid.org/0000-0000-0000-0001")
    page.keyboard.press("Enter")
    page.keyboard.press("1")
    for words, key in (("mountain", "r"), ("mechanic", "n"), ("spare", "r"), ("spare", "u")):
        find(page, words)
        page.keyboard.press(key)
    find(page, "price")
    page.select_option("#predicate", "skos:closeMatch")
    page.fill("#comment", "=net\tonly")
    page.keyboard.press("Enter")
    page.keyboard.press("a")
    page.select_option("#view", "0")
    find(page, "tandem")
    page.keyboard.press("p")
    page.keyboard.type("rear")
    page.keyboard.press("Enter")

    page.reload()
    decisions = export(page, "#export-decisions", tmp_path / "decisions.sssom.tsv")
    table = validated_sssom(decisions)
    assert (len(table), set(table["author_id"])) == (6, {"orcid:0000-0000-0000-0001"})
    assert "'=net\tonly" in set(table["comment"])
    result = ontolink.match(SHOP, STORE, known=decisions, server=server)
    matched = local_pairs(result.select(result.relations == "="))
    assert {("Order", "C11"), ("Tandem", "C09"), ("SparePart", "C07")} <= matched
    assert not {("MountainBicycle", "C03"), ("Mechanic", "C13"), ("hasPrice", "P02")} & matched
    assert len(result.pairs("Close")) == 1
    assert len(validated_sssom(export(page, "#export-result", tmp_path / "result.sssom.tsv"))) > 12


def test_labels_stay_text(page, server, tmp_path):
    body = " ".join(
        f":n{n} rdfs:label {json.dumps(label)} ; rdfs:comment '<img src=x> /* data */' ."
        for n, label in enumerate(NASTY_LABELS)
    )
    pair = graphs(body, body)
    ontolink.write_review(ontolink.match(*pair, server=server), *pair, tmp_path / "page.html", server=server)
    page.goto((tmp_path / "page.html").as_uri())
    assert sorted(page.locator(".row span:first-child").all_text_contents()) == sorted(NASTY_LABELS)
    assert page.locator("img").count() == 0
    assert len(validated_sssom(export(page, "#export-result", tmp_path / "result.sssom.tsv"))) == len(NASTY_LABELS)


def test_only_the_visible_rows_of_50000_pairs_exist(page, tmp_path):
    sides = [
        Graph(Entity(f"http://{side}.example/{n}", names=(Name(f"term {n}"),)) for n in range(50_000)) for side in "ab"
    ]
    items = [ReviewItem(Correspondence(left.iri, right.iri, 0.5), 0.5, []) for left, right in zip(*sides, strict=True)]
    write_page(*sides, items, 0.4, tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator(".row").count() < 40
    find(page, "term 43210")
    page.keyboard.press("a")
    assert "50,000 pairs · 1 decided" in page.inner_text("#summary")
