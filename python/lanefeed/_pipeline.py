"""A list of steps that turns one image into one slot of a batch."""

import os
from collections.abc import Iterable
from functools import partial
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    as_array,
    as_image,
    check_no_dtype,
    dtype_name,
    image_shape,
    storage_type,
)
from ._checks import check_type
from ._codec import DEFAULT_OPTIONS, DecodeOptions, check_options, read_info
from ._errors import ArgumentError
from ._files import as_encoded, naming
from ._plan import Plan, make_plan
from ._steps import Step
from ._types import (
    Array,
    ChannelOrder,
    DType,
    Encoded,
    ImageLike,
    Layout,
    Size,
)

Out = TypeVar("Out", bound=Array)


class Pipeline:
    """Gives the bytes of torchvision's Compose on a Pillow image, for the same draws.

    `steps` is a list of Lanefeed's steps. `pillow` is the version whose resize to match, 12 or 13,
    `channel_order` is the output's, and `decode` is for encoded images. Raises ArgumentError for a
    step or option that no image could satisfy. It is immutable, thread-safe and can be pickled.
    """

    def __init__(
        self,
        steps: Iterable[Step] = (),
        *,
        pillow: int = 13,
        channel_order: ChannelOrder = "rgb",
        decode: DecodeOptions = DEFAULT_OPTIONS,
    ) -> None:
        hint = "a list of lanefeed's steps, or use lanefeed.torch for a torchvision transform"
        check_type(steps, Iterable, "steps", hint)
        check_options(decode, "decode")
        self._steps = tuple(steps)
        self._pillow = pillow
        self._channel_order = channel_order
        self._decode = decode
        self._native = _core.make_pipeline(self._steps, pillow, channel_order, decode)
        self._random_step = self._native.random_step()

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

    def plan(
        self, size: Size, *, seed: int | None = None, epoch: int = 0, position: int = 0
    ) -> Plan:
        """The draws that `run` makes for an image of (height, width).

        Raises ArgumentError if a step cannot take such an image, or a random one has no seed.
        """
        return make_plan(self._native.plan(size, self._checked(seed), epoch, position))

    @overload
    def run(
        self,
        image: Encoded | ImageLike,
        *,
        seed: int | None = ...,
        epoch: int = ...,
        position: int = ...,
        dtype: DType | None = ...,
        layout: Layout = ...,
        out: None = ...,
    ) -> NDArray[Any]: ...
    @overload
    def run(
        self,
        image: Encoded | ImageLike,
        *,
        seed: int | None = ...,
        epoch: int = ...,
        position: int = ...,
        layout: Layout = ...,
        out: Out,
    ) -> Out: ...
    def run(
        self,
        image: Encoded | ImageLike,
        *,
        seed: int | None = None,
        epoch: int = 0,
        position: int = 0,
        dtype: DType | None = None,
        layout: Layout = "nchw",
        out: Any = None,
    ) -> Any:
        """Runs on one image, given as for `decode` or as pixels, with the GIL released.

        The draws depend only on the image's size, `seed`, `epoch` and `position`, so change one of
        those for each sample. A pipeline with a random step or a Lambda must be given a seed.

        The result is CHW, or HWC for the layout "nhwc". It is `out`, if that is given; or else by
        default float32 if the steps normalize, and uint8 if not. Raises DataError for a bad file,
        and ArgumentError for a missing seed, or an image that a step cannot take.
        """
        if out is not None:
            check_no_dtype(dtype)
        key = self._checked(seed), epoch, position
        with naming(image):
            array = None if isinstance(image, str | os.PathLike) else as_array(image)
            if array is not None and array.ndim > 1:
                pixels = as_image(array)
                plan = self._native.plan((pixels.shape[0], pixels.shape[1]), *key)
                if out is None:
                    channels = self._native.channels_from(pixels.shape[2])
                    out = self._empty(plan.output_size(), channels, dtype, layout)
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

    def _checked(self, seed: int | None) -> int:
        if seed is None and self._random_step is not None:
            raise ArgumentError(
                f"{self._random_step} draws from a seed: give seed=..., and another "
                "seed, epoch or position for each sample that should get other draws"
            )
        return 0 if seed is None else seed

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
