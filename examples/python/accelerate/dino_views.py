"""DINO's recipe: two large views and eight small ones, with a blur and a solarize of its own."""

import random
from pathlib import Path
from typing import Any

import example_data
from PIL import ImageFilter, ImageOps
from torchvision import datasets, transforms

import lanefeed.torch


class Blur:
    def __init__(self, chance: float) -> None:
        self.chance = chance

    def __call__(self, image: Any) -> Any:
        if random.random() > self.chance:
            return image
        return image.filter(ImageFilter.GaussianBlur(radius=random.uniform(0.1, 2.0)))


class Solarize:
    def __call__(self, image: Any) -> Any:
        return ImageOps.solarize(image) if random.random() < 0.2 else image


def view(size: int, scale: tuple[float, float], *effects: Any) -> Any:
    bicubic = transforms.InterpolationMode.BICUBIC
    colors = [
        transforms.RandomHorizontalFlip(),
        transforms.RandomApply([transforms.ColorJitter(0.4, 0.4, 0.2, 0.1)], p=0.8),
        transforms.RandomGrayscale(p=0.2),
    ]
    normalize = transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    return transforms.Compose(
        [
            transforms.RandomResizedCrop(size, scale, interpolation=bicubic),
            transforms.Compose(colors),
            *effects,
            transforms.Compose([transforms.ToTensor(), normalize]),
        ]
    )


class MultiCrop:
    def __init__(self) -> None:
        self.first = view(224, (0.4, 1.0), Blur(1.0))
        self.second = view(224, (0.4, 1.0), Blur(0.1), Solarize())
        self.local = view(96, (0.05, 0.4), Blur(0.5))

    def __call__(self, image: Any) -> list[Any]:
        return [self.first(image), self.second(image), *(self.local(image) for _ in range(8))]


def make_dataset(root: Path) -> Any:
    return datasets.ImageFolder(root, MultiCrop())


if __name__ == "__main__":
    with example_data.laid_out(example_data.class_folders) as root:
        dataset = make_dataset(root)
        dataset = lanefeed.torch.accelerate(dataset, draws="original")  # the one line
        example_data.show(dataset)
