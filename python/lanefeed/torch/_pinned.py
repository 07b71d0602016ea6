"""Batches in pinned memory.

Each batch gets a new tensor from torch's caching allocator, and the caller gets a view of that very
tensor. The allocator sees every non-blocking copy out of it, on any stream, and hands the memory
out again only when they have ended. Recycling the buffers here would need to know those streams.
"""

import contextlib
import weakref
from typing import Any

import torch


def available() -> bool:
    accelerator = getattr(torch, "accelerator", torch.cuda)
    return bool(accelerator.is_available())


def empty(size: int) -> Any:
    return torch.empty(size, dtype=torch.uint8, device="cpu", pin_memory=True)


def on_cpu(wanted: bool = True) -> contextlib.AbstractContextManager[Any]:
    """Within it, new tensors are on the CPU whatever `torch.set_default_device` says."""
    is_elsewhere = wanted and torch.empty(0).device.type != "cpu"
    return torch.device("cpu") if is_elsewhere else contextlib.nullcontext()


class PinnedBuffers:
    def __init__(self) -> None:
        self._lent: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    def allocate(self, size: int) -> Any:
        tensor = empty(size)
        array = tensor.numpy()
        # The array's base is a tensor that lives for as long as the loader holds the array.
        self._lent[tensor.data_ptr()] = array.base
        return array

    def tensor_of(self, images: Any, dtype: Any, first: Any) -> Any:
        """The allocator's tensor under the array `images`. The array `first` starts its buffer."""
        memory = self._lent[first.ctypes.data]
        start = images.ctypes.data - first.ctypes.data
        return memory[start : start + images.nbytes].view(dtype).view(images.shape)
