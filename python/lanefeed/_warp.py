"""Affine and perspective warps, on HWC or HW uint8 images with 1 or 3 channels."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, overload

from numpy.typing import ArrayLike

from . import _core
from ._output import Out, run_kernel
from ._types import ImageLike, Pixels, Size

WarpInterpolation: TypeAlias = Literal["nearest", "bilinear", "bicubic"]


@overload
def warp_affine(
    image: ImageLike,
    matrix: ArrayLike,
    size: Size | None = ...,
    interpolation: WarpInterpolation = ...,
    *,
    fill: int | Sequence[int] = ...,
    out: None = ...,
) -> Pixels: ...
@overload
def warp_affine(
    image: ImageLike,
    matrix: ArrayLike,
    size: Size | None = ...,
    interpolation: WarpInterpolation = ...,
    *,
    fill: int | Sequence[int] = ...,
    out: Out,
) -> Out: ...
def warp_affine(
    image: ImageLike,
    matrix: ArrayLike,
    size: Size | None = None,
    interpolation: WarpInterpolation = "nearest",
    *,
    fill: int | Sequence[int] = 0,
    out: Any = None,
) -> Any:
    """Pillow's `Image.transform` with `AFFINE`.

    `matrix` is (a, b, c, d, e, f), and the result's place (x, y) shows the image's (a x + b y + c,
    d x + e y + f). `size` is the result's (height, width), by default the image's. What lies
    outside the image is `fill`: one level, or one for each channel. Raises ArgumentError for a bad
    shape, type or option, or a coefficient that is not finite. Thread-safe.
    """
    return run_kernel(_core.warp_affine, image, out, matrix, interpolation, fill, size=size)


@overload
def warp_perspective(
    image: ImageLike,
    matrix: ArrayLike,
    size: Size | None = ...,
    interpolation: WarpInterpolation = ...,
    *,
    fill: int | Sequence[int] = ...,
    out: None = ...,
) -> Pixels: ...
@overload
def warp_perspective(
    image: ImageLike,
    matrix: ArrayLike,
    size: Size | None = ...,
    interpolation: WarpInterpolation = ...,
    *,
    fill: int | Sequence[int] = ...,
    out: Out,
) -> Out: ...
def warp_perspective(
    image: ImageLike,
    matrix: ArrayLike,
    size: Size | None = None,
    interpolation: WarpInterpolation = "nearest",
    *,
    fill: int | Sequence[int] = 0,
    out: Any = None,
) -> Any:
    """Pillow's `Image.transform` with `PERSPECTIVE`.

    `matrix` is that of `warp_affine` followed by g and h, and both coordinates are divided by g x +
    h y + 1. `size` is the result's (height, width), by default the image's. What lies outside the
    image is `fill`: one level, or one for each channel. Raises ArgumentError for a bad shape, type
    or option, or a coefficient that is not finite. Thread-safe.
    """
    return run_kernel(_core.warp_perspective, image, out, matrix, interpolation, fill, size=size)
