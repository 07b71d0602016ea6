"""Hugging Face's datasets on Parquet: mapped, with an image processor, and streamed."""

from pathlib import Path
from typing import Any

import datasets
import example_data
import transformers
from torchvision import transforms

import lanefeed.torch

PROCESSOR = transformers.CLIPImageProcessorPil()
AUGMENT = transforms.Compose(
    [
        transforms.RandomResizedCrop(224),
        transforms.RandomHorizontalFlip(),
        transforms.ToTensor(),
        transforms.Normalize(PROCESSOR.image_mean, PROCESSOR.image_std),
    ]
)


def process(batch: Any) -> Any:
    pixels = PROCESSOR(batch["image"], return_tensors="pt")["pixel_values"]
    return {"pixel_values": pixels, "label": batch["label"]}


def augment(sample: Any) -> Any:
    return {"pixel_values": AUGMENT(sample["image"].convert("RGB"))}


def mapped(root: Path) -> Any:
    table = datasets.Dataset.from_parquet(str(root / "train.parquet"), cache_dir=root / "cache")
    return table.shuffle(seed=0).with_transform(process)


def streamed(root: Path) -> Any:
    file = str(root / "train.parquet")
    stream = datasets.IterableDataset.from_parquet(file)
    # A map that comes before the shuffle would run on Hugging Face's own threads.
    return stream.shuffle(seed=0).map(augment, remove_columns="image")


if __name__ == "__main__":
    with example_data.laid_out(example_data.parquet) as root:
        for make_dataset in (mapped, streamed):
            dataset = make_dataset(root)
            dataset = lanefeed.torch.accelerate(dataset)  # the one line
            example_data.show(dataset)
