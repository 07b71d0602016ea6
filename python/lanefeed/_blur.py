"""Blurs and sharpness, on HWC or HW uint8 images with 1 or 3 channels. None works in place."""

from collections.abc import Sequence
from typing import Any, overload

from . import _core
from ._output import Out, run_kernel
from ._types import ImageLike, Pixels


@overload
def adjust_sharpness(image: ImageLike, factor: float, *, out: None = ...) -> Pixels: ...
@overload
def adjust_sharpness(image: ImageLike, factor: float, *, out: Out) -> Out: ...
def adjust_sharpness(image: ImageLike, factor: float, *, out: Any = None) -> Any:
    """Pillow's `ImageEnhance.Sharpness`: a factor of 0 smooths, 1 copies, and more sharpens.

    Raises ArgumentError for a bad shape or type, or a factor that is not finite. Thread-safe.
    """
    return run_kernel(_core.adjust_sharpness, image, out, factor)


@overload
def pillow_gaussian_blur(
    image: ImageLike, radius: float | Sequence[float], *, out: None = ...
) -> Pixels: ...
@overload
def pillow_gaussian_blur(image: ImageLike, radius: float | Sequence[float], *, out: Out) -> Out: ...
def pillow_gaussian_blur(
    image: ImageLike, radius: float | Sequence[float], *, out: Any = None
) -> Any:
    """Pillow's `ImageFilter.GaussianBlur`.

    `radius` is the standard deviation in pixels: one number or, as in Pillow, (x, y). Raises
    ArgumentError for a bad shape or type, or unless the radius is from 0 to 65,536. Thread-safe.
    """
    return run_kernel(_core.pillow_gaussian_blur, image, out, radius)


@overload
def gaussian_blur(
    image: ImageLike,
    kernel_size: int | Sequence[int],
    sigma: float | Sequence[float] | None = ...,
    *,
    out: None = ...,
) -> Pixels: ...
@overload
def gaussian_blur(
    image: ImageLike,
    kernel_size: int | Sequence[int],
    sigma: float | Sequence[float] | None = ...,
    *,
    out: Out,
) -> Out: ...
def gaussian_blur(
    image: ImageLike,
    kernel_size: int | Sequence[int],
    sigma: float | Sequence[float] | None = None,
    *,
    out: Any = None,
) -> Any:
    """torchvision's `gaussian_blur`, to within one level: torch's rounding depends on its back end.

    As in torchvision, `kernel_size` and `sigma` are each one number or (x, y), and the default
    sigma is `0.15 * kernel_size + 0.35`. Raises ArgumentError for a bad shape or type, unless each
    sigma is finite and positive, or unless each side of the kernel is odd and less than twice that
    of the image. Thread-safe.
    """
    return run_kernel(_core.gaussian_blur, image, out, kernel_size, sigma)
