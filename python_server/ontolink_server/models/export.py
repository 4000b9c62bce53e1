"""Exports a model to ONNX: `python -m ontolink_server.models.export ROLE MODEL FOLDER`.

It runs apart from the server, so that torch's memory is given back afterwards.
"""

import sys
from pathlib import Path
from typing import Any

import torch

from ontolink.base.errors import OntolinkError, one_line
from ontolink_server.lifetime import end_with_parent
from ontolink_server.networks.classifier_network import ClassifierNetwork
from ontolink_server.networks.encoder_network import Encoder
from ontolink_server.networks.linker_network import LinkerNetwork
from ontolink_server.runtime.classifier_inference import CLASSIFIER_FILE
from ontolink_server.runtime.linker_inference import HEADS
from ontolink_server.runtime.text_encoder import ENCODER_FILE
from ontolink_server.runtime.tokens import TOKENIZER_FILE


def export_network(network: Any, path: Path) -> None:
    """Trace a module on its `example()`. Every size that the module does not fix stays free."""
    inputs = network.example()
    sizes = tuple(dict.fromkeys(range(tensor.dim()), torch.export.Dim.AUTO) for tensor in inputs)
    torch.onnx.export(network.eval(), inputs, path, dynamo=True, dynamic_shapes=sizes, verbose=False)


def _export_linker(model: str, folder: Path) -> None:
    network = LinkerNetwork.load(Path(model))
    if network.config.has_own_encoder:
        _export_encoder(network.encoder, folder)
    for head in HEADS:
        export_network(getattr(network, head), folder / f"{head}.onnx")


def _export_classifier(model: str, folder: Path) -> None:
    network = ClassifierNetwork.load(model)
    network.tokenizer.save(str(folder / TOKENIZER_FILE))
    export_network(network, folder / CLASSIFIER_FILE)


def _export_public_encoder(model: str, folder: Path) -> None:
    _export_encoder(Encoder(model), folder)


def _export_encoder(encoder: Encoder, folder: Path) -> None:
    encoder.tokenizer.save(str(folder / TOKENIZER_FILE))
    export_network(encoder, folder / ENCODER_FILE)


def main() -> None:
    """Export, or end with one line that says why not."""
    end_with_parent()
    role, model, folder = sys.argv[1:]
    try:
        {"encoder": _export_public_encoder, "linker": _export_linker, "classifier": _export_classifier}[role](
            model, Path(folder)
        )
    except OntolinkError as error:
        sys.exit(str(error))
    except Exception as error:
        sys.exit(f"{model}: cannot export this model to ONNX: {one_line(error)}")


if __name__ == "__main__":
    main()
