"""The baseline: PyTorch's DataLoader, with each recipe as its authors write it."""

from pathlib import Path
from typing import Any

import torch
from harness import transforms
from harness.versions import torchvision_versions
from torchvision.datasets import ImageFolder

TRANSFORMS = {
    "train": transforms.train,
    "eval": transforms.evaluation,
    "timm": transforms.timm_default,
    "deit": transforms.deit,
    "torchvision": transforms.trivial_augment,
    "dinov2": transforms.dinov2,
}
RECIPES = tuple(TRANSFORMS)
NOTES = """`torch.utils.data.DataLoader` reads an `ImageFolder` with Pillow, and runs each recipe as
its authors write it. It has a persistent worker process for each CPU, with one torch thread in
each."""


def versions() -> dict[str, str]:
    import timm

    return torchvision_versions() | {"timm": timm.__version__}


def stock_loader(dataset: Any, batch_size: int, workers: int) -> Any:
    return torch.utils.data.DataLoader(
        dataset, batch_size, shuffle=True, num_workers=workers, persistent_workers=True
    )


def image_folder(recipe: str, photos: Path) -> Any:
    return ImageFolder(photos, TRANSFORMS[recipe]())


def make_loader(recipe: str, photos: Path, batch_size: int, workers: int) -> Any:
    return stock_loader(image_folder(recipe, photos), batch_size, workers)
