"""Parts a transform of transforms.v2 into what it does to an image, and what it does to a mask."""

from dataclasses import dataclass
from typing import Any

import PIL.Image
import torch
from torchvision import tv_tensors

from ._geometry import Unsupported, name_of
from ._recipe import describe, flatten

_REFUSE_MASKS = ("v2.AutoAugment", "v2.RandAugment", "v2.TrivialAugmentWide")
_HOLD_STEPS = ("v2.Compose", "v2.RandomApply", "v2.RandomChoice", "v2.RandomOrder")
_IMAGE_TYPES = (PIL.Image.Image, tv_tensors.Image, torch.Tensor)


@dataclass(frozen=True)
class MaskRecipe:
    """All that is done to a mask beyond following its image."""

    fill: int
    dtype: torch.dtype
    # Or else it stays a tv_tensors.Mask.
    is_pure: bool


def part_from_masks(transforms: Any) -> tuple[list[Any], MaskRecipe]:
    """The steps as they are for the image alone. Raises Unsupported, with the step's name."""
    if transforms is not None:
        _check(transforms)
    dtype, is_pure = torch.uint8, False
    fills: dict[int, str] = {}
    steps = []
    for step in flatten(transforms):
        if is_pure:
            raise Unsupported(f"{describe(step)} follows ToPureTensor, which must come last")
        is_pure = name_of(step) == "v2.ToPureTensor"
        if name_of(step) == "v2.ToDtype" and isinstance(step.dtype, dict):
            dtype = _choice_for(tv_tensors.Mask, step.dtype) or dtype
        steps.append(_for_images(step, fills))
    if len(fills) > 1:
        (one, first), (other, second), *_ = fills.items()
        raise Unsupported(
            f"{first} fills a mask with {one} and {second} with {other}, but Lanefeed has one fill "
            "for a recipe's masks"
        )
    return steps, MaskRecipe(next(iter(fills), 0), dtype, is_pure)


def _check(step: Any) -> None:
    name = name_of(step)
    if not name.startswith("v2.") or name in _REFUSE_MASKS:
        raise Unsupported(f"{describe(step)} is not a step of transforms.v2 that takes a mask")
    interpolation = getattr(step, "interpolation", None)
    if getattr(interpolation, "value", interpolation) == "nearest-exact":
        raise Unsupported(f"{describe(step)} would resize the mask with NEAREST_EXACT: use NEAREST")
    for inner in step.transforms if name in _HOLD_STEPS else ():
        _check(inner)


def _choice_for(kind: type, choices: dict[Any, Any]) -> Any:
    return choices.get(kind, choices.get("others"))


def _for_images(step: Any, fills: dict[int, str]) -> Any:
    """A copy that has only the image's fill. The mask's is noted in `fills`, if it can show."""
    name, copy = name_of(step), object.__new__(type(step))
    vars(copy).update(vars(step))
    if name in _HOLD_STEPS:
        vars(copy)["transforms"] = [_for_images(inner, fills) for inner in step.transforms]
    elif name == "v2.CenterCrop":  # it pads an image that is too small
        fills.setdefault(0, describe(step))
    elif hasattr(step, "_fill"):
        fill, *others = (_choice_for(kind, step._fill) for kind in _IMAGE_TYPES)
        if any((other or 0) != (fill or 0) for other in others):
            raise Unsupported(f"{describe(step)} has a fill for each type of image: use 'others'")
        vars(copy)["fill"] = fill
        pads = name != "v2.RandomCrop" or step.padding is not None or step.pad_if_needed
        if pads and getattr(step, "padding_mode", "constant") == "constant":
            fills.setdefault(_mask_fill(step), describe(step))
    return copy


def _mask_fill(step: Any) -> int:
    fill = _choice_for(tv_tensors.Mask, step._fill) or 0
    if fill not in range(256):
        raise Unsupported(
            f"{describe(step)} fills a mask with {fill}, and not one id from 0 to 255"
        )
    return int(fill)
