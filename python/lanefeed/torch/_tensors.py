"""Tensors of the library's arrays."""

from typing import Any

import numpy as np
import torch


def tensor_of(array: Any) -> Any:
    """Shares the memory. uint16 holds the bits of bfloat16."""
    if array.dtype.type is np.uint16:
        return torch.from_numpy(array.view("int16")).view(torch.bfloat16)
    return torch.from_numpy(array)
