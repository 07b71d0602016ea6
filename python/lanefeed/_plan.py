"""A pipeline's draws for one sample."""

from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import as_array
from ._errors import ArgumentError
from ._files import naming
from ._masks import as_mask
from ._output import Out, destination
from ._types import Box, Encoded, Flip, ImageLike, Interpolation, PaddingMode, Pixels, Rect, Size


@dataclass(frozen=True, kw_only=True)
class Draw:
    """One step keeps `crop` of its input, resizes that to `output`, and flips it.

    The sizes are (height, width), and `crop` is (top, left, height, width). Immutable, so
    thread-safe.
    """

    input: Size
    crop: Rect
    output: Size
    flip: Flip
    interpolation: Interpolation


@dataclass(frozen=True, kw_only=True)
class DrawnOp:
    """One thing that the step at place `step` does to a sample, with nothing left to chance.

    The manual's page on augmentations lists each `name` and its `values`. The sizes are
    (height, width). `interpolation` is that of a resize or a warp, `fill` that of a pad or a warp,
    and `padding_mode` that of a pad. Immutable, so thread-safe.
    """

    step: int
    name: str
    input: Size
    output: Size
    values: tuple[float, ...]
    interpolation: Interpolation
    fill: tuple[int, int, int, int]
    padding_mode: PaddingMode


class Plan:
    """A pipeline's draws for one sample. `Pipeline.plan` makes it. Immutable, so thread-safe."""

    _native: _core.Plan
    _max_file_bytes: int

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("a Plan comes from pipeline.plan((height, width), seed=...)")

    @property
    def source_size(self) -> Size:
        """The (height, width) of the whole image."""
        return self._native.source_size()

    @property
    def output_size(self) -> Size:
        """The (height, width) of the result."""
        return self._native.output_size()

    @property
    def source_window(self) -> Rect:
        """The (top, left, height, width) of the only part of the image that is read."""
        return self._native.source_window()

    @property
    def draws(self) -> list[Draw]:
        """One for each step. A crop reaches outside its input where the step pads."""
        return [
            Draw(input=size, crop=crop, output=output, flip=flip, interpolation=interpolation)
            for size, crop, output, flip, interpolation in self._native.draws()
        ]

    @property
    def ops(self) -> list[DrawnOp]:
        """Everything that the steps drew, in the order in which it is done."""
        return [DrawnOp(**fields) for fields in self._native.ops()]

    def map_point(self, x: float, y: float) -> tuple[float, float]:
        """Where a place in the image lands in the output, which may be outside it."""
        return self._native.map_point(x, y)

    def map_box(self, box: Box) -> Box:
        """The same for (left, top, right, bottom). After a warp, it encloses the corners.

        It is not clipped. Raises ArgumentError for anything but four numbers.
        """
        return self._native.map_box(box)

    def map_boxes(self, boxes: ArrayLike, *, clamp: bool = True) -> NDArray[np.float32]:
        """Maps rows of (left, top, right, bottom), as transforms.v2 map float32 BoundingBoxes.

        They are cut to the image after each crop, pad and warp, unless `clamp` is false. A box that
        is cropped away keeps its row, with no width or no height. Raises ArgumentError for another
        shape than (N, 4), past a Lambda that may move pixels, and for a box that is not finite, or
        whose right or bottom is less than its left or top.
        """
        if getattr(getattr(boxes, "format", None), "name", "XYXY") != "XYXY":
            raise ArgumentError("the boxes must have the format XYXY: convert them first")
        try:
            edges = np.array(as_array(boxes), np.float32, order="C")
        except ValueError as error:
            raise ArgumentError(f"the boxes must be rows of four numbers: {error}") from None
        if edges.shape == (0,):
            edges = edges.reshape(0, 4)
        if edges.ndim != 2 or edges.shape[1] != 4:
            raise ArgumentError(f"the boxes must have the shape (N, 4), not {edges.shape}")
        self._native.map_boxes(edges, clamp)
        return edges

    @overload
    def run_mask(self, mask: Encoded | ImageLike, *, out: None = ...) -> Pixels: ...
    @overload
    def run_mask(self, mask: Encoded | ImageLike, *, out: Out) -> Out: ...
    def run_mask(self, mask: Encoded | ImageLike, *, out: Any = None) -> Any:
        """Does to the image's mask what the steps do to its geometry, with the GIL released.

        The mask is a palette or grey PNG, as bytes or a path, or its ids: an integer array or
        tensor of shape (H, W), or a PIL image. The result is uint8, of shape `output_size`. Raises
        DataError for a bad mask, one of another size than the image, or an id over 255, and
        ArgumentError past a Lambda that refuses masks.
        """
        data = as_mask(mask, self._max_file_bytes)
        result, slot = destination(out, self.output_size)
        with naming(mask):
            (self._native.run_mask if data.ndim == 1 else self._native.run_mask_on_ids)(data, slot)
        return result


def make_plan(native: _core.Plan, max_file_bytes: int) -> Plan:
    plan = object.__new__(Plan)
    plan._native = native
    plan._max_file_bytes = max_file_bytes
    return plan
