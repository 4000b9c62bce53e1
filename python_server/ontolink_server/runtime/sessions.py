"""Runs ONNX files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import onnxruntime
from numpy.typing import NDArray

from ontolink.base.machine import thread_limit

Arrays: TypeAlias = dict[str, NDArray[Any]]
Network: TypeAlias = Callable[..., Arrays]
"""Takes arrays under the names of a torch module's arguments, and returns arrays under the names of its results.

ONNX Runtime or torch may do the work.
"""

_ERRORS_ONLY = 3


def onnx_network(path: Path, threads: int | None = None) -> Network:
    """Load an exported network."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ERRORS_ONLY
    options.intra_op_num_threads = threads or thread_limit() or 0  # 0 is one thread per core.
    # Idle threads would otherwise spin, and take the cores from the pipeline and from the other networks.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    results = [result.name for result in session.get_outputs()]
    return lambda **arrays: dict(zip(results, session.run(results, arrays), strict=True))
