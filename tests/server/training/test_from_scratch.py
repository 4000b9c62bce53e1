"""Training from the public encoder, as the shipped linker and classifier are made, on a small scale.

The encoder's weights are random, so whatever a model gets right on new examples, training has taught it.
"""

import random

import pytest

import ontolink
from ontolink import Corpus, Document, Mention
from ontolink.service.protocol import PairsRequest
from ontolink_server.models.service import ModelService


@pytest.fixture(scope="module")
def service():
    return ModelService("cpu", runtime="torch")


def word(chance, letters="bcdfghklmnprstvzaeiou"):
    return "".join(chance.choices(letters, k=6))


def homonyms(path, seed, count, misled_by=0):
    """Write a knowledge base in which three entities share each name, and return texts that hint at one of them."""
    chance, rows, documents = random.Random(seed), ["id,label,definition"], []
    for name in (word(chance) for _ in range(count)):
        for number in range(3):
            hints = [word(chance) for _ in range(3)]
            rows.append(f"{name}{number},{name},{' '.join(hints)}")
            text = f"{name} with {hints[0]} and {hints[1]}"
            documents.append(Document(text, mentions=[Mention(0, len(name), gold=f"{name}{(number + misled_by) % 3}")]))
    path.write_text("\n".join(rows))
    chance.shuffle(documents)
    return path, documents


def test_a_new_linker_learns_to_tell_homonyms_apart(service, tiny_encoder, tmp_path):
    kb, documents = homonyms(tmp_path / "unseen.csv", 3, 15)

    def accuracy(name, misled_by=0):
        corpora = [Corpus(*homonyms(tmp_path / f"{seed}.csv", seed, 20, misled_by)) for seed in (1, 2)]
        settings = ontolink.LinkerSettings(tiny_encoder, width=8, simcse_texts=32, steps=15, epochs=1, head_rate=0.01)
        folder = ontolink.train_linker(
            corpora, tmp_path / name, settings=settings, start=None, sample=50, server=service
        )
        linked = ontolink.link(documents, kb, model=folder, server=service)
        return sum(document.mentions[0].entity == document.mentions[0].gold for document in linked) / len(documents)

    assert accuracy("trained") > 0.9
    assert accuracy("taught wrongly", misled_by=1) < 0.9


def synonym_task(folder, seed, track):
    """A name's partner is that name with "ok" after it; its rival has "zz" instead."""
    chance = random.Random(seed)
    names = [word(chance, "bcdfgaei") for _ in range(30)]
    tables = {
        "source": ["id,label", *(f"s:{name},{name}" for name in names)],
        "target": ["id,label", *(f"t:{name}{end},{name} {end}" for name in names for end in ("ok", "zz"))],
        "reference": ["source,target", *(f"s:{name},t:{name}ok" for name in names)],
    }
    for role, rows in tables.items():
        (folder / f"{track}-{role}.csv").write_text("\n".join(rows))
    return ontolink.Task(*(folder / f"{track}-{role}.csv" for role in tables), track=track)


def test_a_new_classifier_learns_from_several_tracks(service, tiny_encoder, tmp_path):
    tasks = [synonym_task(tmp_path, seed, track) for seed, track in enumerate(("first", "second"))]
    settings = ontolink.ClassifierSettings(tiny_encoder, rate=0.02, epochs=12)
    ontolink.train_classifier(tasks, tmp_path / "model", fraction=1, settings=settings, server=service)
    unseen = [(name, f"{name} {end}") for name in ("gadefi", "cibage") for end in ("ok", "zz")]
    scores = service.classify(PairsRequest(unseen, str(tmp_path / "model"))).scores
    assert min(scores[0::2]) > 0.8 > 0.2 > max(scores[1::2])
