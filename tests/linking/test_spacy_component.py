import pickle

import pytest

import ontolink
from support import DIARY, PLACES

spacy = pytest.importorskip("spacy")

DOCUMENTS = list(ontolink.read_documents(DIARY))


def pipeline(server, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("ontolink", config={"kb": str(PLACES), "server": server and server.url, **config})
    return nlp


def marked(nlp, document, label="GPE"):
    doc = nlp.make_doc(document.text)
    doc.ents = [doc.char_span(mention.start, mention.end, label) for mention in document.mentions]
    return doc


def links(docs):
    return [[(span.start_char, span.end_char, span.kb_id_ or None) for span in doc.ents] for doc in docs]


def own_links(documents, server):
    linked = ontolink.link(documents, PLACES, server=server)
    return [[(mention.start, mention.end, mention.entity) for mention in document.mentions] for document in linked]


def test_entities_get_ontolinks_own_links_in_one_request(server, monkeypatch):
    nlp, requests, score = pipeline(server), [], ontolink.Client.score
    monkeypatch.setattr(ontolink.Client, "score", lambda *call: requests.append(call) or score(*call))
    docs = list(nlp.pipe(marked(nlp, document) for document in DOCUMENTS))
    assert len(requests) == 1
    assert links(docs) == own_links(DOCUMENTS, server)
    paris = docs[1].ents[2]
    assert (paris.label_, paris.kb_id_, paris._.ontolink_label) == ("GPE", "paris-texas", "Paris, Texas")
    assert 0 < paris._.ontolink_confidence <= 1


def test_without_entities_it_finds_names_itself(server):
    texts = [document.text for document in DOCUMENTS]
    found = links(pipeline(server).pipe([*texts, ""]))
    assert found[0]
    assert found == [[link for link in listed if link[2]] for listed in own_links(texts, server)] + [[]]


def test_where_a_recogniser_found_nothing_nothing_is_linked(server):
    nlp = pipeline(server)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "GPE", "pattern": "Quito"}])
    assert nlp("Dallas is in Texas.").ents == ()
    assert own_links([{"text": "Dallas is in Texas.", "mentions": []}], server) == [[]]


def test_found_names_leave_other_entities_alone_and_labels_can_be_discarded(server):
    nlp = pipeline(server, find_names=True)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "TEAM", "pattern": "Dallas Stars"}])
    assert [(span.label_, span.kb_id_) for span in nlp("Dallas Stars play in Texas.").ents] == [
        ("TEAM", ""),
        ("ENTITY", "texas"),
    ]
    nlp = pipeline(server, labels_discard=["DATE"])
    assert {span.kb_id_ for span in nlp(marked(nlp, DOCUMENTS[0], "DATE")).ents} == {""}


def test_a_pipeline_with_its_own_server_is_saved_pickled_and_forked(tmp_path):
    pipeline(None).to_disk(tmp_path)
    nlp, texts = spacy.load(tmp_path), ["We flew from Dallas to France."] * 2
    expected = links(nlp.pipe(texts))
    assert [kb_id for *_, kb_id in expected[0]] == ["dallas", "france"]
    assert links(nlp.pipe(texts, n_process=2, batch_size=2)) == expected
    assert pickle.loads(pickle.dumps(nlp)).pipe_names == ["ontolink"]
    assert links(nlp.pipe(texts)) == expected
