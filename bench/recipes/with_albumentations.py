"""albumentations as its manual advises for speed: OpenCV decodes, and the crop comes first."""

from pathlib import Path
from typing import Any

import albumentations as A
import cv2
import with_pillow
from harness.transforms import MEAN, STD
from torchvision.datasets import ImageFolder

RECIPES = with_pillow.RECIPES
NOTES = """OpenCV decodes straight to RGB with its own threads off, and the images stay uint8 until
the end, as its manual advises. The loader is PyTorch's, set up as above. It does not antialias, so
it gives other pixels. It has neither RandAugment nor TrivialAugmentWide, so a random choice among
its nearest operations stands in for them, with bilinear warps."""


def versions() -> dict[str, str]:
    return {"albumentations": A.__version__, "OpenCV": cv2.__version__}


def to_floats(*steps: Any, erasing: tuple[Any, ...] = ()) -> Any:
    composed = A.Compose([*steps, A.Normalize(MEAN, STD), *erasing, A.ToTensorV2()])
    return lambda image: composed(image=image)["image"]


def one_operation(chance: float, *more: Any) -> Any:
    """One of the 13 operations that RandAugment and TrivialAugmentWide share, or of `more`."""
    none, shear, shift = (0, 0), (-16, 16), (-0.3, 0.3)
    operations = [
        A.Affine(shear={"x": shear, "y": none}),
        A.Affine(shear={"x": none, "y": shear}),
        A.Affine(translate_percent={"x": shift, "y": none}),
        A.Affine(translate_percent={"x": none, "y": shift}),
        A.Rotate((-30, 30)),
        A.RandomBrightnessContrast((-0.4, 0.4), none),
        A.RandomBrightnessContrast(none, (-0.4, 0.4)),
        A.ColorJitter(0, 0, 0.9, 0),
        A.Sharpen(),
        A.Posterize((2, 7)),
        A.Solarize((0, 1)),
        A.AutoContrast(),
        A.Equalize(),
    ]
    return A.OneOf([*operations, *more], p=chance)


def view(size: int, scale: tuple[float, float], blur: float, *more: Any) -> Any:
    return to_floats(
        A.RandomResizedCrop((size, size), scale, interpolation=cv2.INTER_CUBIC),
        A.HorizontalFlip(),
        A.ColorJitter(0.4, 0.4, 0.2, 0.1, p=0.8),
        A.ToGray(p=0.2),
        A.GaussianBlur((9, 9), (0.1, 2), p=blur),
        *more,
    )


def transform(recipe: str) -> Any:
    if recipe == "dinov2":
        second = view(224, (0.32, 1), 0.9, A.Solarize(p=0.2))
        views = [view(224, (0.32, 1), 0), second, *[view(96, (0.05, 0.32), 0.5)] * 8]
        return lambda image: [make(image) for make in views]

    crop, flip = A.RandomResizedCrop, A.HorizontalFlip
    recipes = {
        "train": to_floats(crop((224, 224)), flip()),
        "eval": to_floats(A.SmallestMaxSize(256), A.CenterCrop(224, 224)),
        "timm": to_floats(crop((224, 224)), flip(), A.ColorJitter(0.4, 0.4, 0.4, 0, p=1)),
        "deit": to_floats(
            crop((224, 224), interpolation=cv2.INTER_CUBIC),
            flip(),
            *(one_operation(0.5, A.InvertImg(), A.Solarize()) for _ in range(2)),
            erasing=(A.Erasing(fill="random", p=0.25),),
        ),
        "torchvision": to_floats(
            crop((176, 176)), flip(), one_operation(1, A.NoOp()), erasing=(A.Erasing(p=0.1),)
        ),
    }
    return recipes[recipe]


def decode(path: str) -> Any:
    return cv2.imread(path, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)


def make_loader(recipe: str, photos: Path, batch_size: int, workers: int) -> Any:
    cv2.setNumThreads(0)
    dataset = ImageFolder(photos, transform(recipe), loader=decode)
    return with_pillow.stock_loader(dataset, batch_size, workers)
