"""What `lanefeed.torch` may ask of lazy images, beyond Pillow's own methods."""

import math
from typing import Any, TypeVar

import numpy as np
import PIL.Image
import PIL.JpegImagePlugin
from PIL import ImageEnhance
from PIL.Image import Image

from .._arrays import dtype_name, image_shape, storage_type
from .._errors import ArgumentError
from .._types import Layout
from ._arguments import fits
from ._context import Tally, count_for_pillow
from ._errors import as_data_error
from ._file import LazyFile, in_memory, node_of_unloaded_jpeg
from ._image import LazyImage, is_worth_noting, make_plain, pending_image
from ._node import CHANNELS, Node, node_of_pixels
from ._opening import lazy_opening
from ._version import KNOWS_FLOAT_OPS, unknown_pillow

__all__ = [
    "LazyImage",
    "Tally",
    "as_data_error",
    "as_lazy",
    "can_note",
    "decode_once",
    "lazy_opening",
    "realize",
    "to_array",
    "unknown_pillow",
    "with_op",
]

Value = TypeVar("Value")

_ENHANCERS = {
    "brightness": ImageEnhance.Brightness,
    "contrast": ImageEnhance.Contrast,
    "saturation": ImageEnhance.Color,
    "sharpness": ImageEnhance.Sharpness,
}
# A longer list that starts with a number or a string is taken to hold no image.
_SHORT_LIST = 16


def can_note(image: object) -> bool:
    """Whether it is a lazy image of a mode and size that ops take."""
    return isinstance(image, LazyImage) and image.mode in CHANNELS and fits(*image.size)


def as_lazy(image: Image) -> Image:
    """A lazy image with the pixels and `info` of `image`, or `image` itself.

    That is so if it is lazy already, tiny, of another mode or of a class of the caller's own.
    """
    kind = type(image)
    if not kind.__module__.startswith("PIL.") or not is_worth_noting(image) or unknown_pillow():
        return image
    if kind is PIL.JpegImagePlugin.JpegImageFile and (node := _take_jpeg(image)) is not None:
        return pending_image(node, image)
    if getattr(image, "tile", None):
        count_for_pillow(f"decoding {image.format}")
    # A plugin may settle on another mode or size as it loads.
    image.load()
    return pending_image(node_of_pixels(image), image) if is_worth_noting(image) else image


def _take_jpeg(image: Any) -> Node | None:
    # Loading would have closed the file.
    if image.tile and image.fp is not None and image._exclusive_fp:
        image.fp = in_memory(image.fp)
    return node_of_unloaded_jpeg(image)


def with_op(image: Image, name: str, *values: Any) -> Image:
    """An RGB or L image after an op that is no method of Pillow's. python/src/ops.cpp lists them.

    It needs a known Pillow. `info` is copied as it is.
    """
    is_float_op = name in _ENHANCERS or name == "hue"
    if is_float_op and not (KNOWS_FLOAT_OPS and math.isfinite(values[0])):
        count_for_pillow(f"{name}, which Pillow may round in another way on this CPU")
        result = _hue(image, *values) if name == "hue" else _ENHANCERS[name](image).enhance(*values)
        result.info = image.info.copy()
        return as_lazy(result)
    node = _node_of(image)
    size, mode = node.size, node.mode
    if name == "grayscale":
        mode = "L" if values[0] == 1 else "RGB"
    elif name == "pad":
        left, top, right, bottom, how, fill = values
        size = (left + size[0] + right, top + size[1] + bottom)
        levels = (fill,) * 3 if isinstance(fill, int) else (*fill, *fill, *fill)[:3]
        values = (left, top, right, bottom, how, levels)
    return pending_image(node.then((name, *values), size, mode), image)


def _hue(image: Image, factor: float) -> Image:
    if image.mode == "L":
        return image.copy()
    hue, saturation, value = image.convert("HSV").split()
    shift = int(factor * 255)
    hue = hue.point([(level + shift) % 256 for level in range(256)])
    return PIL.Image.merge("HSV", (hue, saturation, value)).convert("RGB")


def to_array(
    image: Image, *, dtype: Any = None, layout: Layout, normalize: Any = None, out: Any = None
) -> Any:
    """Runs an RGB or L image's ops straight into an array, as `lanefeed.collate` would fill it."""
    node = _node_of(image)
    if out is None:
        shape = image_shape((node.size[1], node.size[0]), CHANNELS[node.mode], layout)
        out = np.empty(shape, storage_type(dtype_name(dtype, normalize is not None)))
    node.run(out, layout, normalize)
    return out


def _node_of(image: Image) -> Node:
    node = image._node() if isinstance(image, LazyImage) else None
    if node is not None:
        return node
    if image.mode not in CHANNELS:
        raise ArgumentError(f"the PIL image has mode {image.mode}: convert it to RGB or L")
    return node_of_pixels(image)


def decode_once(image: Image) -> None:
    """Says that several views will be cut from the image, so that the first makes all of it."""
    if isinstance(image, LazyImage) and (node := image._node()) is not None:
        node.expect_reuse()


def realize(value: Value) -> Value:
    """Turns each lazy image in `value`, or in its lists, tuples and dicts, into a loaded one.

    The objects stay the same, and get Pillow's own classes.
    """
    _realize(value, set())
    return value


def _realize(value: Any, seen: set[int]) -> None:
    if isinstance(value, LazyImage):
        if isinstance(value, LazyFile):
            value._load_or_fail_later()
        make_plain(value)
    elif isinstance(value, list | tuple | dict) and id(value) not in seen:
        seen.add(id(value))
        items = list(value.values()) if isinstance(value, dict) else value
        is_long = isinstance(value, list) and len(value) > _SHORT_LIST
        if not (is_long and isinstance(items[0], int | float | str)):
            for item in items:
                _realize(item, seen)
