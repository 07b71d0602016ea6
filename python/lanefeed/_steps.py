"""The steps of a pipeline, with torchvision's and timm's names, argument order and defaults.

Each is a plain description, which is checked when it joins a Pipeline.
"""

import inspect
import weakref
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

from . import _augmentations as augmentations
from ._arrays import as_image
from ._errors import ArgumentError
from ._types import ImageLike, Interpolation, PaddingMode, Pixels, Scaling, Size


@dataclass(frozen=True)
class Resize:
    """Resizes to (height, width), or so that the shorter side has the length `size`.

    A longer side above `max_size` shrinks the image further. With no `size`, `max_size` is the
    length of the longer side.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    size: int | Size | None
    interpolation: Interpolation = "bilinear"
    max_size: int | None = None


@dataclass(frozen=True)
class CenterCrop:
    """Keeps the middle, of `size`: one side of a square, or (height, width).

    An image that is too small is padded, as by timm's CenterCropOrPad. `fill` is one level, or one
    for each channel.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    size: int | Size
    _: KW_ONLY
    fill: int | Sequence[int] = 0
    padding_mode: PaddingMode = "constant"


@dataclass(frozen=True)
class RandomCrop:
    """Pads, then keeps `size` at a random place: one side of a square, or (height, width).

    `padding` is for all sides, (horizontal, vertical), or (left, top, right, bottom). An image
    that is still too small is an ArgumentError, unless `pad_if_needed`. `fill` is one level, or one
    for each channel.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    size: int | Size
    padding: int | Sequence[int] = 0
    pad_if_needed: bool = False
    fill: int | Sequence[int] = 0
    padding_mode: PaddingMode = "constant"


@dataclass(frozen=True)
class RandomResizedCrop:
    """Crops a share of the area from `scale`, with a width over height from `ratio`.

    It resizes that to `size`: one side of a square, or (height, width). With a tuple for
    `interpolation`, each sample draws one of them.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    size: int | Size
    scale: tuple[float, float] = (0.08, 1.0)
    ratio: tuple[float, float] = (3 / 4, 4 / 3)
    interpolation: Interpolation | tuple[Interpolation, ...] = "bilinear"


@dataclass(frozen=True)
class RandomHorizontalFlip:
    """Swaps left and right, with probability `p`.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    p: float = 0.5


@dataclass(frozen=True)
class RandomVerticalFlip:
    """Swaps top and bottom, with probability `p`.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    p: float = 0.5


@dataclass(frozen=True)
class ResizeKeepRatio:
    """timm's: scales the image to cover `size` (`longest` is 0) or to fit in it (1).

    `size` is one side of a square, or (height, width). With their probabilities, it then varies the
    scale and the aspect ratio within their ranges. With `random_scale_area`, the first range is of
    the share of the area that stays in view. `interpolation` is as for RandomResizedCrop.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    size: int | Size
    longest: float = 0.0
    interpolation: Interpolation | tuple[Interpolation, ...] = "bilinear"
    _: KW_ONLY
    random_scale_prob: float = 0.0
    random_scale_range: tuple[float, float] = (0.85, 1.05)
    random_scale_area: bool = False
    random_aspect_prob: float = 0.0
    random_aspect_range: tuple[float, float] = (0.9, 1.11)


@dataclass(frozen=True)
class TrimBorder:
    """timm's: takes `border_size` pixels off each side.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    border_size: int


@dataclass(frozen=True)
class Normalize:
    """Makes floats: `(scaled - mean) / std`. Only flips and erasing may follow it.

    `scaling` is "divide" by 255 as ToTensor does, "multiply" by 1/255 as v2's ToDtype does, or
    "none". The first two differ in the last bit. `mean` and `std` are one number, or one for each
    channel.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    mean: float | Sequence[float] = 0.0
    std: float | Sequence[float] = 1.0
    _: KW_ONLY
    scaling: Scaling = "divide"

    @staticmethod
    def imagenet(*, scaling: Scaling = "divide") -> "Normalize":
        """ImageNet's mean and deviation, in RGB order."""
        return Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), scaling=scaling)


class _Required:
    """A default that is refused, with a better message than Python's for a missing argument."""

    def __repr__(self) -> str:
        return "<required>"


_REQUIRED: Any = _Required()


@dataclass(frozen=True)
class Lambda:
    """A step of your own: `function(image, seed)` returns an image of the same shape, or of `size`.

    It gets an HWC array that it may change, and should draw only from `seed`. `name` stands for it
    in errors and in saved states. Raises ArgumentError if either is missing, or the function cannot
    take those two arguments.

    It may move pixels, so by default it refuses masks and boxes. With `on_mask="skip"` it promises
    to move none. With "apply" it is called on the mask too, in one channel and with the same seed.

    The function must be thread-safe: a loader calls it from many threads, which take turns with the
    GIL. What it raises there makes a bad sample. In `Pipeline.run` it passes through, with a note.
    """

    name: str
    function: Callable[[Pixels, int], ImageLike] = _REQUIRED
    _: KW_ONLY
    size: int | Size | None = None
    on_mask: Literal["refuse", "skip", "apply"] = "refuse"

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not _takes_image_and_seed(self.function):
            raise ArgumentError(
                "a Lambda takes a name, and then a function of an image and a seed, as in "
                "Lambda('invert', lambda image, seed: 255 - image)"
            )

    def _callback(self) -> Callable[[Pixels, int], Pixels]:
        # Weak, since the garbage collector cannot see a cycle through the extension.
        return partial(_call_lambda, weakref.proxy(self))


@dataclass(frozen=True)
class Views:
    """Makes several outputs of one image from one decode: one for each list of steps, up to 64.

    It must be the pipeline's last step. The steps before it are drawn and run once, and each view
    has draws of its own. A view of one step needs no list.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    transforms: Sequence["Sequence[Step] | Step"]


def _takes_image_and_seed(function: Any) -> bool:
    try:
        inspect.signature(function, follow_wrapped=False).bind("image", "seed")
    except TypeError:
        return False
    except ValueError:  # a built-in function may have no signature
        pass
    return True


def _call_lambda(step: Any, image: Pixels, seed: int) -> Pixels:
    try:
        result = step.function(image, seed)
    except Exception as error:
        # As add_note does, from Python 3.11.
        notes = vars(error).setdefault("__notes__", [])
        if (note := f"It was raised in Lambda(name={step.name}).") not in notes:
            notes.append(note)
        raise
    try:
        return as_image(result)
    except ArgumentError as error:
        raise ArgumentError(f"Lambda(name={step.name}) must return an image: {error}") from None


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
    | Views
    | augmentations.AutoAugment
    | augmentations.ColorJitter
    | augmentations.Compose
    | augmentations.GaussianBlur
    | augmentations.Grayscale
    | augmentations.Pad
    | augmentations.PadIfSmaller
    | augmentations.PillowGaussianBlur
    | augmentations.RandAugment
    | augmentations.RandomAdjustSharpness
    | augmentations.RandomAffine
    | augmentations.RandomApply
    | augmentations.RandomAutocontrast
    | augmentations.RandomChoice
    | augmentations.RandomEqualize
    | augmentations.RandomErasing
    | augmentations.RandomGrayscale
    | augmentations.RandomInvert
    | augmentations.RandomOrder
    | augmentations.RandomPerspective
    | augmentations.RandomPosterize
    | augmentations.RandomResize
    | augmentations.RandomRotation
    | augmentations.RandomShortestSize
    | augmentations.RandomSolarize
    | augmentations.TimmAugment
    | augmentations.TimmAugmentOp
    | augmentations.TimmRandAugment
    | augmentations.TimmRandomErasing
    | augmentations.TrivialAugmentWide
)
