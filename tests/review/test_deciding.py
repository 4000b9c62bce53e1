"""Making, changing and undoing decisions on the page, in Chromium and in Firefox."""

from datetime import date

import ontolink
from review_support import sssom_rows, statements
from support import validated_sssom

ORCID = "0000-0000-0000-0001"


def test_an_action_is_undone_or_replaced_as_a_whole(tab, organs_page):
    curator = tab(organs_page)
    curator.page.select_option("#group", "given")
    curator.page.select_option("#order", "source")
    curator.find("", "j", "c")
    curator.type("mine", "Enter", "r", "k", "k", "a", "u")
    assert curator.text("#entities h2") == "gut"
    assert [(row["object_id"], row["comment"]) for row in sssom_rows(curator.download("decisions"))] == [
        ("h:heart", "mine")
    ]
    curator.press("u", "u")

    curator.find("rib")
    first, second = (name.replace(" ", "") for name in curator.page.locator("#choices strong").all_inner_texts()[:2])
    curator.press("1", "k", "u")
    assert curator.decisions() == set()
    curator.press("y", "Home", "2")
    assert curator.decisions() == {"rib1 % rib2", f"rib1 = {second}"} != {"rib1 % rib2", f"rib1 = {first}"}


def test_the_curator_chooses_what_happens_to_a_taken_partner(tab, organs_page):
    curator = tab(organs_page)
    curator.find("rib", "p")
    curator.type("heart")
    assert "taken by “heart”" in curator.text("#option-0")
    curator.press("Enter", "Enter")
    assert "0 decisions" in curator.text("#summary")
    curator.press("p")
    curator.type("heart", "Enter")
    curator.answer("Keep both")
    assert {"rib1 = heart", "MA_0000009 = heart"} <= statements(curator.download("result"))
    curator.press("u", "p")
    curator.type("heart", "Enter")
    curator.answer("Replace")
    assert curator.decisions() == {"rib1 % rib2", "rib1 = heart", "MA_0000009 % heart"}


def test_stray_keys_and_clicks_decide_nothing(tab, organs_page):
    curator = tab(organs_page)
    page = curator.page
    page.dblclick("#reject")
    assert "1 decision" in curator.text("#summary")
    for key, total in (("Enter", 2), ("a", 3)):
        for _ in range(3):
            page.keyboard.down(key)
        page.keyboard.up(key)
        assert f"{total} decisions" in curator.text("#summary")
    curator.press("u", "u", "u")

    curator.find("cardiac", "a")
    page.focus("#predicate")
    curator.press("ArrowDown", "r")
    assert page.input_value("#predicate") == "skos:relatedMatch"
    page.focus("#kind")
    curator.press("n", "a")
    assert curator.decisions() == {"valve = valve"}

    # Going back makes a browser refill the fields.
    curator.find("rib")
    page.select_option("#predicate", "skos:closeMatch")
    page.fill("#comment", "about the rib")
    curator.saved().page.goto(f"{page.url}?elsewhere")
    page.go_back()
    curator.ready()
    page.select_option("#order", "source")
    curator.find("organ", "a")
    row = sssom_rows(curator.download("decisions"))[-1]
    assert (row["subject_id"], row["predicate_id"], row.get("comment")) == ("m:organ", "skos:exactMatch", None)


def test_the_picker_and_unmatched_entities(tab, organs_page):
    curator = tab(organs_page)
    page = curator.page
    page.select_option("#group", "source")
    curator.find("tail")
    curator.sees("#choices", "portal vein")
    curator.press("p", "Enter")
    curator.type("zzz")
    assert curator.text("#pick-count") == "Nothing found."
    page.fill("#pick-search", "intestine")
    assert page.locator("#pick-results strong").all_inner_texts() == ["intestine", "colon"]
    assert "under organThe bowel." in curator.text("#option-0")
    curator.click("#picker .close")
    assert "0 decisions" in curator.text("#summary")
    curator.press("p")
    curator.type("intestine", "ArrowDown", "ArrowUp", "Enter")
    curator.saved()
    assert curator.states() == {("tail vein", "intestine"): "accepted: exact match"}
    curator.press("u")
    assert curator.saved().states() == {("tail vein", "m:tail"): "no partner"}


def test_comments_authors_and_the_cut_off_are_kept_and_steer_the_next_match(tab, organs_page, organs, server):
    curator = tab(organs_page)
    page = curator.page
    curator.find("rib", "n", "Home", "c")
    curator.type("none", "Enter")
    page.fill("#curator", f"https://orcid.org/{ORCID}")
    curator.find("cardiac")
    page.select_option("#predicate", "skos:broadMatch")
    page.fill("#comment", "=wider\tthan")
    curator.press("Enter", "a")
    curator.find("ticker")
    page.fill("#comment", "l'avis d'Émile")
    curator.click("#open-files")
    page.fill("#cut-off", "0.45")

    curator.reload()
    assert "cut-off 0.45" in curator.text("#summary")
    assert curator.states()["heart valve", "cardiac valve"] == "accepted: target is broader"
    for words, comment in (("rib", "none"), ("ticker", "l'avis d'Émile")):
        curator.find(words)
        assert page.input_value("#comment") == comment
    decisions = curator.download("decisions")
    none, broader = sssom_rows(decisions)
    assert (none["object_id"], none["comment"], none.get("author_id")) == ("sssom:NoTermFound", "none", None)
    assert (broader["author_id"], broader["comment"], broader["batch"]) == (f"orcid:{ORCID}", "'=wider\tthan", "7")
    assert broader["mapping_date"] == date.today().isoformat()
    assert len(validated_sssom(decisions)) == 2
    again = ontolink.match(*organs[1:], known=decisions, server=server)
    assert {cell.relation for cell in again if cell.source.endswith(("valve", "rib1"))} == {"<"}

    result = {row["subject_id"]: row for row in sssom_rows(curator.download("result"))}
    assert ("m:whisker" in result, "m:gut" in result) == (False, True)
    assert result["m:MA_0000009"]["comment"] == "l'avis d'Émile"
    assert (result["m:organ"]["mapping_tool"], result["m:valve"].get("mapping_tool")) == ("another tool", None)


def test_a_pair_can_be_judged_from_the_page_alone(tab, organs_page):
    curator = tab(organs_page)
    states = curator.states()
    assert (states["lung", "lung"], states["lung", "liver"]) == ("suggestion", "rejected")
    assert states["marrow", "marrow"] == "suggestion, in conflict"
    expected = {
        "MA:0000009": ["It never rests.", "ticker", "Both are called “heart”", "(parents): “organ” = “organ”"],
        "heart cardiac": ["part ofheart", "only the target has “cardiac”"],
        "marrow": ["A conflict rules this pair out", "disjoint"],
        "whisker": ["obsolete or gone"],
        "rib": ["AgainstIn the closest names", "Their names hold different numbers."],
    }
    for words, texts in expected.items():
        curator.find(words)
        assert curator.text("#count") == "1 of 1 row"
        assert [text for text in texts if text not in curator.text("#pair")] == []
    assert curator.page.locator("mark").all_inner_texts() == ["1", "2"]
    curator.page.select_option("#group", "source")
    curator.find("weight")
    assert "Domainorgan" in curator.text("#entities")


def test_pairs_are_found_sorted_and_decided_together(tab, organs_page):
    curator = tab(organs_page)
    page = curator.page
    page.select_option("#relation", "skos:narrowMatch")
    assert list(curator.states()) == [("gut", "colon")]
    page.select_option("#relation", "")
    page.select_option("#kind", "object property")
    assert curator.text("#count") == "Nothing found"
    page.select_option("#kind", "class")
    page.select_option("#order", "lowest")
    confidences = [float(confidence[-4:]) for _, confidence, _, _ in curator.rows() if confidence]
    assert confidences == sorted(confidences)

    curator.find("ticker", "r")
    curator.find("")
    page.select_option("#group", "given")
    page.fill("#lowest", "0.99")
    assert {source for source, _ in curator.states()} == {"organ", "heart", "liver"}
    curator.click("#together")
    curator.answer("Accept 2 undecided pairs")
    assert curator.decisions() == {"organ = organ", "liver = liver", "MA_0000009 % heart"}
    curator.press("u")
    assert "1 decision" in curator.text("#summary")
