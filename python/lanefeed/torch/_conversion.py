"""Runs an image's ops straight into the tensor that ToTensor, Normalize and their like would make.

Such steps give each byte a value that depends on that byte and its channel alone. So they are run
once on a small image with every level in every channel, and a native conversion is used only if it
gives that very result: the same bits, type and strides.
"""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import PIL.Image
import torch
from torchvision import tv_tensors

from .._arrays import dtype_name, image_shape, storage_type
from .._errors import Error
from .._steps import Normalize
from .._types import Layout, Scaling
from ..pil._arguments import fits
from ..pil._image import is_worth_noting
from ..pil._lazy import to_array
from ._images import is_pending
from ._tensors import tensor_of

# What the real steps gave, and the mean and deviation to try.
Finished = tuple[Any, Any, Any]

_LAYOUTS: tuple[Layout, ...] = ("nchw", "nhwc")
_SCALINGS: tuple[Scaling, ...] = ("divide", "multiply", "none")
_FLOATS = ("float32", "float16", "bfloat16")
_ONLY_FLOAT = frozenset((float,))
# A recipe whose mean changes with each sample would otherwise be probed for each.
_MAX_CONVERSIONS = 64


@dataclass(frozen=True)
class Conversion:
    dtype: str
    layout: Layout
    normalize: Normalize | None
    probe: PIL.Image.Image
    expected: Any

    @cached_property
    def _storage(self) -> Any:
        return storage_type(dtype_name(self.dtype, False))

    def __call__(self, image: PIL.Image.Image) -> Any:
        array = np.empty(image_shape(image.size[::-1], len(image.mode), self.layout), self._storage)
        to_array(image, layout=self.layout, normalize=self.normalize, out=array)
        if self.layout == "nhwc":
            array = array.transpose(2, 0, 1)
        kind = type(self.expected)
        if kind is np.ndarray:
            return array
        return tensor_of(array) if kind is torch.Tensor else tensor_of(array).as_subclass(kind)


def conversion_for(
    call: Any, image: Any, key: Hashable, finish: Callable[[PIL.Image.Image], Finished]
) -> Conversion | None:
    """What does the work of `finish` for this image, if anything. `key` tells `finish` apart."""
    if not isinstance(image, PIL.Image.Image) or image.mode not in ("RGB", "L"):
        return None
    if not is_pending(image) and not is_worth_noting(image):
        return None
    # A mode of torch's, such as a default device, may change what the real steps give.
    if torch.overrides.has_torch_function_unary(None):
        return None
    if not type(image).__module__.startswith(("PIL.", "lanefeed.")):
        return None
    if getattr(image, "tile", None):
        image.load()
    # The stride along a side of one pixel follows no rule.
    if image.mode not in ("RGB", "L") or min(image.size) < 2 or not fits(*image.size):
        return None
    known: dict[Hashable, Conversion | None] = call.conversions
    key = (key, image.mode, torch.get_default_dtype())
    try:
        return known[key]
    except TypeError:
        return None
    except KeyError:
        if len(known) >= _MAX_CONVERSIONS:
            return None
    known[key] = _probe(image.mode, finish)
    return known[key]


def frozen(value: Any) -> Any:
    """A setting of a step, as part of a key."""
    if isinstance(value, list | tuple):
        is_flat = _ONLY_FLOAT.issuperset(map(type, value))
        return tuple(value) if is_flat else tuple(map(frozen, value))
    if isinstance(value, torch.Tensor | np.ndarray):
        needs_gradient = getattr(value, "requires_grad", False)
        flat = value if value.ndim == 1 else value.reshape(-1)
        return value.dtype, value.shape, needs_gradient, *flat.tolist()
    return tuple(value.items()) if isinstance(value, dict) else value


def is_same(one: Any, other: Any) -> bool:
    if type(one) is not type(other) or (one.dtype, one.shape) != (other.dtype, other.shape):
        return False
    if isinstance(one, np.ndarray):
        return bool(one.strides == other.strides and one.tobytes() == other.tobytes())
    return bool(one.stride() == other.stride() and _bits(one) == _bits(other))


def _bits(tensor: Any) -> Any:
    plain = tensor.as_subclass(torch.Tensor)
    return (plain.view(torch.int16) if plain.dtype == torch.bfloat16 else plain).numpy().tobytes()


def _probe(mode: str, finish: Callable[[PIL.Image.Image], Finished]) -> Conversion | None:
    levels = np.arange(9 * 33).reshape(9, 33, 1) * np.array([1, 77, 151][: len(mode)])
    probe = PIL.Image.frombytes(mode, (33, 9), levels.astype(np.uint8).tobytes())
    try:
        expected, *statistics = finish(probe)
        mean, std = (
            torch.as_tensor(v, dtype=torch.float32).reshape(-1).tolist() for v in statistics
        )
    except Exception:  # the real steps will raise it again
        return None
    if type(expected) not in (torch.Tensor, tv_tensors.Image, np.ndarray):
        return None
    dtype = str(expected.dtype).removeprefix("torch.")
    if dtype not in ("uint8", *_FLOATS) or getattr(expected, "requires_grad", False):
        return None
    normalizes = [Normalize(tuple(mean), tuple(std), scaling=scaling) for scaling in _SCALINGS]
    for layout, normalize in itertools.product(
        _LAYOUTS, [None] if dtype == "uint8" else normalizes
    ):
        conversion = Conversion(dtype, layout, normalize, probe, expected)
        try:
            if is_same(conversion(probe), expected):
                return conversion
        except Error:
            return None
    return None
