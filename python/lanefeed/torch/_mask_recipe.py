"""Parts a transform of transforms.v2 into what it does to an image, and what it does to a mask."""

from dataclasses import dataclass, replace
from typing import Any

import PIL.Image
import torch
from torchvision import tv_tensors
from torchvision.transforms.v2 import functional

from .._augmentations import PadIfSmaller
from .._errors import ArgumentError
from .._steps import Step
from ._geometry import Unsupported, fill_of, name_of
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


def pad_as_v2(step: PadIfSmaller, image: Any, masks: tuple[Any, ...]) -> tuple[Any, ...]:
    """What PadIfSmaller does when a recipe of transforms.v2 calls it."""
    for mask in masks:
        if not isinstance(mask, tv_tensors.Mask):
            raise ArgumentError(
                "lanefeed.PadIfSmaller takes only a tv_tensors.Mask beside its image, not a "
                f"{type(mask).__name__}: use MaskFiles, or wrap_dataset_for_transforms_v2"
            )
    try:
        on_image, fill = _for_images(step, {}), _mask_fill(step)
    except Unsupported as why:
        raise ArgumentError(f"the step {why}") from None
    padded = on_image(image)
    sides = [0, 0, padded.width - image.width, padded.height - image.height]
    return padded, *(functional.pad(mask, sides, fill) for mask in masks)


def _check(step: Any) -> None:
    if type(step) is PadIfSmaller:
        return
    name = name_of(step)
    refusal = f"{describe(step)} is not a step of transforms.v2 that takes a mask"
    if name in _REFUSE_MASKS or isinstance(step, Step):  # no other loader could run it either
        raise ArgumentError(
            f"the step {refusal}: use one that is, or give lanefeed.Loader a Pipeline, in which "
            "Lanefeed's own steps take masks"
        )
    if name.startswith("v1."):
        raise ArgumentError(f"the step {refusal}: use the one of that name from transforms.v2")
    if describe(step) == "PadIfSmaller":
        refusal += ". For that of torchvision's reference, write lanefeed.PadIfSmaller(size, fill)"
    if not name.startswith("v2."):
        raise Unsupported(refusal)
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
    elif type(step) is PadIfSmaller:
        fills.setdefault(_mask_fill(step), describe(step))
        return replace(step, fill=fill_of(_image_fill(step)))
    elif hasattr(step, "_fill"):
        vars(copy)["fill"] = _image_fill(step)
        pads = name != "v2.RandomCrop" or step.padding is not None or step.pad_if_needed
        if pads and getattr(step, "padding_mode", "constant") == "constant":
            fills.setdefault(_mask_fill(step), describe(step))
    return copy


def _fills_of(step: Any) -> dict[Any, Any]:
    fills = step.fill if type(step) is PadIfSmaller else step._fill
    return fills if isinstance(fills, dict) else {"others": fills}


def _image_fill(step: Any) -> Any:
    fill, *others = (_choice_for(kind, _fills_of(step)) for kind in _IMAGE_TYPES)
    if any((other or 0) != (fill or 0) for other in others):
        raise Unsupported(f"{describe(step)} has a fill for each type of image: use 'others'")
    return fill


def _mask_fill(step: Any) -> int:
    fill = _choice_for(tv_tensors.Mask, _fills_of(step)) or 0
    if fill not in range(256):
        raise Unsupported(
            f"{describe(step)} fills a mask with {fill}, and not one id from 0 to 255"
        )
    return int(fill)
