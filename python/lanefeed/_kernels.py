"""Resize, crop, flip and collate."""

import operator
from collections.abc import Iterable
from typing import Any, overload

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
from ._checks import check_type
from ._errors import ArgumentError
from ._output import Out, destination
from ._steps import Normalize
from ._types import (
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


@overload
def resize(
    image: ImageLike,
    size: Size,
    interpolation: Interpolation = ...,
    *,
    pillow: int = ...,
    box: Box | None = ...,
    out: None = ...,
) -> Pixels: ...
@overload
def resize(
    image: ImageLike,
    size: Size,
    interpolation: Interpolation = ...,
    *,
    pillow: int = ...,
    box: Box | None = ...,
    out: Out,
) -> Out: ...
def resize(
    image: ImageLike,
    size: Size,
    interpolation: Interpolation = "bilinear",
    *,
    pillow: int = 13,
    box: Box | None = None,
    out: Any = None,
) -> Any:
    """Resizes an HWC or HW uint8 image to (height, width), with the bytes of `Image.resize`.

    `pillow` is the version to match, 12 or 13. `box` is Pillow's too: the (left, top, right,
    bottom) of the part to resize. The result is `out`, if that is given. Raises ArgumentError for a
    bad shape, type or option. Thread-safe.
    """
    array = as_array(image)
    source = as_image(array)
    result, view = destination(out, (*as_size(size), *array.shape[2:]))
    _core.resize(source, view, interpolation, pillow, box)
    return result


def crop(image: ImageLike, rect: Rect) -> Pixels:
    """A view of the (top, left, height, width) of an HWC or HW uint8 image.

    Raises ArgumentError if that is empty, or not wholly inside the image. Thread-safe.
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
    """Mirrors an HWC or HW uint8 image. `out` may be the image itself.

    Raises ArgumentError for a bad shape, type or direction. Thread-safe.
    """
    array = as_array(image)
    source = as_image(array)
    result, view = destination(out, array.shape)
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
    """Stacks a list of uint8 images of one size, and flips and normalizes them on the way.

    `dtype` is float32 by default with `normalize`, and uint8 without. Floats are scaled to [0, 1].
    A grey image fills all three channels of a colour batch. bfloat16 comes as its bits, in uint16.
    Raises ArgumentError if the shapes differ, or for a bad type or option. Thread-safe.
    """
    # An HWC image would pass for a list of narrow grey ones.
    if not isinstance(images, Iterable) or getattr(images, "ndim", 4) < 4:
        raise ArgumentError(
            "collate takes a list of images, or an NHWC array: give one image as [image], and a "
            "stack of grey ones as list(stack)"
        )
    if normalize is not None:
        check_type(normalize, Normalize, "normalize", "one such as lanefeed.Normalize.imagenet()")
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
