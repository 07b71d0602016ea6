"""torchvision's Food101, VOCSegmentation and CocoDetection, and its presets."""

from pathlib import Path
from typing import Any

import example_data
import torch
from torchvision import datasets, models, tv_tensors
from torchvision.transforms import v2

import lanefeed.torch

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class TrainingPreset:
    """An object around a Compose, as in torchvision's reference scripts."""

    def __init__(self) -> None:
        self.transforms = v2.Compose(
            [
                v2.RandomResizedCrop(176),
                v2.RandomHorizontalFlip(),
                v2.TrivialAugmentWide(interpolation=v2.InterpolationMode.BILINEAR),
                v2.PILToTensor(),
                v2.ToDtype(torch.float32, scale=True),
                v2.Normalize(MEAN, STD),
                v2.RandomErasing(0.1),
                v2.ToPureTensor(),
            ]
        )

    def __call__(self, image: Any) -> Any:
        return self.transforms(image)


def food101(root: Path) -> Any:
    return datasets.Food101(root, transform=TrainingPreset())


def evaluation(root: Path) -> Any:
    return datasets.Food101(root, transform=models.ResNet50_Weights.IMAGENET1K_V2.transforms())


def joint_recipe() -> Any:
    """For an image and its target."""
    types = {tv_tensors.Image: torch.float32, tv_tensors.Mask: torch.int64, "others": None}
    return v2.Compose(
        [
            v2.RandomResizedCrop(384, scale=(0.3, 1)),
            v2.RandomHorizontalFlip(),
            v2.ColorJitter(0.4, 0.4, 0.4, 0.1),
            v2.ToImage(),
            v2.ToDtype(types, scale=True),
            v2.Normalize(MEAN, STD),
        ]
    )


def segmentation(root: Path) -> Any:
    dataset = datasets.VOCSegmentation(root, transforms=joint_recipe())
    return datasets.wrap_dataset_for_transforms_v2(dataset)


def detection(root: Path) -> Any:
    dataset = datasets.CocoDetection(root, str(root / "instances.json"), transforms=joint_recipe())
    return datasets.wrap_dataset_for_transforms_v2(dataset)


if __name__ == "__main__":
    for make_dataset, layout in (
        (food101, example_data.food101),
        (evaluation, example_data.food101),
        (segmentation, example_data.voc),
        (detection, example_data.coco),
    ):
        with example_data.laid_out(layout) as root:
            dataset = make_dataset(root)
            dataset = lanefeed.torch.accelerate(dataset)  # the one line
            example_data.show(dataset)
