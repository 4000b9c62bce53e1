"""Chooses between the CPU and a GPU, without importing torch on machines that have none."""

import ctypes
import sys

from ontolink.base.errors import ModelError


def choose_device(wanted: str = "auto") -> str:
    """Return "cpu" or a CUDA device. "auto" takes CUDA if torch can use it."""
    if wanted == "cpu" or (wanted == "auto" and not _has_cuda_driver()):
        return "cpu"
    import torch

    kind, _, number = wanted.partition(":")
    if wanted == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if kind != "cuda" or not (number or "0").isdecimal():
        raise ModelError(f"there is no device {wanted!r}; choose auto, cpu, cuda or cuda:N")
    if int(number or 0) >= torch.cuda.device_count():
        raise ModelError(f"the device {wanted} is not available: torch finds {torch.cuda.device_count()} CUDA devices")
    return wanted


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
