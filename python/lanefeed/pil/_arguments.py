"""Turns the arguments of Pillow's methods into ops.

Each function gives None for whatever is odd, wrong or past a limit. Pillow then takes the call, so
the result or the error is its own.
"""

from operator import index
from typing import Any

import numpy as np
import PIL.Image
from PIL import ImageFilter

from ._node import Op, Sides
from ._version import KNOWS_FLOAT_OPS

Sized = tuple[Op, Sides]

_MAX_SIDE = 1 << 15
_MAX_PIXELS = 1 << 27
_MAX_COEFFICIENT = 1e6
_MAX_RADIUS = 1000
_NUMBERS: tuple[Any, ...] = (int, float, np.integer, np.floating)
_ODD = (TypeError, ValueError, OverflowError, LookupError)

# By the numbers of Pillow's Resampling, Transpose and Transform.
_FILTERS = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic", 4: "box", 5: "hamming"}
_WARP_FILTERS = {0: "nearest", 2: "bilinear", 3: "bicubic"} if KNOWS_FLOAT_OPS else {}
_FLIPS = {0: "horizontal", 1: "vertical", 3: "both"}
_AFFINE, _EXTENT, _PERSPECTIVE = 0, 1, 2
_SMOOTH = ((3, 3), 13, 0, (1, 1, 1, 1, 5, 1, 1, 1, 1))


def fits(width: int, height: int) -> bool:
    """Whether an image of this size may be lazy."""
    return 0 < width <= _MAX_SIDE and 0 < height <= _MAX_SIDE and width * height <= _MAX_PIXELS


def crop(box: Any) -> Sized | None:
    if type(box) not in (tuple, list):
        return None
    try:
        left, top, right, bottom = map(int, map(round, box))
    except _ODD:
        return None
    width, height = right - left, bottom - top
    if not fits(width, height) or abs(left) > _MAX_SIDE or abs(top) > _MAX_SIDE:
        return None
    limit = PIL.Image.MAX_IMAGE_PIXELS
    if limit is not None and width * height > limit:
        return None
    return ("crop", left, top, width, height), (width, height)


def resize(source: Sides, size: Any, resample: Any, box: Any, reducing_gap: Any) -> Sized | None:
    sides = _sides(size)
    name = "bicubic" if resample is None else _choice(_FILTERS, resample)
    if sides is None or name is None:
        return None
    width, height = source
    if box is not None:
        if type(box) is not tuple or len(box) != 4 or not _are_plain_numbers(box):
            return None
        left, top, right, bottom = box
        # Pillow takes the edges in float32, where a thinner box could become empty.
        if not (0 <= left <= right - 1 and right <= width):
            return None
        if not (0 <= top <= bottom - 1 and bottom <= height):
            return None
        box = None if box == (0, 0, width, height) else box
        width, height = right - left, bottom - top
    if reducing_gap is not None:
        if not _are_plain_numbers((reducing_gap,)) or not reducing_gap >= 1:
            return None
        if max(width / sides[0], height / sides[1]) / reducing_gap >= 2:
            return None
    return ("resize", *sides, name, box), sides


def transpose(source: Sides, method: Any) -> Sized | None:
    if (direction := _choice(_FLIPS, method)) is not None:
        return ("flip", direction), source
    width, height = source
    turns = {
        2: (0, -1, width, 1, 0, 0),
        4: (0, 1, 0, -1, 0, height),
        5: (0, 1, 0, 1, 0, 0),
        6: (0, -1, width, -1, 0, height),
    }
    if (matrix := _choice(turns, method)) is None:
        return None
    return ("affine", height, width, matrix, "nearest", (0, 0, 0)), (height, width)


def transform(
    mode: str, size: Any, method: Any, data: Any, resample: Any, fillcolor: Any
) -> Sized | None:
    sides = _sides(size) if type(size) is tuple else None
    name = _choice(_WARP_FILTERS, resample)
    count = _choice({_AFFINE: 6, _EXTENT: 4, _PERSPECTIVE: 8}, method)
    if sides is None or name is None or type(data) not in (tuple, list) or len(data) != count:
        return None
    if not all(isinstance(v, _NUMBERS) and abs(v) < _MAX_COEFFICIENT for v in data):
        return None
    width, height = sides
    if method == _EXTENT:
        left, top, right, bottom = data
        data = ((right - left) / size[0], 0, left, 0, (bottom - top) / size[1], top)
    matrix = tuple(map(float, data))
    if method == _PERSPECTIVE:
        # Near the horizon the places overflow, and what Pillow does then is up to its compiler.
        g, h = matrix[6:]
        if min(g * width, 0) + min(h * height, 0) + 1 < 1e-3:
            return None
    if (fill := _fill(mode, fillcolor)) is None:
        return None
    kind = "perspective" if method == _PERSPECTIVE else "affine"
    return (kind, width, height, matrix, name, fill), sides


def filter(filter: Any) -> Op | None:
    if not KNOWS_FLOAT_OPS:
        return None
    kind = filter if isinstance(filter, type) else type(filter)
    if kind is ImageFilter.SMOOTH:
        return ("sharpness", 0.0) if filter.filterargs == _SMOOTH else None
    if type(filter) is not ImageFilter.GaussianBlur:
        return None
    radii = filter.radius if type(filter.radius) is tuple else (filter.radius, filter.radius)
    if len(radii) != 2 or not _are_plain_numbers(radii):
        return None
    return ("blur", *map(float, radii)) if all(0 <= r <= _MAX_RADIUS for r in radii) else None


def table(levels: Any, channels: int) -> Op | None:
    if type(levels) not in (list, tuple) or len(levels) != 256 * channels:
        return None
    try:
        return ("table", bytes(levels))
    except _ODD:
        pass
    try:
        rounded = [index(round(level)) for level in levels]
    except _ODD:
        return None
    if min(rounded) < -(1 << 31) or max(rounded) >= 1 << 31:
        return None
    return ("table", np.clip(rounded, 0, 255).astype(np.uint8).tobytes())


def _are_plain_numbers(values: tuple[Any, ...]) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _choice(choices: dict[int, Any], value: Any) -> Any:
    return choices.get(value) if isinstance(value, int) else None


def _sides(size: Any) -> Sides | None:
    if type(size) not in (tuple, list):
        return None
    try:
        width, height = map(index, size)
    except _ODD:
        return None
    return (width, height) if fits(width, height) else None


def _fill(mode: str, color: Any) -> tuple[int, ...] | None:
    if color is None:
        return (0, 0, 0)
    is_triple = mode == "RGB" and type(color) is tuple and len(color) == 3
    if is_triple and all(type(level) is int and 0 <= level <= 255 for level in color):
        return tuple(color)
    try:
        pixel = PIL.Image.new(mode, (1, 1), color).tobytes()
    except Exception:  # Pillow raises it again
        return None
    return tuple(pixel * 3)[:3]
