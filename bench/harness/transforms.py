"""The recipes that several benchmarks time, as their authors write them for Pillow's images."""

from typing import Any

import torch
from torchvision import transforms

import lanefeed.torch

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def to_floats(*steps: Any) -> Any:
    return transforms.Compose([*steps, transforms.ToTensor(), transforms.Normalize(MEAN, STD)])


def train() -> Any:
    return to_floats(transforms.RandomResizedCrop(224), transforms.RandomHorizontalFlip())


def evaluation() -> Any:
    return to_floats(transforms.Resize(256), transforms.CenterCrop(224))


def timm_default(**changes: Any) -> Any:
    import timm.data  # which takes seconds

    return timm.data.create_transform(224, is_training=True, **changes)


def deit() -> Any:
    return timm_default(
        color_jitter=0.3,
        auto_augment="rand-m9-mstd0.5-inc1",
        interpolation="bicubic",
        re_prob=0.25,
        re_mode="pixel",
    )


def trivial_augment() -> Any:
    """torchvision's reference recipe for ResNet-50."""
    return transforms.Compose(
        [
            transforms.RandomResizedCrop(176),
            transforms.RandomHorizontalFlip(),
            transforms.TrivialAugmentWide(interpolation=transforms.InterpolationMode.BILINEAR),
            transforms.PILToTensor(),
            transforms.ConvertImageDtype(torch.float32),
            transforms.Normalize(MEAN, STD),
            transforms.RandomErasing(0.1),
        ]
    )


def dinov2_views(library: Any) -> list[list[Any]]:
    """Each view's steps before the floats. `library` is torchvision's transforms, v1 or v2."""

    def view(size: int, scale: tuple[float, float], blur: float, *more: Any) -> list[Any]:
        return [
            library.RandomResizedCrop(size, scale, interpolation=library.InterpolationMode.BICUBIC),
            library.RandomHorizontalFlip(),
            library.RandomApply([library.ColorJitter(0.4, 0.4, 0.2, 0.1)], 0.8),
            library.RandomGrayscale(0.2),
            library.RandomApply([library.GaussianBlur(9)], blur),
            *more,
        ]

    second = view(224, (0.32, 1), 0.9, library.RandomSolarize(128, 0.2))
    return [view(224, (0.32, 1), 0), second, *[view(96, (0.05, 0.32), 0.5)] * 8]


def dinov2() -> Any:
    """The same as lanefeed-load's."""
    first, second, *small = (to_floats(*steps) for steps in dinov2_views(transforms))
    return lanefeed.torch.Views([first, second, *[small[0]] * len(small)])
