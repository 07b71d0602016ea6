"""The `out` argument of the kernels."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ._arrays import as_array, as_image, as_size
from ._errors import ArgumentError
from ._types import Array, ImageLike, Size

Out = TypeVar("Out", bound=Array)


def destination(out: Any, shape: tuple[int, ...]) -> tuple[Any, Any]:
    """What to return, and an HWC view of it."""
    if out is None:
        out = np.empty(shape, np.uint8)
    elif tuple(getattr(out, "shape", ())) != shape:
        raise ArgumentError(f"out must have the shape {shape}, not {getattr(out, 'shape', out)}")
    return out, out[:, :, None] if len(shape) == 2 else out


def run_kernel(
    kernel: Callable[..., None],
    image: ImageLike,
    out: Any,
    *arguments: object,
    size: Size | None = None,
) -> Any:
    """Calls `kernel(source, destination, *arguments)`. `size` is by default the image's."""
    array = as_array(image)
    source = as_image(array)
    shape = array.shape if size is None else (*as_size(size), *array.shape[2:])
    result, view = destination(out, shape)
    kernel(source, view, *arguments)
    return result
