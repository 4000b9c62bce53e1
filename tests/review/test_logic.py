"""The page's logic on generated input. laws.js states what must hold."""

import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolink import Alignment, Correspondence
from ontolink.data.alignment import MappingSet
from ontolink.formats.alignments.alignment_files import encode_alignment
from ontolink.formats.alignments.alignment_tables import read_alignment_table
from ontolink.review.page_html import LOGIC, joined_script

ACTIONS = ["accept", "choose", "reject", "noMatch", "clear", "comment", "together", "cutOff", "undo", "redo"]
TEXTS = st.text("a'\"\t\n\r=#é ,;\\", max_size=4)
ENTITY = st.integers(0, 2)
STEP = st.tuples(st.sampled_from(ACTIONS), ENTITY, st.none() | ENTITY, ENTITY, TEXTS)


@pytest.fixture(scope="module")
def logic(chromium):
    with chromium.new_page() as page:
        laws = Path(__file__).with_name("laws.js").read_text("utf-8")
        page.add_script_tag(content=joined_script(LOGIC) + laws, type="module")
        page.wait_for_function("'playAlone' in window")
        yield page


@given(st.lists(STEP, min_size=20, max_size=60))
def test_any_sequence_of_actions_keeps_the_laws(logic, steps):
    logic.evaluate("steps => playAlone(steps)", list(map(list, steps)))


@given(st.lists(st.tuples(STEP.map(list), st.integers(0, 1), st.integers(0, 9), st.booleans()), min_size=8))
def test_two_tabs_lose_nothing_whatever_their_timing(logic, steps):
    logic.evaluate("steps => playInTwoTabs(steps)", list(map(list, steps)))


@given(st.lists(TEXTS, min_size=1, max_size=4), TEXTS)
def test_the_page_gives_back_the_sssom_that_python_wrote(logic, comments, description):
    records = ({"predicate_id": "skos:exactMatch", "comment": f"{comment}."} for comment in comments)
    cells = (Correspondence(f"http://a.example/{n}", "urn:b:1", records=(row,)) for n, row in enumerate(records))
    about = MappingSet({"mapping_set_description": f"{description}.", "see_also": ["http://c.example/"]})
    text = encode_alignment(Alignment(cells).with_mapping_set(about), "set.tsv").decode()
    before, after = (
        read_alignment_table(io.BufferedReader(io.BytesIO(version.encode())), "set.tsv")
        for version in (text, logic.evaluate("text => rewritten(text)", text))
    )
    assert [cell.records for cell in after] == [cell.records for cell in before]
    assert after.mapping_set == before.mapping_set
