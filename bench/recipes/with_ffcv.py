"""FFCV, on a converted copy of the photos: JPEGs again, at their own resolution."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from ffcv import transforms
from ffcv.fields import IntField, RGBImageField, decoders
from ffcv.loader import Loader, OrderOption
from ffcv.writer import DatasetWriter
from PIL import Image
from torchvision.datasets import ImageFolder

RECIPES = ("train", "eval", "timm")
NOTES = """FFCV cannot read a folder of images: it needs them converted into one file of its own.
    Here that file holds each photo at its own resolution, encoded again as a JPEG of quality 90.
    The ImageNet examples of FFCV also scale the photos down, which is faster but changes the
    training data. It runs as its tuning guide advises for data that fits in memory, with a thread
    for each CPU, and leaves its batches in channels-last order, which spares it a transposition.
    Its resize is OpenCV's `INTER_AREA`, so its pixels differ from Pillow's. It has no RandAugment,
    TrivialAugment, hue or blur, so it runs only three of the recipes. Its threads wait for one
    another after each step, so it may do better with larger batches."""
FILE = "photos.beton"
DEFAULT_PAGE_SIZE = 8 << 20


def versions() -> dict[str, str]:
    return {"FFCV": version("ffcv"), "FFCV's OpenCV": cv2.__version__, "Numba": version("numba")}


def pixels(path: str) -> int:
    with Image.open(path) as image:
        return int(image.width * image.height)


def convert(photos: Path, folder: Path, workers: int, write_mode: str) -> None:
    dataset = ImageFolder(photos)
    # The writer waits for ever if a sample does not fit in one of its pages.
    most_bytes = max(3 * pixels(path) for path, _ in dataset.samples)
    page_size = max(DEFAULT_PAGE_SIZE, 2 << most_bytes.bit_length())
    fields = {"image": RGBImageField(write_mode, jpeg_quality=90), "label": IntField()}
    DatasetWriter(str(folder / FILE), fields, page_size, workers).from_indexed_dataset(dataset)


def prepare(photos: Path, folder: Path, workers: int) -> None:
    convert(photos, folder, workers, "jpg")


def steps(recipe: str) -> list[Any]:
    if recipe == "eval":
        return [decoders.CenterCropRGBImageDecoder((224, 224), ratio=224 / 256)]
    crop = [
        decoders.RandomResizedCropRGBImageDecoder((224, 224)),
        transforms.RandomHorizontalFlip(),
    ]
    jitter = transforms.RandomBrightness, transforms.RandomContrast, transforms.RandomSaturation
    return crop + {"train": [], "timm": [step(0.4, p=1) for step in jitter]}[recipe]


def make_loader(recipe: str, photos: Path, batch_size: int, workers: int) -> Iterable[Any]:
    cv2.setNumThreads(0)  # FFCV's own threads already take every CPU
    mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]) * 255
    image = [
        *steps(recipe),
        transforms.NormalizeImage(mean, deviation, np.float32),
        transforms.ToTensor(),
        transforms.ToTorchImage(),
    ]
    label = [decoders.IntDecoder(), transforms.ToTensor(), transforms.Squeeze()]
    loader: Iterable[Any] = Loader(
        str(photos / FILE),
        batch_size,
        num_workers=workers,
        os_cache=True,
        order=OrderOption.RANDOM,
        seed=1,
        pipelines={"image": image, "label": label},
    )
    return loader
