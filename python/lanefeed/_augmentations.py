"""The signatures of the steps that augment, with torchvision's and timm's names and defaults.

Each step's file in include/lanefeed/pipeline/steps/ checks it and draws for it. `fill` is one
level, or one for each channel.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ._types import Interpolation, PaddingMode, Size

if TYPE_CHECKING:
    from ._steps import Step

Amount: TypeAlias = float | Sequence[float]
Fill: TypeAlias = int | Sequence[int] | None
Filters: TypeAlias = Interpolation | tuple[Interpolation, ...]
Version: TypeAlias = Literal["v1", "v2"]


@dataclass(frozen=True)
class ColorJitter:
    """Changes the brightness, contrast, saturation and hue by random amounts, in a random order.

    The first three are the range of a factor, or how far it reaches to either side of 1. `hue` is
    the same around 0, in shares of a circle up to 0.5.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    brightness: Amount = 0
    contrast: Amount = 0
    saturation: Amount = 0
    hue: Amount = 0


@dataclass(frozen=True)
class Grayscale:
    """Makes the image grey, as one channel or as three equal ones.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    num_output_channels: int = 1


@dataclass(frozen=True)
class RandomGrayscale:
    """With probability `p`, makes the image grey. It keeps its number of channels.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    p: float = 0.1


@dataclass(frozen=True)
class RandomInvert:
    """With probability `p`, turns each level into 255 less that level.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    p: float = 0.5


@dataclass(frozen=True)
class RandomPosterize:
    """With probability `p`, keeps only the highest `bits` of each level, from 0 to 8.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    bits: int
    p: float = 0.5


@dataclass(frozen=True)
class RandomSolarize:
    """With probability `p`, inverts the levels from `threshold` up. They reach to 255.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    threshold: float
    p: float = 0.5


@dataclass(frozen=True)
class RandomAutocontrast:
    """With probability `p`, stretches each channel to reach from 0 to 255.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    p: float = 0.5


@dataclass(frozen=True)
class RandomEqualize:
    """With probability `p`, flattens the histogram of each channel.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    p: float = 0.5


@dataclass(frozen=True)
class RandomAdjustSharpness:
    """With probability `p`, blurs the image (a `sharpness_factor` of 0) or sharpens it (over 1).

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    sharpness_factor: float
    p: float = 0.5


@dataclass(frozen=True)
class GaussianBlur:
    """torchvision's blur, whose bytes it matches within one level.

    `kernel_size` is odd: one number, or (width, height) as in torchvision. `sigma` is a range to
    draw from, or a fixed number.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    kernel_size: int | Sequence[int]
    sigma: Amount = (0.1, 2.0)


@dataclass(frozen=True)
class PillowGaussianBlur:
    """With probability `p`, Pillow's ImageFilter.GaussianBlur, as DINO and MoCo use it.

    `radius` is a range to draw from, or a fixed number. Name the arguments when it takes the place
    of DINO's class, whose first one is `p`. DINOv2's blur is torchvision's, and not this one.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    radius: Amount = (0.1, 2.0)
    p: float = 1.0


@dataclass(frozen=True)
class RandomRotation:
    """Turns the image anticlockwise around `center`, which is (x, y) and by default the middle.

    `degrees` is a range, or how far it reaches to either side of 0. With `expand`, the output grows
    to hold all of the image. `interpolation` is nearest, bilinear or bicubic.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    degrees: Amount
    interpolation: Interpolation = "nearest"
    expand: bool = False
    center: Sequence[float] | None = None
    fill: Fill = 0


@dataclass(frozen=True)
class RandomAffine:
    """Shears, scales, turns clockwise and moves the image by random amounts. It keeps its size.

    `degrees`, `center` and `interpolation` are as for RandomRotation. `translate` is the longest
    moves, as shares of the width and the height, and `scale` a range of factors. `shear` is like
    `degrees`, along the rows; two more numbers are a range along the columns.
    `version` is as for AutoAugment.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    degrees: Amount
    translate: Sequence[float] | None = None
    scale: Sequence[float] | None = None
    shear: Amount | None = None
    interpolation: Interpolation = "nearest"
    fill: Fill = 0
    center: Sequence[float] | None = None
    _: KW_ONLY
    version: Version = "v1"


@dataclass(frozen=True)
class RandomPerspective:
    """With probability `p`, moves each corner inwards by up to `distortion_scale` of half a side.

    `interpolation` is nearest, bilinear or bicubic.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    distortion_scale: float = 0.5
    p: float = 0.5
    interpolation: Interpolation = "bilinear"
    fill: Fill = 0


@dataclass(frozen=True)
class Pad:
    """Adds `padding`: for all sides, (horizontal, vertical), or (left, top, right, bottom).

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    padding: int | Sequence[int]
    fill: Fill = 0
    padding_mode: PaddingMode = "constant"


@dataclass(frozen=True)
class PadIfSmaller:
    """Adds what an image lacks of `size` on its right and below it.

    torchvision's reference recipe for segmentation does so before its crop. In a Pipeline, a mask
    gets the pipeline's `mask_fill`. Among transforms.v2 it also takes a `tv_tensors.Mask`, and
    `fill` is as there: one level for both, or `{tv_tensors.Mask: 255, "others": 0}`.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    size: int | Size
    fill: Fill | dict[Any, Fill] = 0


@dataclass(frozen=True)
class RandomResize:
    """v2's: gives the shorter side a length from `min_size` up to, but without, `max_size`.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    min_size: int
    max_size: int
    interpolation: Interpolation = "bilinear"


@dataclass(frozen=True)
class RandomShortestSize:
    """v2's: gives the shorter side one of the lengths in `min_size`.

    A longer side above `max_size` shrinks the image further.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    min_size: int | Sequence[int]
    max_size: int | None = None
    interpolation: Interpolation = "bilinear"


@dataclass(frozen=True)
class RandomErasing:
    """With probability `p`, overwrites a random rectangle with `value`.

    `scale` is its share of the area, and `ratio` its height over its width. `value` is one number,
    or one for each of three channels: floats after Normalize, and whole levels before it. "random"
    is standard normal noise, and must follow Normalize.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    p: float = 0.5
    scale: tuple[float, float] = (0.02, 0.33)
    ratio: tuple[float, float] = (0.3, 3.3)
    value: float | Sequence[float] | Literal["random"] = 0


@dataclass(frozen=True)
class TimmRandomErasing:
    """timm's RandomErasing: with `probability`, overwrites `min_count` to `max_count` rectangles.

    Each has a share of the area from `min_area` to `max_area`, divided by their count. `mode` is
    "const" for zeros, "rand" for a standard normal number in each channel, or "pixel" for such
    noise. The last two must follow Normalize.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    probability: float = 0.5
    min_area: float = 0.02
    max_area: float = 1 / 3
    min_aspect: float = 0.3
    max_aspect: float | None = None
    mode: Literal["const", "rand", "pixel"] = "const"
    min_count: int = 1
    max_count: int | None = None


@dataclass(frozen=True)
class Compose:
    """Runs `transforms` in their order, as one step: one of the choices of a RandomChoice, say.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    transforms: Sequence["Step"]


@dataclass(frozen=True)
class RandomApply:
    """With probability `p`, runs all of `transforms`, and otherwise none.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    transforms: Sequence["Step"]
    p: float = 0.5


@dataclass(frozen=True)
class RandomChoice:
    """Runs one of `transforms`, with equal chances or by the weights in `p`.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    transforms: Sequence["Step"]
    p: Sequence[float] | None = None


@dataclass(frozen=True)
class RandomOrder:
    """Runs all of `transforms`, in a random order.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    transforms: Sequence["Step"]


@dataclass(frozen=True)
class AutoAugment:
    """torchvision's: runs one of the 25 pairs of operations that were learnt on a data set.

    `version` says whose result to give, where `transforms` and `transforms.v2` differ.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    policy: Literal["imagenet", "cifar10", "svhn"] = "imagenet"
    interpolation: Interpolation = "nearest"
    fill: Fill = None
    _: KW_ONLY
    version: Version = "v1"


@dataclass(frozen=True)
class RandAugment:
    """torchvision's: runs `num_ops` of fourteen operations, with the strength of bin `magnitude`.

    `version` is as for AutoAugment.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    num_ops: int = 2
    magnitude: int = 9
    num_magnitude_bins: int = 31
    interpolation: Interpolation = "nearest"
    fill: Fill = None
    _: KW_ONLY
    version: Version = "v1"


@dataclass(frozen=True)
class TrivialAugmentWide:
    """torchvision's: runs one of fourteen operations, with a random strength.

    `version` is as for AutoAugment.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    num_magnitude_bins: int = 31
    interpolation: Interpolation = "nearest"
    fill: Fill = None
    _: KW_ONLY
    version: Version = "v1"


@dataclass(frozen=True)
class TimmAugment:
    """timm's RandAugment, AutoAugment or 3-Augment, from the string that its --aa flag takes.

    `config` is such as "rand-m9-mstd0.5-inc1", "original" or "3a". The other options go to each
    TimmAugmentOp. Their defaults are those of timm's create_transform for ImageNet.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    config: str
    interpolation: Filters = ("bilinear", "bicubic")
    _: KW_ONLY
    fill: Fill = (124, 116, 104)
    translate_pct: float = 0.45


@dataclass(frozen=True)
class TimmAugmentOp:
    """timm's AugmentOp: with probability `prob`, the operation `name` at a `magnitude` up to 10.

    The magnitude gets normal noise of `magnitude_std`, or with `magnitude_uniform` is drawn from 0
    up, and is then cut to `magnitude_max`. At 10, "TranslateX" moves by `translate_const` pixels,
    and "TranslateXRel" by `translate_pct` of the side. A warp draws one of `interpolation`.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    name: str
    prob: float = 0.5
    magnitude: float = 10
    _: KW_ONLY
    magnitude_std: float = 0
    magnitude_uniform: bool = False
    magnitude_max: float = 10
    translate_const: float = 250
    translate_pct: float = 0.45
    interpolation: Filters = ("bilinear", "bicubic")
    fill: Fill = 128


@dataclass(frozen=True)
class TimmRandAugment:
    """timm's RandAugment, from its parts: picks one of `ops` and runs it, `num_layers` times.

    With `choice_weights`, one for each of `ops`, none is picked twice.

    Immutable, so thread-safe. Pipeline raises ArgumentError for a bad option.
    """

    ops: Sequence["Step"]
    num_layers: int = 2
    choice_weights: Sequence[float] | None = None
