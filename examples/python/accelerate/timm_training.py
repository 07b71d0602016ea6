"""timm's own data set and loader, with DeiT's recipe and Mixup, as its train.py makes them."""

from pathlib import Path
from typing import Any

import example_data
import timm.data
import torch

import lanefeed.torch


def make_dataset(root: Path) -> Any:
    return timm.data.create_dataset("", str(root), is_training=True)


def make_loader(dataset: Any, workers: int = 2) -> Any:
    return timm.data.create_loader(
        dataset,
        input_size=224,
        batch_size=4,
        is_training=True,
        auto_augment="rand-m9-mstd0.5-inc1",
        interpolation="bicubic",
        re_prob=0.25,
        re_mode="pixel",
        collate_fn=timm.data.FastCollateMixup(0.8, 1.0, num_classes=2),
        num_workers=workers,
        device=torch.device("cpu"),
    )


if __name__ == "__main__":
    with example_data.laid_out(example_data.class_folders) as root:
        dataset = make_dataset(root)
        dataset = lanefeed.torch.accelerate(dataset)  # the one line
        images, targets = next(iter(make_loader(dataset)))
        print("A batch:", images.shape, targets.shape)
        example_data.show(dataset)
