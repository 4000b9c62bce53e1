"""Exports a model to ONNX: `python -m ontolink_server.models.export ROLE MODEL FOLDER`.

It runs apart from the server, so that torch's memory is given back afterwards. `export_cache.Role` lists the roles.
"""

import inspect
import sys
from pathlib import Path
from typing import Any

import onnx_ir
import torch

from ontolink.base.errors import OntolinkError, one_line
from ontolink_server.lifetime import end_with_parent
from ontolink_server.model_folder import is_model_folder
from ontolink_server.networks.classifier_network import ClassifierNetwork
from ontolink_server.networks.encoder_network import Encoder
from ontolink_server.networks.linker_network import LinkerNetwork
from ontolink_server.networks.name_network import NameNetwork
from ontolink_server.runtime.classifier_inference import CLASSIFIER_FILE
from ontolink_server.runtime.name_inference import NAME_HEAD_FILE
from ontolink_server.runtime.text_encoder import ENCODER_FILE, SHA256_FILE
from ontolink_server.runtime.tokens import TOKENIZER_FILE

# Shipped exports must load in the oldest ONNX Runtime that the package allows.
_OPSET = 20
_FILE_FORMAT = 10


def export_network(network: Any, path: Path, *, is_large: bool = False) -> None:
    """Trace a module on its `example()`. Every size that the module does not fix stays free.

    The weights of a large one go into a file of their own, since an ONNX file cannot exceed 2 GB.
    """
    example = network.eval().example()
    names = list(inspect.signature(network.forward).parameters)
    program = torch.onnx.export(
        network,
        tuple(example[name] for name in names),
        input_names=names,
        output_names=list(network(**example)),
        dynamic_shapes=tuple(dict.fromkeys(range(example[name].dim()), torch.export.Dim.AUTO) for name in names),
        opset_version=_OPSET,
        dynamo=True,
        verbose=False,
    )
    assert program
    program.model.ir_version = _FILE_FORMAT
    # The exporter notes each node's stack trace, with this machine's paths, which would be most of a small file.
    for node in onnx_ir.traversal.RecursiveGraphIterator(program.model.graph):
        node.metadata_props.clear()
    program.model.graph.metadata_props.clear()
    program.save(path, external_data=is_large)


def export_heads(model: str, folder: Path) -> None:
    """Export the small networks of a linker."""
    for name, head in LinkerNetwork.load(Path(model)).heads().items():
        export_network(head, folder / f"{name}.onnx")


def export_name_head(model: str, folder: Path) -> None:
    """Export the head of a name model. Its tables are read without a network."""
    export_network(NameNetwork.load(Path(model)).head, folder / NAME_HEAD_FILE)


def _export_classifier(model: str, folder: Path) -> None:
    network = ClassifierNetwork.load(model)
    network.tokenizer.save(str(folder / TOKENIZER_FILE))
    export_network(network, folder / CLASSIFIER_FILE, is_large=True)


def _export_encoder(model: str, folder: Path) -> None:
    encoder = LinkerNetwork.load(Path(model)).encoder if is_model_folder(model) else Encoder(model)
    assert encoder, "only a linker with an encoder is asked for it"
    encoder.tokenizer.save(str(folder / TOKENIZER_FILE))
    (folder / SHA256_FILE).write_text(encoder.sha256)
    export_network(encoder, folder / ENCODER_FILE, is_large=True)


def main() -> None:
    """Export, or end with one line that says why not."""
    end_with_parent()
    role, model, folder = sys.argv[1:]
    exporters = {
        "encoder": _export_encoder,
        "linker": export_heads,
        "classifier": _export_classifier,
        "names": export_name_head,
    }
    try:
        exporters[role](model, Path(folder))
    except OntolinkError as error:
        sys.exit(str(error))
    except Exception as error:
        sys.exit(f"{model}: cannot export this model to ONNX: {one_line(error)}")


if __name__ == "__main__":
    main()
