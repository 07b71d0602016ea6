"""torchvision v2 as its manual advises for speed: on uint8 tensors, with floats only at the end."""

from pathlib import Path
from typing import Any

import torch
import with_pillow
from harness.transforms import MEAN, STD, dinov2_views
from harness.versions import torchvision_versions
from torchvision.datasets import ImageFolder
from torchvision.io import ImageReadMode, decode_image
from torchvision.transforms import InterpolationMode, v2

RECIPES = with_pillow.RECIPES
NOTES = """`decode_image` gives uint8 tensors, which become floats only at the end, as its manual
advises. The loader is PyTorch's, set up as above. It antialiases, though its pixels are not exactly
Pillow's. It lacks timm's RandAugment, so in DeiT's recipe its own stands in, with the same chance
for each of the two operations and with bilinear warps in place of bicubic ones."""
versions = torchvision_versions


def to_floats(*steps: Any) -> Any:
    floats = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)]
    return v2.Compose([*steps, *floats])


def transform(recipe: str) -> Any:
    if recipe == "dinov2":
        views = [to_floats(*steps) for steps in dinov2_views(v2)]
        return lambda image: [view(image) for view in views]

    bilinear, bicubic = InterpolationMode.BILINEAR, InterpolationMode.BICUBIC
    crop, flip = v2.RandomResizedCrop, v2.RandomHorizontalFlip()
    # timm's magnitude is 9 of 10, and this one's 27 of 30.
    operation = v2.RandomApply([v2.RandAugment(1, 27, interpolation=bilinear)], 0.5)
    recipes = {
        "train": to_floats(crop(224), flip),
        "eval": to_floats(v2.Resize(256), v2.CenterCrop(224)),
        "timm": to_floats(crop(224), flip, v2.ColorJitter(0.4, 0.4, 0.4)),
        "deit": v2.Compose(
            [
                to_floats(crop(224, interpolation=bicubic), flip, operation, operation),
                v2.RandomErasing(0.25, value="random", inplace=True),
            ]
        ),
        "torchvision": v2.Compose(
            [
                to_floats(crop(176), flip, v2.TrivialAugmentWide(interpolation=bilinear)),
                v2.RandomErasing(0.1, inplace=True),
            ]
        ),
    }
    return recipes[recipe]


def decode(path: str) -> Any:
    return decode_image(path, ImageReadMode.RGB)


def make_loader(recipe: str, photos: Path, batch_size: int, workers: int) -> Any:
    dataset = ImageFolder(photos, transform(recipe), loader=decode)
    return with_pillow.stock_loader(dataset, batch_size, workers)
