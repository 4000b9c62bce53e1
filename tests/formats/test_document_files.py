import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ontolink
from ontolink import Document, Mention
from ontolink.base.errors import InputError
from ontolink.data.documents import RankedEntity


def read(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(ontolink.read_documents(path))


def marked(documents):
    return [(d.id, d.surface(m), m.gold_ids) for d in documents for m in d.mentions or ()]


def test_pubtator_skips_rows_without_a_span_and_keeps_variants_whole(tmp_path, caplog):
    rows = [
        *("7|t|Gout.", "7|a|On flu, V600E.", "7\t9\t12\tflu\tDisease\tD1|D2"),
        *("7\t14\t19\tV600E\tMutation\ttmVar:p|SUB|V|600|E;RS#:11", "7\t14\t19\tV600E\tMutation\tc|DEL|9+1_9+2|"),
        *("7\tCID\tD1\tD2", "7\ta remark\tx", "", "8|t|End"),
    ]
    with caplog.at_level("INFO", "ontolink"):
        documents = read(tmp_path, "input.txt", "\r\n".join(rows))
    assert [ids for _, _, ids in marked(documents)] == [
        ["D1", "D2"],
        ["tmVar:p|SUB|V|600|E", "RS#:11"],
        ["c|DEL|9+1_9+2|"],
    ]
    assert (documents[1].text, documents[1].mentions) == ("End", None)
    assert "skipped 2 rows" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "🚲 Lyon won.", "mentions": [{"start": 3, "end": 7, "text": "Lyon"}]}'),
        ("a.txt", "1|t|Won.\n1|a|Lyon lost.\n1\t4\t8\tLyon\tPlace\t2\n"),
        (
            "a.xml",
            "<collection><document><id>1</id><passage><offset>0</offset><text>In Lyon.</text><annotation>"
            '<location offset="2" length="4"/><text>Lyon</text></annotation></passage></document></collection>',
        ),
    ],
)
def test_offsets_that_do_not_mark_the_stated_text_are_refused(tmp_path, name, content):
    with pytest.raises(InputError, match=rf"{name}.*not the stated 'Lyon'"):
        read(tmp_path, name, content)


@given(st.lists(st.text("aé 𝒳", max_size=6), min_size=1, max_size=3), st.booleans(), st.booleans())
def test_bioc_offsets_may_count_characters_or_bytes(tmp_path_factory, beginnings, in_bytes, as_json):
    size, offset, passages = (lambda text: len(text.encode())) if in_bytes else len, 0, []
    for number, beginning in enumerate(beginnings):
        passages.append((offset, f"{beginning}liver{number}.", offset + size(beginning), f"liver{number}"))
        offset += size(passages[-1][1]) + 1
    content = "<collection><source/><document><id>d</id>{}</document></collection>".format(
        "".join(
            f'<passage><offset>{at}</offset><text>{text}</text><annotation><infon key="identifier">U:1</infon>'
            f'<location offset="{start}" length="6"/><text>{name}</text></annotation></passage>'
            for at, text, start, name in passages
        )
    )
    if as_json:
        listed = [
            {"offset": at, "text": text, "annotations": [note | {"locations": [{"offset": start, "length": 6}]}]}
            for at, text, start, name in passages
            for note in [{"infons": {"identifier": "U:1"}, "text": name}]
        ]
        content = json.dumps({"source": "", "documents": [{"id": "d", "passages": listed}]}, indent=1)
    documents = read(tmp_path_factory.mktemp("bioc"), "input", content)
    assert marked(documents) == [("d", name, ["U:1"]) for *_, name in passages]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "A\tO\nliver\tB-ORGAN\nfails\tO\n", "CoNLL"),
        ("a.ann", "T1\tOrgan 2 7\tliver\n", "brat"),
        ("a.txt", "<!DOCTYPE html><html><p>A liver</p></html>", "HTML"),
        ("a.txt", '<?xml version="1.0"?><article><p>A liver</p></article>', "<article>"),
        ("a.pdf", "%PDF-1.4\n1 0 obj", "PDF"),
        ("a.csv", "organ\nliver\nlung\n", "--column"),
        ("a.txt", "n\torgan\n1\tliver\n2\tlung\n", "--column"),
        ("a.txt", "n;organ\n1;liver\n2;lung\n".encode("utf-16"), "--column"),
    ],
)
def test_markup_and_tables_are_never_taken_for_prose(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_prose_with_commas_stays_prose_in_any_encoding(tmp_path, encoding):
    text = "We drove to Besançon, then on to Orléans.\nThe café was closed, so we left.\n"
    assert [document.text for document in read(tmp_path, "a.txt", text.encode(encoding))] == [text]


def test_a_table_with_a_text_column_is_a_document_per_row(tmp_path):
    documents = read(tmp_path, "a.csv", 'ID,Text\nx,"A liver, a lung."\ny,A toe.\n')
    assert [(document.id, document.text) for document in documents] == [("x", "A liver, a lung."), ("y", "A toe.")]


def test_half_a_surrogate_pair_names_its_document():
    with pytest.raises(InputError, match=r"document 2.*half of a UTF-16 pair"):
        list(ontolink.read_documents(["Fine.", {"text": "Lyon \udc00"}]))


def test_a_table_shows_guesses_and_runners_up_and_no_formulas(tmp_path):
    ranking = [RankedEntity("e", "+a\nb", 0.04, {}), RankedEntity("f", "F", 0.01, {})]
    guess = Mention(0, 8, entity=None, confidence=0.04, best_guess="e", best_guess_label="+a\nb", ranking=ranking)
    ontolink.write_documents([Document('=1+1\t"x"', "@id", [guess])], tmp_path / "out.tsv", runners_up=2)
    with (tmp_path / "out.tsv").open(newline="") as file:
        (row,) = csv.DictReader(file, delimiter="\t")
    assert {heading: cell for heading, cell in row.items() if cell} == {
        **{"document": "'@id", "start": "0", "end": "8", "mention": '\'=1+1\t"x"', "confidence": "0.04"},
        **{"best_guess": "e", "best_guess_label": "'+a\nb", "entity_2": "f", "entity_label_2": "F"},
        "confidence_2": "0.01",
    }
