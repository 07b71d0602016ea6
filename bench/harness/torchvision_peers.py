"""The train recipe in torchvision, from files to uint8 batches, on one thread."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder
from torchvision.io import ImageReadMode, decode_image, read_file
from torchvision.transforms import v2

PILLOW, TENSORS = "torchvision on Pillow", "torchvision v2 on tensors"
BATCH_SIZE = 64

# Runs an epoch, and returns its seconds for an image.
Contender = Callable[[], float]


def pillow_dataset(photos: Path) -> Any:
    steps = [v1.RandomResizedCrop(224), v1.RandomHorizontalFlip(), v1.PILToTensor()]
    return ImageFolder(photos, v1.Compose(steps))


def tensor_dataset(photos: Path) -> Any:
    def decode(path: str) -> Any:
        return decode_image(read_file(path), ImageReadMode.RGB)

    steps = [v2.RandomResizedCrop(224), v2.RandomHorizontalFlip()]
    return ImageFolder(photos, v2.Compose(steps), loader=decode)


def contender(dataset: Any) -> Contender:
    """Spares the peer a DataLoader: its samples go straight into one reused batch."""
    batch = torch.zeros((BATCH_SIZE, 3, 224, 224), dtype=torch.uint8)

    def run() -> float:
        order = torch.randperm(len(dataset)).tolist()
        start = time.perf_counter()
        for position, index in enumerate(order):
            batch[position % BATCH_SIZE] = dataset[index][0]
        return (time.perf_counter() - start) / len(order)

    return run


def torchvision_peers(photos: Path) -> dict[str, Contender]:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    return {PILLOW: contender(pillow_dataset(photos)), TENSORS: contender(tensor_dataset(photos))}
