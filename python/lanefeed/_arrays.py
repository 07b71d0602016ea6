"""Turns what callers pass into the NumPy views that the extension takes."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError
from ._types import DType, Layout, Pixels, Size

# DLPack's numbers for ordinary and for pinned memory.
_HOST_DEVICES = (1, 3)
_MAX_SIDE = 1 << 24
# NumPy has no bfloat16, so uint16 holds its bits.
_STORAGE = {"uint8": "uint8", "float32": "float32", "float16": "float16", "bfloat16": "uint16"}


def as_array(value: Any) -> NDArray[Any]:
    """A view, unless `value` has no memory to share."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, np.uint8)
    if hasattr(value, "__dlpack_device__"):
        if value.__dlpack_device__()[0] not in _HOST_DEVICES:
            raise ArgumentError("the tensor is not in the CPU's memory")
        try:
            return _from_dlpack(value)
        except (BufferError, RuntimeError) as error:
            raise ArgumentError(f"the tensor cannot be shared with NumPy: {error}") from error
    if is_pil_image(value) and value.mode not in ("L", "RGB"):
        raise ArgumentError(f"the PIL image has mode {value.mode}: convert it to RGB or L")
    array = np.asarray(value)
    if array.dtype.kind in "OUS":
        raise ArgumentError(f"expected an array, a tensor or an image, not {type(value).__name__}")
    return array


def _from_dlpack(tensor: Any) -> NDArray[Any]:
    """Up to 2.2.4, NumPy makes such a view read-only even if the tensor is not."""
    array = np.from_dlpack(tensor)
    if array.flags.writeable or not hasattr(tensor, "__array__"):
        return array
    other = np.asarray(tensor)
    is_same = (other.ctypes.data, other.strides) == (array.ctypes.data, array.strides)
    return other if is_same and (other.shape, other.dtype) == (array.shape, array.dtype) else array


def is_pil_image(value: Any) -> bool:
    return hasattr(value, "getbands")


def as_image(value: Any) -> Pixels:
    """An HWC view of an HWC or HW image."""
    array = as_array(value)
    if array.dtype != np.uint8:
        raise ArgumentError(f"an image must hold uint8, not {array.dtype}")
    if array.ndim == 2:
        return array[:, :, None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        hint = ": give a CHW tensor as .permute(1, 2, 0)" if array.ndim == 3 else ""
        raise ArgumentError(
            f"an image must be HW, or HWC with 1, 3 or 4 channels, not {array.shape}{hint}"
        )
    return array


def as_size(size: Any) -> Size:
    try:
        height, width = map(operator.index, size)
    except (TypeError, ValueError):
        raise ArgumentError(f"the size must be (height, width), not {size!r}") from None
    if not (1 <= height <= _MAX_SIDE and 1 <= width <= _MAX_SIDE):
        raise ArgumentError(f"the size is {size!r}: each side must be from 1 to {_MAX_SIDE}")
    return height, width


def as_indices(order: Iterable[int]) -> NDArray[np.uint64]:
    array = np.asarray(order if hasattr(order, "__array__") else list(order))
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise ArgumentError(
            f"an order must be a flat list of integers, not {array.dtype} of shape {array.shape}"
        )
    if array.size > 0 and array.min() < 0:
        raise ArgumentError(f"an order cannot hold the index {array.min()}")
    return np.ascontiguousarray(array, np.uint64)


def dtype_name(dtype: Any, normalizes: bool) -> DType:
    """Also takes NumPy's and torch's types. By default float32 with a Normalize, or else uint8."""
    if dtype is None:
        return "float32" if normalizes else "uint8"
    name: Any = getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")
    if name not in _STORAGE:
        raise ArgumentError(f"dtype cannot be {dtype!r}: give one of {', '.join(_STORAGE)}")
    return name  # type: ignore[no-any-return]


def storage_type(dtype: DType) -> np.dtype[Any]:
    return np.dtype(_STORAGE[dtype])


def image_shape(size: Size, channels: int, layout: Layout) -> tuple[int, int, int]:
    return (channels, *size) if layout == "nchw" else (*size, channels)


def check_no_dtype(dtype: object) -> None:
    if dtype is not None:
        raise ArgumentError("give either dtype or out, which has its own")
