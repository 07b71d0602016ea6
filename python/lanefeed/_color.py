"""Changes of colour and tone, on HWC or HW uint8 images with 1 or 3 channels."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import as_array, as_image
from ._errors import ArgumentError
from ._output import Out, destination, run_kernel
from ._types import ImageLike, Pixels


def histogram(image: ImageLike) -> NDArray[np.int64]:
    """How many pixels have each level, as in Pillow's `Image.histogram`: (channels, 256) counts.

    Raises ArgumentError for a bad shape or type. Thread-safe.
    """
    source = as_image(image)
    counts = np.empty((3, 256), np.int64)
    _core.count_levels(source, counts)
    return counts[: source.shape[2]]


def _as_table(table: ArrayLike, channels: int) -> Pixels:
    """With three rows, whatever the channels."""
    try:
        levels = as_array(table)
    except ValueError as error:
        raise ArgumentError(f"the table must be an array or a list of levels: {error}") from None
    if levels.shape not in ((256,), (channels, 256), (channels * 256,)):
        raise ArgumentError(
            f"the table has the shape {levels.shape}: give 256 levels, or {(channels, 256)}"
        )
    if levels.dtype != np.uint8 and (
        levels.dtype.kind not in "iu" or levels.min() < 0 or levels.max() > 255
    ):
        raise ArgumentError("the table must hold integers from 0 to 255")
    rows = np.empty((3, 256), np.uint8)
    rows[:] = levels.reshape(-1, 256)
    return rows


@overload
def apply_table(image: ImageLike, table: ArrayLike, *, out: None = ...) -> Pixels: ...
@overload
def apply_table(image: ImageLike, table: ArrayLike, *, out: Out) -> Out: ...
def apply_table(image: ImageLike, table: ArrayLike, *, out: Any = None) -> Any:
    """Replaces each level by its entry in `table`, as Pillow's `Image.point` does.

    `table` has 256 integers for all channels, or 256 for each, in rows or end to end. `out` may be
    the image. Raises ArgumentError for a bad shape, type or table. Thread-safe.
    """
    array = as_array(image)
    return run_kernel(_core.apply_table, array, out, _as_table(table, as_image(array).shape[2]))


@overload
def invert(image: ImageLike, *, out: None = ...) -> Pixels: ...
@overload
def invert(image: ImageLike, *, out: Out) -> Out: ...
def invert(image: ImageLike, *, out: Any = None) -> Any:
    """Pillow's `ImageOps.invert`.

    `out` may be the image. Raises ArgumentError for a bad shape or type. Thread-safe.
    """
    return run_kernel(_core.invert, image, out)


@overload
def posterize(image: ImageLike, bits: int, *, out: None = ...) -> Pixels: ...
@overload
def posterize(image: ImageLike, bits: int, *, out: Out) -> Out: ...
def posterize(image: ImageLike, bits: int, *, out: Any = None) -> Any:
    """Pillow's `ImageOps.posterize`: keeps the highest `bits` of each byte.

    `out` may be the image. Raises ArgumentError for a bad shape or type, or unless `bits` is from 0
    to 8. Thread-safe.
    """
    return run_kernel(_core.posterize, image, out, bits)


@overload
def solarize(image: ImageLike, threshold: float, *, out: None = ...) -> Pixels: ...
@overload
def solarize(image: ImageLike, threshold: float, *, out: Out) -> Out: ...
def solarize(image: ImageLike, threshold: float, *, out: Any = None) -> Any:
    """Pillow's `ImageOps.solarize`: inverts the levels from `threshold` up.

    `out` may be the image. Raises ArgumentError for a bad shape or type, or a threshold that is not
    finite. Thread-safe.
    """
    return run_kernel(_core.solarize, image, out, threshold)


@overload
def autocontrast(image: ImageLike, *, out: None = ...) -> Pixels: ...
@overload
def autocontrast(image: ImageLike, *, out: Out) -> Out: ...
def autocontrast(image: ImageLike, *, out: Any = None) -> Any:
    """Pillow's `ImageOps.autocontrast`: stretches each channel to reach from 0 to 255.

    `out` may be the image. Raises ArgumentError for a bad shape or type. Thread-safe.
    """
    return run_kernel(_core.autocontrast, image, out)


@overload
def equalize(image: ImageLike, *, out: None = ...) -> Pixels: ...
@overload
def equalize(image: ImageLike, *, out: Out) -> Out: ...
def equalize(image: ImageLike, *, out: Any = None) -> Any:
    """Pillow's `ImageOps.equalize`: flattens the histogram of each channel.

    `out` may be the image. Raises ArgumentError for a bad shape or type. Thread-safe.
    """
    return run_kernel(_core.equalize, image, out)


@overload
def to_grayscale(
    image: ImageLike, num_output_channels: int = ..., *, out: None = ...
) -> Pixels: ...
@overload
def to_grayscale(image: ImageLike, num_output_channels: int = ..., *, out: Out) -> Out: ...
def to_grayscale(image: ImageLike, num_output_channels: int = 1, *, out: Any = None) -> Any:
    """Pillow's `convert("L")`, in one channel or in three equal ones.

    The result is HWC, unless the image is HW and stays in one channel. `out` may be the image, if
    the shape stays. Raises ArgumentError for a bad shape, type or number of channels. Thread-safe.
    """
    array = as_array(image)
    source = as_image(array)
    if not isinstance(num_output_channels, int | np.integer) or num_output_channels not in (1, 3):
        raise ArgumentError(f"num_output_channels cannot be {num_output_channels!r}: give 1 or 3")
    unchanged = num_output_channels == source.shape[2]
    shape = array.shape if unchanged else (*array.shape[:2], int(num_output_channels))
    result, view = destination(out, shape)
    _core.to_grayscale(source, view)
    return result


@overload
def blend(first: ImageLike, second: ImageLike, alpha: float, *, out: None = ...) -> Pixels: ...
@overload
def blend(first: ImageLike, second: ImageLike, alpha: float, *, out: Out) -> Out: ...
def blend(first: ImageLike, second: ImageLike, alpha: float, *, out: Any = None) -> Any:
    """Pillow's `Image.blend`: `first + alpha * (second - first)`, truncated and clamped.

    `alpha` may be outside 0 to 1, and `out` may be either image. Raises ArgumentError for a bad
    type, shapes that differ, or an alpha that is not finite. Thread-safe.
    """
    array = as_array(first)
    start, end = as_image(array), as_image(second)
    if start.shape != end.shape:
        raise ArgumentError(f"cannot blend images of the shapes {start.shape} and {end.shape}")
    result, view = destination(out, array.shape)
    _core.blend(start, end, view, alpha)
    return result


@overload
def adjust_brightness(image: ImageLike, factor: float, *, out: None = ...) -> Pixels: ...
@overload
def adjust_brightness(image: ImageLike, factor: float, *, out: Out) -> Out: ...
def adjust_brightness(image: ImageLike, factor: float, *, out: Any = None) -> Any:
    """Pillow's `ImageEnhance.Brightness`: a factor of 0 gives black, and 1 the image.

    `out` may be the image. Raises ArgumentError for a bad shape or type, or a factor that is not
    finite. Thread-safe.
    """
    return run_kernel(_core.adjust_brightness, image, out, factor)


@overload
def adjust_contrast(image: ImageLike, factor: float, *, out: None = ...) -> Pixels: ...
@overload
def adjust_contrast(image: ImageLike, factor: float, *, out: Out) -> Out: ...
def adjust_contrast(image: ImageLike, factor: float, *, out: Any = None) -> Any:
    """Pillow's `ImageEnhance.Contrast`: a factor of 0 gives the mean grey, and 1 the image.

    `out` may be the image. Raises ArgumentError for a bad shape or type, or a factor that is not
    finite. Thread-safe.
    """
    return run_kernel(_core.adjust_contrast, image, out, factor)


@overload
def adjust_saturation(image: ImageLike, factor: float, *, out: None = ...) -> Pixels: ...
@overload
def adjust_saturation(image: ImageLike, factor: float, *, out: Out) -> Out: ...
def adjust_saturation(image: ImageLike, factor: float, *, out: Any = None) -> Any:
    """Pillow's `ImageEnhance.Color`: a factor of 0 gives the image in grey, and 1 the image.

    `out` may be the image. Raises ArgumentError for a bad shape or type, or a factor that is not
    finite. Thread-safe.
    """
    return run_kernel(_core.adjust_saturation, image, out, factor)


@overload
def adjust_hue(image: ImageLike, hue_factor: float, *, out: None = ...) -> Pixels: ...
@overload
def adjust_hue(image: ImageLike, hue_factor: float, *, out: Out) -> Out: ...
def adjust_hue(image: ImageLike, hue_factor: float, *, out: Any = None) -> Any:
    """torchvision's `adjust_hue` on a PIL image: turns the hue by `hue_factor` of a circle.

    It goes through Pillow's 8-bit HSV, so even a factor of 0 changes some colours. `out` may be the
    image. Raises ArgumentError for a bad shape or type, or unless the factor is from -0.5 to 0.5.
    Thread-safe.
    """
    return run_kernel(_core.adjust_hue, image, out, hue_factor)
