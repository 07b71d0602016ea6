"""Hooks for the steps of torchvision that spend longer around their draws than a kernel takes.

Each asks torch's generator for the very numbers that the original does, in the same order. It
leaves out only the small tensors that the original makes to compare or pass on those numbers.
"""

import math
import sys
from functools import lru_cache
from typing import Any

import torch

from ...pil._lazy import can_note
from .table import hook

_V1 = "torchvision.transforms.transforms"
_CROP_TRIES = 10


def _is_plain(image: Any) -> bool:
    """Another default type, or a mode such as a default device, changes what torch draws."""
    is_float32 = torch.get_default_dtype() is torch.float32
    return is_float32 and can_note(image) and not torch.overrides.has_torch_function_unary(None)


def _is_chance(value: Any) -> bool:
    return type(value) is float and 0 <= value <= 1


def _are_ratios(pair: Any) -> bool:
    is_pair = type(pair) in (tuple, list) and len(pair) == 2
    return is_pair and type(pair[0]) is type(pair[1]) is float and 1e-6 < pair[0] <= pair[1] < 1e6


@lru_cache(64)
def _logarithms(low: float, high: float) -> Any:
    return torch.tensor((low, high)).log().tolist()


@lru_cache(64)
def _rounded(chance: float) -> Any:
    """torch compares a float32 tensor with a number in float32."""
    return torch.tensor(chance).item()


@hook(f"{_V1}:RandomResizedCrop.get_params")
def _crop_box(_: Any, original: Any, img: Any, scale: Any, ratio: Any) -> Any:
    if not (_is_plain(img) and _are_ratios(ratio)):
        return original(img, scale, ratio)
    width, height = img.size
    low, high = _logarithms(*ratio)
    number = torch.empty(1)
    for _try in range(_CROP_TRIES):
        area = height * width * number.uniform_(scale[0], scale[1]).item()
        aspect = number.uniform_(low, high).exp_().item()
        columns, rows = round(math.sqrt(area * aspect)), round(math.sqrt(area / aspect))
        if 0 < columns <= width and 0 < rows <= height:
            top = torch.randint(0, height - rows + 1, (1,)).item()
            return top, torch.randint(0, width - columns + 1, (1,)).item(), rows, columns
    # The middle of the image, cut to the nearest shape that is allowed.
    columns, rows = width, height
    if width / height < min(ratio):
        rows = round(width / min(ratio))
    elif width / height > max(ratio):
        columns = round(height * max(ratio))
    return (height - rows) // 2, (width - columns) // 2, rows, columns


@hook(f"{_V1}:RandomHorizontalFlip.forward")
def _flip(_: Any, original: Any, self: Any, img: Any) -> Any:
    if not (_is_chance(self.p) and _is_plain(img)):
        return original(self, img)
    return sys.modules[_V1].F.hflip(img) if torch.rand(1).item() < _rounded(self.p) else img


@hook(f"{_V1}:RandomGrayscale.forward")
def _grayscale(_: Any, original: Any, self: Any, img: Any) -> Any:
    if not (_is_chance(self.p) and _is_plain(img)):
        return original(self, img)
    if torch.rand(1).item() < _rounded(self.p):
        return sys.modules[_V1].F.rgb_to_grayscale(img, num_output_channels=len(img.mode))
    return img


@hook(f"{_V1}:RandomApply.forward")
def _apply(_: Any, original: Any, self: Any, img: Any) -> Any:
    if not (_is_chance(self.p) and _is_plain(img)):
        return original(self, img)
    if _rounded(self.p) < torch.rand(1).item():
        return img
    for step in self.transforms:
        img = step(img)
    return img
