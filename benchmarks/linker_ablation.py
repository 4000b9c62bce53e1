"""Trains the linker with and without each part of the paper on one subsample, and scores each alike."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

import ontolink
from ontolink.data.documents import Document
from ontolink.linking.linker_training import corpus_examples
from ontolink.linking.text_linker import TextLinker
from ontolink.service.protocol import TrainLinkerRequest
from ontolink.service.training_progress import follow
from ontolink_server.models.service import ModelService

TRAINING_MENTIONS = 2000
TEST_MENTIONS = 1000
SETTINGS = ontolink.LinkerSettings(steps=100, epochs=1, simcse_texts=384)
VARIANTS = {
    "whole model": SETTINGS,
    "without SimCSE": replace(SETTINGS, simcse_texts=0),
    "without cross-attention": replace(SETTINGS, cross_attention=False),
    "without the global model": replace(SETTINGS, global_model=False),
    "last layer only": replace(SETTINGS, first_layer=False),
    "first pass only": replace(SETTINGS, simcse_texts=0, min_doubt=1.0),
}


def first_mentions(path: Path, count: int) -> Iterator[Document]:
    """Yield documents until they hold this many mentions."""
    for document in ontolink.read_documents(path):
        yield document
        if (count := count - len(document.mentions or ())) <= 0:
            return


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with kb.jsonl.gz, train.jsonl.gz and test.jsonl.gz")
    corpus = parser.parse_args().corpus
    kb, test = (
        ontolink.read_graph(corpus / "kb.jsonl.gz"),
        list(first_mentions(corpus / "test.jsonl.gz", TEST_MENTIONS)),
    )
    # Known links would hide what the texts contribute, so only the examples without them are used.
    _, examples = corpus_examples(ontolink.Corpus(kb, corpus / "train.jsonl.gz", []), TRAINING_MENTIONS, seed=0)[0]
    for name, settings in VARIANTS.items():
        with tempfile.TemporaryDirectory() as folder:
            service = ModelService(runtime="torch")
            follow(service.train_linker(TrainLinkerRequest("linking", [examples], [], folder, settings)))
            scores = ontolink.evaluate_links(TextLinker(kb, service, model=folder).link(test), test)
        print(f"{name}: accuracy {scores.accuracy:.3f} on {scores.mentions} mentions", flush=True)


if __name__ == "__main__":
    main()
