"""A pipeline's draws for one sample."""

from dataclasses import dataclass

from . import _core
from ._types import Box, Flip, Interpolation, PaddingMode, Rect, Size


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

    The manual's page on the pipeline lists each `name` and its `values`. The sizes are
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


def make_plan(native: _core.Plan) -> Plan:
    plan = object.__new__(Plan)
    plan._native = native
    return plan
