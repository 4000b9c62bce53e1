"""The training loop that all models share: seeded epochs, early stopping, and a checkpoint to resume from."""

import hashlib
import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from ontolink.base.errors import ModelError, OutputError
from ontolink.base.files import open_output
from ontolink.service.protocol import TrainingEvent, TrainingRequest
from ontolink.service.training_progress import check_replaceable
from ontolink_server.model_folder import CHECKPOINT_FILE
from ontolink_server.networks.adapters import own_weights

# The learning rate rises over this share of a phase's steps, or over this many if that is fewer, and then decays.
_WARM_UP_SHARE = 0.05
_MAX_WARM_UP_STEPS = 100
_MAX_GRADIENT_NORM = 1.0


@dataclass
class Phase:
    """One stretch of training, with an optimiser of its own."""

    name: str
    rates: dict[nn.Module, float]
    """The modules that train, with their learning rates."""
    loss: Callable[[np.random.Generator, int], Tensor]
    """Draws a batch, given the number of the step, and returns its loss."""
    steps: int
    epochs: int = 1
    patience: int = 1
    dev_loss: Callable[[], float | None] = lambda: None
    weight_decay: float = 0.01


class _Progress(msgspec.Struct):
    request: str
    finished: list[str] = []
    epoch: int = 0
    best_epoch: int = 0
    best_loss: float | None = None


class TrainingRun:
    """Runs phases in turn. Every epoch has its own seed, so a resumed run ends with the weights of an unbroken one."""

    def __init__(self, model: nn.Module, request: TrainingRequest, folder: Path, seed: int) -> None:
        check_replaceable(folder, request.overwrite)
        # The gradient of an indexed read is otherwise summed by racing threads.
        torch.use_deterministic_algorithms(True, warn_only=True)
        self._model = model
        self._seed = seed
        self._path = folder / CHECKPOINT_FILE
        # How a run was asked for makes no difference to its weights, so it may differ when the run is resumed.
        essentials = msgspec.structs.replace(request, command="", overwrite=False)
        self._progress = _Progress(hashlib.sha256(msgspec.msgpack.encode(essentials)).hexdigest())
        self._saved: dict[str, Tensor] = {}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if self._path.exists():
                self._resume()
        except OSError as error:
            raise OutputError(f"{folder}: cannot write there: {error.strerror}") from error
        except (SafetensorError, msgspec.DecodeError, KeyError, TypeError) as error:
            raise ModelError(f"{self._path}: the checkpoint is damaged; delete it to start afresh") from error

    def _resume(self) -> None:
        with safe_open(self._path, "pt") as checkpoint:
            progress = msgspec.json.decode(checkpoint.metadata()["progress"], type=_Progress)
            if progress.request != self._progress.request:
                raise ModelError(
                    f"{self._path}: this is an unfinished run with other data or settings; "
                    "repeat that command to resume it, or delete the file"
                )
            self._progress = progress
            self._saved = {name: checkpoint.get_tensor(name).clone() for name in checkpoint.keys()}  # noqa: SIM118
        self._model.load_state_dict(self._section("model"), strict=False)

    def _section(self, prefix: str) -> dict[str, Tensor]:
        return {name.partition("/")[2]: value for name, value in self._saved.items() if name.startswith(f"{prefix}/")}

    def has_begun(self, phase: str) -> bool:
        """Tell whether the next phase's weights came from the checkpoint, and so must not be initialised again."""
        return phase in self._progress.finished or self._progress.epoch > 0

    def fit(self, phase: Phase) -> Iterator[TrainingEvent]:
        """Train, and leave the model with the weights of its best epoch."""
        progress = self._progress
        if phase.name in progress.finished:
            yield TrainingEvent(phase.name, message="resumed: this phase was already finished")
            return
        groups = [
            {"params": [weight for weight in module.parameters() if weight.requires_grad], "lr": rate}
            for module, rate in phase.rates.items()
        ]
        optimiser = torch.optim.AdamW(groups, weight_decay=phase.weight_decay, fused=True)
        if progress.epoch:
            self._restore(optimiser)
            best = self._section("best")
            yield TrainingEvent(phase.name, message=f"resumed after epoch {progress.epoch}")
        else:
            self._model.eval()
            best, progress.best_loss = own_weights(self._model), phase.dev_loss()
            if progress.best_loss is not None:
                yield TrainingEvent(phase.name, message=f"before training: dev loss {progress.best_loss:.4f}")
        while progress.epoch < phase.epochs and progress.epoch - progress.best_epoch < phase.patience:
            loss = yield from self._epoch(phase, optimiser)
            progress.epoch += 1
            dev_loss = phase.dev_loss()
            if dev_loss is None or progress.best_loss is None or dev_loss < progress.best_loss:
                best, progress.best_loss, progress.best_epoch = own_weights(self._model), dev_loss, progress.epoch
            states = optimiser.state_dict()["state"]
            moments = {f"{number}/{name}": value for number, state in states.items() for name, value in state.items()}
            self._save(best=best, optimiser=moments)
            on_dev = "" if dev_loss is None else f", dev loss {dev_loss:.4f}"
            yield TrainingEvent(phase.name, message=f"epoch {progress.epoch}: loss {loss:.4f}{on_dev}")
        self._model.load_state_dict(best, strict=False)
        self._progress = _Progress(progress.request, [*progress.finished, phase.name])
        self._save()

    def _epoch(self, phase: Phase, optimiser: torch.optim.Optimizer) -> Generator[TrainingEvent, None, float]:
        random = np.random.default_rng([self._seed, len(self._progress.finished), self._progress.epoch])
        torch.manual_seed(int(random.integers(2**31)))
        for module in phase.rates:
            module.train()
        first, last, total = self._progress.epoch * phase.steps, phase.epochs * phase.steps, 0.0
        for step in range(first, first + phase.steps):
            factor = min(1.0, (step + 1) / min(_WARM_UP_SHARE * last, _MAX_WARM_UP_STEPS)) * (1 - step / last)
            for group, rate in zip(optimiser.param_groups, phase.rates.values(), strict=True):
                group["lr"] = rate * factor
            optimiser.zero_grad()
            loss = phase.loss(random, step)
            if not math.isfinite(loss.item()):
                raise ModelError(f"training diverged in the phase {phase.name}; lower the learning rate")
            loss.backward()
            weights = [weight for group in optimiser.param_groups for weight in group["params"]]
            nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT_NORM)
            optimiser.step()
            total += loss.item()
            yield TrainingEvent(phase.name, step + 1, last)
        self._model.eval()
        return total / phase.steps

    def _restore(self, optimiser: torch.optim.Optimizer) -> None:
        states: dict[int, dict[str, Tensor]] = {}
        for key, value in self._section("optimiser").items():
            number, _, name = key.partition("/")
            states.setdefault(int(number), {})[name] = value
        optimiser.load_state_dict({**optimiser.state_dict(), "state": states})

    def _save(self, **sections: dict[str, Tensor]) -> None:
        sections["model"] = own_weights(self._model)
        tensors = {f"{prefix}/{name}": value for prefix, section in sections.items() for name, value in section.items()}
        with open_output(self._path) as file:
            file.write(save(tensors, {"progress": msgspec.json.encode(self._progress).decode()}))
