"""The steps of a pipeline, with torchvision's and timm's names, argument order and defaults.

Each is a plain description, which is checked when it joins a Pipeline. A size is one side of a
square, or (height, width).
"""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from ._arrays import as_image
from ._types import ImageLike, Interpolation, PaddingMode, Pixels, Scaling, Size


@dataclass(frozen=True)
class Resize:
    """Resizes to (height, width), or so that the shorter side has the length `size`.

    A longer side above `max_size` shrinks the image further. With no `size`, `max_size` is the
    length of the longer side.
    """

    size: int | Size | None
    interpolation: Interpolation = "bilinear"
    max_size: int | None = None


@dataclass(frozen=True)
class CenterCrop:
    """Keeps the middle. An image that is too small is padded, as by timm's CenterCropOrPad."""

    size: int | Size
    fill: int | Sequence[int] = 0
    padding_mode: PaddingMode = "constant"


@dataclass(frozen=True)
class RandomCrop:
    """Pads, then keeps a part at a random place.

    `padding` is for all sides, (horizontal, vertical), or (left, top, right, bottom). An image
    that is still too small is an ArgumentError, unless `pad_if_needed`.
    """

    size: int | Size
    padding: int | Sequence[int] = 0
    pad_if_needed: bool = False
    fill: int | Sequence[int] = 0
    padding_mode: PaddingMode = "constant"


@dataclass(frozen=True)
class RandomResizedCrop:
    """Crops a random share of the area with a random width over height, and resizes that.

    With a tuple for `interpolation`, each sample draws one of them.
    """

    size: int | Size
    scale: tuple[float, float] = (0.08, 1.0)
    ratio: tuple[float, float] = (3 / 4, 4 / 3)
    interpolation: Interpolation | tuple[Interpolation, ...] = "bilinear"


@dataclass(frozen=True)
class RandomHorizontalFlip:
    """Swaps left and right, with probability `p`."""

    p: float = 0.5


@dataclass(frozen=True)
class RandomVerticalFlip:
    """Swaps top and bottom, with probability `p`."""

    p: float = 0.5


@dataclass(frozen=True)
class ResizeKeepRatio:
    """timm's: scales the image to cover `size` (`longest` is 0) or to fit in it (1)."""

    size: int | Size
    longest: float = 0.0
    interpolation: Interpolation | tuple[Interpolation, ...] = "bilinear"
    random_scale_prob: float = 0.0
    random_scale_range: tuple[float, float] = (0.85, 1.05)
    random_scale_area: bool = False
    random_aspect_prob: float = 0.0
    random_aspect_range: tuple[float, float] = (0.9, 1.11)


@dataclass(frozen=True)
class TrimBorder:
    """timm's: takes `border_size` pixels off each side."""

    border_size: int


@dataclass(frozen=True)
class Normalize:
    """Makes floats: `(scaled - mean) / std`. Only flips may follow it.

    `scaling` is "divide" by 255 as ToTensor does, "multiply" by 1/255 as v2's ToDtype does, or
    "none". The first two differ in the last bit.
    """

    mean: float | Sequence[float] = 0.0
    std: float | Sequence[float] = 1.0
    scaling: Scaling = "divide"

    @staticmethod
    def imagenet(scaling: Scaling = "divide") -> "Normalize":
        """ImageNet's mean and deviation, in RGB order."""
        return Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), scaling)


@dataclass(frozen=True)
class Lambda:
    """A step of your own: `function(image, seed)` returns an image of the same shape, or of `size`.

    It gets an HWC array that it may change, and should draw only from `seed`. A loader calls it
    from many threads, which take turns with the GIL. `name` stands for it in errors and in saved
    states.
    """

    name: str
    function: Callable[[Pixels, int], ImageLike]
    size: int | Size | None = None

    def _callback(self) -> Callable[[Pixels, int], Pixels]:
        # Weak, since the garbage collector cannot see a cycle through the extension.
        return partial(_call_lambda, weakref.proxy(self))


def _call_lambda(step: Any, image: Pixels, seed: int) -> Pixels:
    return as_image(step.function(image, seed))


Step: TypeAlias = (
    Resize
    | CenterCrop
    | RandomCrop
    | RandomResizedCrop
    | RandomHorizontalFlip
    | RandomVerticalFlip
    | ResizeKeepRatio
    | TrimBorder
    | Normalize
    | Lambda
)
