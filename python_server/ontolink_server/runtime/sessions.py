"""Runs ONNX files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import onnxruntime
from numpy.typing import NDArray

from ontolink.base.machine import thread_limit

Network: TypeAlias = Callable[..., list[NDArray[Any]]]
"""Arrays in, arrays out, whether ONNX Runtime or torch does the work."""


def onnx_network(path: Path) -> Network:
    """Load a network that takes its inputs in the order of the torch module's arguments."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = thread_limit() or 0
    # Idle threads would otherwise spin, and take the cores from the pipeline and from the other networks.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [argument.name for argument in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))
