"""Half precision on a GPU, for the encoder only.

The heads sum many small messages, and ALBERT is sensitive to rounding, so those stay in single precision.
"""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor


def half_precision(inputs: Tensor) -> AbstractContextManager[object]:
    """Infer in float16. Train in bfloat16, whose gradients need no scaling, or in single where the GPU lacks it."""
    if not inputs.is_cuda:
        return nullcontext()
    if torch.is_grad_enabled():
        has_bfloat = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast("cuda", torch.bfloat16) if has_bfloat else nullcontext()
    return torch.autocast("cuda", torch.float16)
