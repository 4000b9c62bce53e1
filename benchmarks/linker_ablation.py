"""Trains the linker with and without each part of the paper on one sample, and scores each on the whole test set."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

import ontolink
from ontolink.base.arrays import Bools, ints, ranks_within
from ontolink.linking.training_examples import plain_examples
from ontolink.service.name_model import NameModel
from ontolink.service.problem import Examples
from ontolink.service.protocol import TrainLinkerRequest
from ontolink.service.training_progress import follow
from ontolink_server.models.service import ModelService
from ontolink_server.runtime.blocks import cut_into_blocks
from ontolink_server.runtime.linker_inference import Linker
from ontolink_server.runtime.problem_arrays import ProblemArrays
from ontolink_server.runtime.shortlist import Shortlist
from ontolink_server.training.linker_trainer import LinkerTrainer

_SETTINGS = ontolink.LinkerSettings(steps=300, epochs=1, first_pass_factor=2, batch_mentions=24, simcse_texts=1024)
# SimCSE gives a model an encoder of its own. The variants without it share one, and so read each text only once.
_BASE = replace(_SETTINGS, simcse_texts=0)
VARIANTS = {
    "base: without SimCSE": _BASE,
    "with SimCSE": _SETTINGS,
    "without cross-attention": replace(_BASE, cross_attention=False),
    "without the global model": replace(_BASE, global_model=False),
    "last layer only": replace(_BASE, first_layer=False),
    "first pass only": replace(_BASE, min_doubt=1.0),
    "the paper's fusion and loss": replace(_BASE, fuse_evidence=False, cross_entropy=False),
}


def outcomes(linker: Linker, test: Examples) -> Bools:
    """Tell for each mention whether its best candidate is right."""
    confidences = np.array(linker.score(test.problem).confidences)
    return np.asarray(ints(test.labels)[ranks_within(ints(test.problem.candidates.mentions), confidences) == 0] == 1)


def relation_spread(trainer: LinkerTrainer, test: Examples) -> float:
    """Return how far an edge's largest and smallest weights under the latent relations are apart, on average."""
    linker = trainer.linker
    shortlist = Shortlist(ProblemArrays(test.problem, linker.config), linker.config, linker.evidence)
    block, interaction = linker.block(shortlist, cut_into_blocks(shortlist, 500)[0]), linker.second_pass().interaction
    assert interaction
    read = [interaction(**linker.text_inputs(batch))["mention_vectors"] for batch in block.text_batches]
    vectors = np.concatenate([np.zeros_like(read[0][:1]), *read])[block.inputs["mention_rows"]]
    arguments = map(torch.as_tensor, (vectors, block.inputs["tails"], block.inputs["heads"]))
    weights = trainer.network.collective.relation_weights(*arguments).detach()
    return float((weights.amax(1) - weights.amin(1)).mean())


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with kb.jsonl.gz, train.jsonl.gz and test.jsonl.gz")
    parser.add_argument("--mentions", type=int, default=8000, help="how many to train on")
    settings = parser.parse_args()
    service, kb = ModelService(runtime="torch"), ontolink.read_graph(settings.corpus / "kb.jsonl.gz")
    names = NameModel(service)
    # Known links would hide what the texts contribute, so the examples have none.
    training = plain_examples(kb, settings.corpus / "train.jsonl.gz", names, settings.mentions)
    test, base = plain_examples(kb, settings.corpus / "test.jsonl.gz", names, None), None
    for name, variant in VARIANTS.items():
        with tempfile.TemporaryDirectory() as folder:
            request = TrainLinkerRequest("linking", [training], [], folder, variant)
            follow((trainer := LinkerTrainer(request, shared_encoder=service.encoder)).train())
        right = outcomes(trainer.linker, test)
        if base is None:
            base = right
            print(f"an edge's weights under the latent relations differ by {relation_spread(trainer, test):.3f}")
        gained, lost = (right & ~base).sum(), (base & ~right).sum()
        print(f"{name}: accuracy {right.mean():.3f} of {len(right)}; gains {gained}, loses {lost}", flush=True)


if __name__ == "__main__":
    main()
