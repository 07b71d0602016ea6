"""A list of steps that turns one image into one slot of a batch."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    as_array,
    as_encoded,
    as_image,
    check_no_dtype,
    dtype_name,
    image_shape,
    naming,
    storage_type,
)
from ._codec import DEFAULT_OPTIONS, DecodeOptions, read_info
from ._steps import Step
from ._types import (
    Array,
    Box,
    ChannelOrder,
    DType,
    Encoded,
    Flip,
    ImageLike,
    Interpolation,
    Layout,
    Rect,
    Size,
)

Out = TypeVar("Out", bound=Array)


@dataclass(frozen=True)
class Draw:
    """One step keeps `crop` of its input, resizes that to `output`, and flips it."""

    input: Size
    crop: Rect
    output: Size
    flip: Flip
    interpolation: Interpolation


class Plan:
    """A pipeline's draws for one sample. `Pipeline.plan` makes it. Immutable, so thread-safe."""

    def __init__(self, native: _core.Plan) -> None:
        self._native = native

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
        return [Draw(*fields) for fields in self._native.draws()]

    def map_point(self, x: float, y: float) -> tuple[float, float]:
        """Where a place in the image lands in the output, which may be outside it."""
        return self._native.map_point(x, y)

    def map_box(self, box: Box) -> Box:
        """The same for (left, top, right, bottom). It is not clipped."""
        return self._native.map_box(box)


class Pipeline:
    """Gives the bytes of torchvision's Compose on a Pillow image, for the same draws.

    `pillow` is the version whose resize to match, 12 or 13, and `channel_order` is the
    output's. A step or option that no image could satisfy is an ArgumentError. A pipeline is
    immutable, thread-safe and can be pickled.
    """

    def __init__(
        self,
        steps: Iterable[Step] = (),
        *,
        pillow: int = 13,
        channel_order: ChannelOrder = "rgb",
        decode: DecodeOptions = DEFAULT_OPTIONS,
    ) -> None:
        self._steps = tuple(steps)
        self._pillow = pillow
        self._channel_order = channel_order
        self._decode = decode
        self._native = _core.make_pipeline(self._steps, pillow, channel_order, decode)

    @property
    def steps(self) -> tuple[Step, ...]:
        """As given to the constructor."""
        return self._steps

    @property
    def output_size(self) -> Size | None:
        """The size of every output, unless that depends on the image or on the draws."""
        return self._native.output_size()

    @property
    def fingerprint(self) -> int:
        """A hash of all that can change a byte. It is the same on every machine."""
        return self._native.fingerprint()

    def plan(self, size: Size, seed: int = 0, epoch: int = 0, position: int = 0) -> Plan:
        """The draws that `run` makes for an image of (height, width).

        Raises ArgumentError if a step cannot take such an image.
        """
        return Plan(self._native.plan(size, seed, epoch, position))

    @overload
    def run(
        self,
        image: Encoded | ImageLike,
        seed: int = ...,
        epoch: int = ...,
        position: int = ...,
        *,
        dtype: DType | None = ...,
        layout: Layout = ...,
        out: None = ...,
    ) -> NDArray[Any]: ...
    @overload
    def run(
        self,
        image: Encoded | ImageLike,
        seed: int = ...,
        epoch: int = ...,
        position: int = ...,
        *,
        layout: Layout = ...,
        out: Out,
    ) -> Out: ...
    def run(
        self,
        image: Encoded | ImageLike,
        seed: int = 0,
        epoch: int = 0,
        position: int = 0,
        *,
        dtype: DType | None = None,
        layout: Layout = "nchw",
        out: Any = None,
    ) -> Any:
        """Runs on one image, given as for `decode` or as pixels, with the GIL released.

        The draws depend only on the image's size, `seed`, `epoch` and `position`. The result is
        CHW, or HWC for the layout "nhwc". It is float32 by default if the steps normalize, and
        uint8 if not. Raises DataError for a bad file, and ArgumentError for an image that a step
        cannot take.
        """
        if out is not None:
            check_no_dtype(dtype)
        key = seed, epoch, position
        with naming(image):
            array = None if isinstance(image, str | os.PathLike) else as_array(image)
            if array is not None and array.ndim > 1:
                pixels = as_image(array)
                plan = self._native.plan((pixels.shape[0], pixels.shape[1]), *key)
                if out is None:
                    out = self._empty(plan.output_size(), pixels.shape[2], dtype, layout)
                plan.run(pixels, out, layout)
                return out
            data = as_encoded(image, self._decode.max_file_bytes)  # type: ignore[arg-type]
            if out is None:
                size = self.output_size
                if size is None:
                    size = self._native.plan(read_info(data, self._decode).size, *key).output_size()
                out = self._empty(size, self._native.output_channels(), dtype, layout)
            self._native.run(data, *key, out, layout)
            return out

    def _empty(self, size: Size, channels: int, dtype: object, layout: Layout) -> NDArray[Any]:
        name = dtype_name(dtype, self._native.normalizes())
        return np.empty(image_shape(size, channels, layout), storage_type(name))

    def __repr__(self) -> str:
        return f"Pipeline({self._native.describe()})"

    def __reduce__(self) -> tuple[Any, ...]:
        make = partial(
            Pipeline, pillow=self._pillow, channel_order=self._channel_order, decode=self._decode
        )
        return make, (self._steps,)
