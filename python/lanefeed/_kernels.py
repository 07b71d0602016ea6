"""Resize, crop, flip and collate.

An image is an HWC or HW uint8 array, DLPack tensor or PIL image, with 1, 3 or 4 channels and any
strides. The functions are thread-safe, release the GIL, and raise ArgumentError for a bad shape,
type or option. `out` is a writable array or tensor with no gaps within a row, and is returned.
"""

import operator
from collections.abc import Iterable
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    as_array,
    as_image,
    as_size,
    check_no_dtype,
    dtype_name,
    image_shape,
    storage_type,
)
from ._errors import ArgumentError
from ._steps import Normalize
from ._types import (
    Array,
    Box,
    ChannelOrder,
    DType,
    Flip,
    ImageLike,
    Interpolation,
    Layout,
    Pixels,
    Rect,
    Size,
)

Out = TypeVar("Out", bound=Array)


def _destination(out: Any, shape: tuple[int, ...]) -> tuple[Any, Any]:
    """What to return, and an HWC view of it."""
    if out is None:
        out = np.empty(shape, np.uint8)
    elif tuple(getattr(out, "shape", ())) != shape:
        raise ArgumentError(f"out must have the shape {shape}, not {getattr(out, 'shape', out)}")
    return out, out[:, :, None] if len(shape) == 2 else out


@overload
def resize(
    image: ImageLike,
    size: Size,
    interpolation: Interpolation = ...,
    pillow: int = ...,
    *,
    box: Box | None = ...,
    out: None = ...,
) -> Pixels: ...
@overload
def resize(
    image: ImageLike,
    size: Size,
    interpolation: Interpolation = ...,
    pillow: int = ...,
    *,
    box: Box | None = ...,
    out: Out,
) -> Out: ...
def resize(
    image: ImageLike,
    size: Size,
    interpolation: Interpolation = "bilinear",
    pillow: int = 13,
    *,
    box: Box | None = None,
    out: Any = None,
) -> Any:
    """Resizes to (height, width), with the bytes of `Image.resize` in Pillow 12 or 13.

    `box` is Pillow's too: the (left, top, right, bottom) of the part to resize. Raises
    ArgumentError for a bad shape, type or option. Thread-safe.
    """
    array = as_array(image)
    source = as_image(array)
    result, view = _destination(out, (*as_size(size), *array.shape[2:]))
    _core.resize(source, view, interpolation, pillow, box)
    return result


def crop(image: ImageLike, rect: Rect) -> Pixels:
    """A view of (top, left, height, width), which must lie wholly inside the image.

    Raises ArgumentError if it does not, or is empty. Thread-safe.
    """
    array = as_array(image)
    rows, columns, _ = as_image(array).shape
    try:
        top, left, height, width = map(operator.index, rect)
    except (TypeError, ValueError):
        raise ArgumentError(f"the crop must be (top, left, height, width), not {rect!r}") from None
    if not (0 <= top < top + height <= rows and 0 <= left < left + width <= columns):
        raise ArgumentError(f"the crop {rect} is empty or outside an image of {(rows, columns)}")
    return array[top : top + height, left : left + width]


@overload
def flip(image: ImageLike, direction: Flip = ..., *, out: None = ...) -> Pixels: ...
@overload
def flip(image: ImageLike, direction: Flip = ..., *, out: Out) -> Out: ...
def flip(image: ImageLike, direction: Flip = "horizontal", *, out: Any = None) -> Any:
    """Mirrors an image. `out` may be the image itself.

    Raises ArgumentError for a bad shape, type or direction. Thread-safe.
    """
    array = as_array(image)
    source = as_image(array)
    result, view = _destination(out, array.shape)
    _core.flip(source, view, direction)
    return result


@overload
def collate(
    images: Iterable[ImageLike],
    normalize: Normalize | None = ...,
    *,
    dtype: DType | None = ...,
    layout: Layout = ...,
    flip: Flip = ...,
    channel_order: ChannelOrder = ...,
    out: None = ...,
) -> NDArray[Any]: ...
@overload
def collate(
    images: Iterable[ImageLike],
    normalize: Normalize | None = ...,
    *,
    layout: Layout = ...,
    flip: Flip = ...,
    channel_order: ChannelOrder = ...,
    out: Out,
) -> Out: ...
def collate(
    images: Iterable[ImageLike],
    normalize: Normalize | None = None,
    *,
    dtype: DType | None = None,
    layout: Layout = "nchw",
    flip: Flip = "none",
    channel_order: ChannelOrder = "rgb",
    out: Any = None,
) -> Any:
    """Stacks images of one size into a batch, and flips and normalizes them on the way.

    `dtype` is float32 by default with `normalize`, and uint8 without. Floats are scaled to [0, 1].
    A grey image fills all three channels of a colour batch. bfloat16 comes as its bits, in uint16.
    Raises ArgumentError if the shapes differ, or for a bad type or option. Thread-safe.
    """
    arrays = [as_image(image) for image in images]
    if not arrays:
        raise ArgumentError("there are no images to collate")
    if out is None:
        channels = max(array.shape[2] for array in arrays)
        shape = image_shape((arrays[0].shape[0], arrays[0].shape[1]), channels, layout)
        name = dtype_name(dtype, normalize is not None)
        out = np.empty((len(arrays), *shape), storage_type(name))
    else:
        check_no_dtype(dtype)
        if len(out) != len(arrays):
            raise ArgumentError(f"cannot collate {len(arrays)} images into a batch of {len(out)}")
    _core.collate(arrays, out, layout, normalize, flip, channel_order)
    return out


def available_isas() -> list[str]:
    """The instruction sets that both this build and this CPU have. All give the same bytes."""
    return _core.available_isas()


def active_isa() -> str:
    """The last given to `set_isa`, or else the one in LANEFEED_ISA, or else the fastest.

    Raises ArgumentError if LANEFEED_ISA names one that is not available. Thread-safe.
    """
    return _core.active_isa()


def set_isa(name: str) -> None:
    """Makes later calls, on all threads, use one of `available_isas()`.

    Raises ArgumentError for any other name. Thread-safe.
    """
    _core.set_isa(name)
