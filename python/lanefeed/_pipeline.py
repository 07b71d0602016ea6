"""A list of steps that turns one image into one slot of a batch, or into one for each view."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Literal, TypeVar, overload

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
from ._steps import Step, Views
from ._types import (
    Array,
    ChannelOrder,
    DType,
    Encoded,
    ImageLike,
    Layout,
    Pixels,
    Size,
)

Out = TypeVar("Out", bound=Array)


class Pipeline:
    """Gives the bytes of torchvision's Compose on a Pillow image, for the same draws.

    `steps` is a list of Lanefeed's steps. `pillow` is the version whose resize to match, 12 or 13,
    `channel_order` is the output's, and `decode` is for encoded images. Raises ArgumentError for a
    step or option that no image could satisfy. It is immutable, thread-safe and can be pickled.

    A mask gets the id `mask_fill` where its image is padded or a warp leaves it empty. With
    `mask_nearest="torch"` it is resized and warped as transforms.v2 do a `tv_tensors.Mask`, and
    with "pillow" as they do a PIL image with nearest.
    """

    def __init__(
        self,
        steps: Iterable[Step] = (),
        *,
        pillow: int = 13,
        channel_order: ChannelOrder = "rgb",
        decode: DecodeOptions = DEFAULT_OPTIONS,
        mask_fill: int = 0,
        mask_nearest: Literal["torch", "pillow"] = "torch",
    ) -> None:
        hint = "a list of lanefeed's steps, or use lanefeed.torch for a torchvision transform"
        check_type(steps, Iterable, "steps", hint)
        check_options(decode, "decode")
        self._steps = tuple(steps)
        self._pillow = pillow
        self._channel_order = channel_order
        self._decode = decode
        self._mask_fill = mask_fill
        self._mask_nearest = mask_nearest
        self._native = _core.make_pipeline(
            self._steps, pillow, channel_order, decode, mask_fill, mask_nearest
        )
        self._random_step = self._native.random_step()
        self._views: tuple[Pipeline, ...] = ()
        # Of a view: the whole pipeline's steps, and its place among the views.
        self._whole: tuple[tuple[Step, ...], int] | None = None
        if self._steps and isinstance(last := self._steps[-1], Views):
            self._views = tuple(self._view(*each) for each in enumerate(last.transforms))

    @property
    def steps(self) -> tuple[Step, ...]:
        """As given to the constructor. A view's are those before Views, and then its own."""
        return self._steps

    @property
    def views(self) -> tuple["Pipeline", ...]:
        """For each output, a pipeline that makes just that one, with the same draws.

        There is one, unless the last step is Views.
        """
        return self._views or (self,)

    @property
    def output_size(self) -> Size | None:
        """The size of every output, unless that depends on the image, the draws or the view."""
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
        self._check_one_view("plan each of its `views`")
        native = self._native.plan(size, self._checked(seed), epoch, position)
        return make_plan(native, self._decode.max_file_bytes)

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
        self._check_one_view("call run_views, or run one of its `views`")
        if out is not None:
            check_no_dtype(dtype)
        key = self._checked(seed), epoch, position
        with naming(image):
            data = self._read(image)
            if out is None:
                out = self._empty_for(data, key, dtype, layout)
            if _is_encoded(data):
                self._native.run(data, *key, out, layout)
            else:
                self._native.plan(self._size_of(data), *key).run(data, out, layout)
            return out

    def run_views(
        self,
        image: Encoded | ImageLike,
        *,
        seed: int | None = None,
        epoch: int = 0,
        position: int = 0,
        dtype: DType | None = None,
        layout: Layout = "nchw",
        out: Sequence[Array] | None = None,
    ) -> list[Any]:
        """The same as `run` for each of `views`, from one decode. `out` has an array for each."""
        if out is not None:
            check_no_dtype(dtype)
            check_type(out, Iterable, "out", "a list with an array for each view")
        key = self._checked(seed), epoch, position
        with naming(image):
            data = self._read(image)
            if out is None:
                out = [view._empty_for(data, key, dtype, layout) for view in self.views]
            outs, native = list(out), self._native
            run = native.run_views if _is_encoded(data) else native.run_views_on_pixels
            run(data, *key, outs, layout)
            return outs

    def run_with_mask(
        self,
        image: Encoded | ImageLike,
        mask: Encoded | ImageLike,
        *,
        seed: int | None = None,
        epoch: int = 0,
        position: int = 0,
        dtype: DType | None = None,
        layout: Layout = "nchw",
    ) -> tuple[NDArray[Any], Pixels]:
        """The results of `run`, and of `Plan.run_mask` for the same draws. Raises as they do."""
        self._check_one_view("run one of its `views`")
        with naming(image):
            data = self._read(image)
            plan = self.plan(self._size_of(data), seed=seed, epoch=epoch, position=position)
            result = self.run(
                data, seed=seed, epoch=epoch, position=position, dtype=dtype, layout=layout
            )
        return result, plan.run_mask(mask)

    def _view(self, place: int, own: Sequence[Step] | Step) -> "Pipeline":
        view = object.__new__(Pipeline)
        vars(view).update(vars(self))
        view._steps = (*self._steps[:-1], *(own if isinstance(own, Sequence) else (own,)))
        view._native = self._native.view(place)
        view._random_step = view._native.random_step()
        view._whole = self._steps, place
        return view

    def _check_one_view(self, advice: str) -> None:
        if len(self._views) > 1:
            raise ArgumentError(f"the pipeline has {len(self._views)} views: {advice}")

    def _checked(self, seed: int | None) -> int:
        if seed is None and self._random_step is not None:
            raise ArgumentError(
                f"{self._random_step} draws from a seed: give seed=..., and another "
                "seed, epoch or position for each sample that should get other draws"
            )
        return 0 if seed is None else seed

    def _read(self, image: Encoded | ImageLike) -> Pixels:
        """HWC pixels, or a file's bytes in one dimension."""
        array = None if isinstance(image, str | os.PathLike) else as_array(image)
        if array is not None and array.ndim > 1:
            return as_image(array)
        return as_encoded(image, self._decode.max_file_bytes)  # type: ignore[arg-type]

    def _size_of(self, data: Pixels) -> Size:
        if _is_encoded(data):
            return read_info(data, self._decode).size
        return data.shape[0], data.shape[1]

    def _empty_for(
        self, data: Pixels, key: tuple[int, int, int], dtype: object, layout: Layout
    ) -> NDArray[Any]:
        native = self._native
        size = self.output_size or native.plan(self._size_of(data), *key).output_size()
        is_file = _is_encoded(data)
        channels = native.output_channels() if is_file else native.channels_from(data.shape[2])
        name = dtype_name(dtype, native.normalizes())
        return np.empty(image_shape(size, channels, layout), storage_type(name))

    def __repr__(self) -> str:
        return f"Pipeline({self._native.describe()})"

    def __reduce__(self) -> tuple[Any, ...]:
        make = partial(
            Pipeline,
            pillow=self._pillow,
            channel_order=self._channel_order,
            decode=self._decode,
            mask_fill=self._mask_fill,
            mask_nearest=self._mask_nearest,
        )
        return (make, (self._steps,)) if self._whole is None else (_view_of, (make, *self._whole))


def _view_of(make: Any, steps: tuple[Step, ...], place: int) -> Any:
    return make(steps).views[place]


def _is_encoded(data: Pixels) -> bool:
    return data.ndim == 1
