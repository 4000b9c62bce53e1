"""The protocol of MELT's own Python server, for unmodified `TransformersFilter` and `TransformersFineTuner`.

Arguments come in headers, and data in files that the caller names, so these routes exist on loopback only, and
need the server's token unless they were opened to all.
"""

import tempfile
from pathlib import Path

import msgspec
from flask import Blueprint, request
from werkzeug.exceptions import Forbidden

from ontolink.base.errors import InputError, OutputError
from ontolink.base.files import open_input
from ontolink.formats.tables import read_records
from ontolink.service.client import Models
from ontolink.service.protocol import PairsRequest, TrainClassifierRequest
from ontolink.service.settings import ClassifierSettings
from ontolink.service.training_progress import follow
from ontolink_server.web.access import has_token

_ALL_STEPS = 10**7


class _TrainingArguments(msgspec.Struct):
    """Those of Hugging Face's `TrainingArguments`, and MELT's additions, that have a meaning here."""

    num_train_epochs: float = 3
    max_steps: int = -1
    per_device_train_batch_size: int = 8
    learning_rate: float | None = None
    seed: int = 42
    weight_of_positive_class: float = -1
    save_at_end: bool = True
    overwrite_output_dir: bool = False
    ontolink_token: str = ""
    """This is the one header whose content MELT's classes let their user choose."""


def python_server(models: Models, is_open: bool) -> Blueprint:
    """Build the routes. If `is_open`, they need no token."""
    routes = Blueprint("python_server", __name__)

    def check_caller() -> None:
        if not (is_open or has_token(_arguments().ontolink_token)):
            raise Forbidden(
                "these routes read and write files as the server's user; give its token as the training argument "
                "ontolink_token, or start it with --melt-python-server"
            )

    @routes.get("/melt_ml.html")
    def liveness() -> str:
        return "ontolink is running"

    @routes.get("/transformers-prediction")
    def predict() -> list[float]:
        check_caller()
        pairs = [(record[0], record[1]) for record in _records("prediction-file-path", 2)]
        scores = models.classify(PairsRequest(pairs, _header("model-name"))).scores
        return [1 - score for score in scores] if request.headers.get("change-class", "").lower() == "true" else scores

    @routes.get("/transformers-finetuning")
    def fine_tune() -> str:
        check_caller()
        records = _records("training-file", 3)
        if stray := next((record[2] for record in records if record[2] not in ("0", "1")), None):
            raise InputError(f"{_header('training-file')}: a label is {stray!r}, not 0 or 1")
        examples = [(record[0], record[1], record[2] == "1") for record in records]
        arguments = _arguments()
        settings = _settings(arguments, sum(label for _, _, label in examples) / max(len(examples), 1))
        with tempfile.TemporaryDirectory() as scratch:
            output = _header("resulting-model-location") if arguments.save_at_end else scratch
            training = TrainClassifierRequest(examples, output, settings, overwrite=arguments.overwrite_output_dir)
            try:
                follow(models.train_classifier(training))
            except OutputError as error:
                raise OutputError(str(error).replace("--overwrite", "the argument overwrite_output_dir")) from error
        return "True"

    return routes


def _arguments() -> _TrainingArguments:
    try:
        sent = request.headers.get("training-arguments", "{}")
        return msgspec.json.decode(sent, type=_TrainingArguments, strict=False)
    except msgspec.DecodeError as error:
        raise InputError(f"training-arguments: {error}") from error


def _header(name: str) -> str:
    if not (value := request.headers.get(name)):
        raise InputError(f"the header {name} is missing")
    return value


def _records(header: str, columns: int) -> list[list[str]]:
    """Read every record, padding short ones: MELT pairs the answers with its records by position."""
    with open_input(Path(_header(header))) as stream:
        return [record + [""] * (columns - len(record)) for record in read_records(stream)]


def _settings(arguments: _TrainingArguments, positive_share: float) -> ClassifierSettings:
    # In MELT, a negative weight means none, and one above 1 asks for the classes to be balanced.
    weight = arguments.weight_of_positive_class
    fields = {
        "encoder": _header("model-name"),
        "seed": arguments.seed,
        "batch_pairs": arguments.per_device_train_batch_size,
        "epochs": max(round(arguments.num_train_epochs), 1),
        "max_steps": arguments.max_steps if arguments.max_steps > 0 else _ALL_STEPS,
        "positive_weight": 0.5 if weight < 0 else weight if weight <= 1 else 1 - positive_share,
    }
    if arguments.learning_rate is not None:
        # A rate from a MELT pipeline was chosen for training all weights, and is far too low for an adapter.
        fields |= {"rate": arguments.learning_rate, "adapter_rank": 0}
    try:
        return msgspec.convert(fields, ClassifierSettings)
    except msgspec.ValidationError as error:
        raise InputError(f"training-arguments: {error}") from error
