import logging
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy.sparse import csr_array

import ontolink
from ontolink.base.errors import InputError
from ontolink.linking import index_cache, kept_graph
from ontolink.linking.index_cache import IndexCache
from ontolink.service.name_model import NameModel
from support import turtle

TOOLS = """id,label,synonyms,parent,obsolete
t1,hand tool,,,
t2,claw hammer,carpenter's hammer,t1,
t3,screwdriver,,t1,
t4,garden spade,,,
t5,flint axe,,,true
"""
TERMS = ["claw hammers", "scrwedriver", "spade", "t3", "rubber mallet"]


@pytest.fixture(autouse=True)
def indexes(tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOLINK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(kept_graph, "MIN_KEPT_ENTITIES", 1)
    return tmp_path / "cache" / "indexes"


@pytest.fixture
def kb(tmp_path):
    (path := tmp_path / "tools.csv").write_text(TOOLS)
    return path


def answers(kb, server, **options):
    terms = ontolink.link_terms(TERMS, kb, server=server, runners_up=2, **options)
    return terms, list(ontolink.link("Fetch the claw hammer and a screwdriver.", kb, server=server, **options))


def test_a_later_run_builds_nothing_and_gives_the_same_answers_and_notes(kb, server, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "ontolink")
    expected = answers(ontolink.read_graph(kb), server)
    assert answers(kb, server) == expected
    caplog.clear()
    monkeypatch.setattr(kept_graph, "read_graph", None)
    monkeypatch.setattr(IndexCache, "save", None)
    assert answers(kb, server) == expected
    assert "obsolete terms skipped" in caplog.text


def test_a_changed_file_selection_or_column_is_indexed_anew(kb, server):
    def linked(source=kb, **options):
        return ontolink.link_terms(["garden spade"], source, server=server, threshold=0.5, **options)[0].entity

    assert linked() == "t4"
    assert linked(only=ontolink.Selection(branches=("t1",))) != "t4"
    assert linked(ontolink.TableFile(kb, {"id": "label", "label": "id", "ignore": "parent"})) == "garden spade"
    kb.write_text(TOOLS.replace("t4", "t9"))
    assert linked() == "t9"


def test_an_import_that_changes_or_turns_up_is_read(tmp_path, server):
    main, part = tmp_path / "main.ttl", tmp_path / "part.ttl"
    main.write_text(turtle(': a owl:Ontology ; owl:imports <part.ttl> . :Rake a owl:Class ; rdfs:label "rake" .'))
    for name in (None, "Hoe", "DutchHoe"):
        if name:
            part.write_text(turtle(f':{name} a owl:Class ; rdfs:label "hoe" .'))
        (link,) = ontolink.link_terms(["hoe"], main, server=server, threshold=0.5)
        assert link.entity == (name and f"http://a.example/{name}")


def test_another_name_model_or_other_code_gets_its_own_parts(kb, server, indexes, monkeypatch):
    def count(part):
        ontolink.link_terms(TERMS, kb, server=server)
        return len(list(indexes.glob(f"{part}-*")))

    assert (count("vectors"), count("graph")) == (1, 1)
    monkeypatch.setattr(NameModel, "identity", lambda _: "other weights")
    assert (count("vectors"), count("graph")) == (2, 1)
    monkeypatch.setattr(index_cache, "_code_version", lambda: "other code")
    assert (count("vectors"), count("graph")) == (3, 2)


@pytest.mark.parametrize("kept_share", [None, 0, 0.6])
def test_deleted_and_truncated_files_are_built_again(kb, server, indexes, kept_share):
    expected = answers(kb, server)
    sizes = {path: path.stat().st_size for path in indexes.iterdir()}
    for path, size in sizes.items():
        path.unlink() if kept_share is None else path.write_bytes(path.read_bytes()[: int(size * kept_share)])
    assert answers(kb, server) == expected
    assert {path: path.stat().st_size for path in indexes.iterdir()} == sizes


def test_the_cache_is_private_and_bounded_and_drops_what_was_unused_for_longest(indexes, monkeypatch):
    monkeypatch.setenv("ONTOLINK_INDEX_MB", "1")
    cache, part = IndexCache("key"), np.zeros(50_000)
    for name in ("old", "used"):
        cache.save(name, part)
    os.utime(next(indexes.glob("old-*")), (1, 2))
    os.utime(next(indexes.glob("used-*")), (1, 1))
    cache.load("used")
    cache.save("new", part)
    cache.save("huge", np.zeros(200_000))
    assert sorted(path.name.partition("-")[0] for path in indexes.iterdir()) == ["new", "used"]
    assert indexes.stat().st_mode & 0o077 == 0


def test_linking_works_with_no_room_and_with_no_folder(kb, server, indexes, monkeypatch):
    monkeypatch.setenv("ONTOLINK_INDEX_MB", "0")
    expected = ontolink.link_terms(TERMS, kb, server=server)
    assert not indexes.exists()
    monkeypatch.setenv("ONTOLINK_INDEX_MB", "plenty")
    with pytest.raises(InputError, match="ONTOLINK_INDEX_MB"):
        ontolink.link_terms(TERMS, kb, server=server)
    monkeypatch.delenv("ONTOLINK_INDEX_MB")
    monkeypatch.setenv("ONTOLINK_CACHE", str(kb))
    assert ontolink.link_terms(TERMS, kb, server=server) == expected


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    arrays.arrays(st.sampled_from(["i8", "f2", "f4", "?"]), arrays.array_shapes(max_dims=2, min_side=0)),
    st.lists(st.text()),
)
def test_arrays_texts_and_matrices_come_back_as_they_were(numbers, texts):
    matrix = csr_array(np.tri(len(texts) + 1, 3, dtype=np.float32))
    (cache := IndexCache("key")).save("part", (numbers, np.array(texts, object), matrix))
    kept_numbers, kept_texts, kept_matrix = cache.load("part")
    np.testing.assert_array_equal(kept_numbers, numbers, strict=True)
    assert kept_texts.tolist() == texts
    assert (kept_matrix != matrix).nnz == 0
