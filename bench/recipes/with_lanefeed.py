"""Lanefeed's two entry points for PyTorch, each in a first epoch and with a warm seek index."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import with_pillow
from torchvision import transforms
from with_pillow import image_folder, stock_loader

import lanefeed.torch

RECIPES = with_pillow.RECIPES
NOTES = """It gets the same data set and transform as PyTorch's DataLoader, and is
[the manylinux wheel](../python.md#installing) at its default settings. Its DataLoader is
`lanefeed.torch.DataLoader(dataset, batch_size, shuffle=True)`, with the time-out for a stuck sample
turned off, since the process is frozen between turns. `accelerate` is
`lanefeed.torch.accelerate(dataset)` in PyTorch's DataLoader. Lanefeed's DataLoader matches DINOv2's
blur within one level, whereas `accelerate` leaves that blur to torch, which is slow, unless it is
given `blur="fast"`. For "first epoch", every epoch has a new loader and an empty seek index, and
the DataLoader is checked to find no file in it. For "warm", one untimed epoch with a tiny crop has
filled the index, whose records do not depend on the recipe."""


def versions() -> dict[str, str]:
    return {"Lanefeed": lanefeed.__version__}


class Epochs:
    """Calls `start` for each pass."""

    def __init__(self, start: Callable[[], Iterator[Any]]) -> None:
        self._start = start

    def __iter__(self) -> Iterator[Any]:
        return self._start()


@contextmanager
def tiny_crop(dataset: Any) -> Iterator[None]:
    recipe = dataset.transform
    crop = transforms.RandomResizedCrop(8, (0.001, 0.001), (1, 1))
    dataset.transform = transforms.Compose([crop, transforms.PILToTensor()])
    yield
    dataset.transform = recipe


def data_loader(dataset: Any, batch_size: int) -> Any:
    return lanefeed.torch.DataLoader(dataset, batch_size, shuffle=True, timeout=0)


def without_hits(loader: Any) -> Iterator[Any]:
    """A new loader's epoch. The check comes before it starts to load ahead into the next one."""
    most_ahead = 4 * (1 + loader.num_workers // loader.batch_size)
    for number, batch in enumerate(loader):
        if number == len(loader) - most_ahead and (hits := loader.report().index.hits):
            raise RuntimeError(f"a first epoch found {hits} files in its seek index")
        yield batch


def loader_first(recipe: str, photos: Path, batch_size: int, workers: int) -> Any:
    dataset = image_folder(recipe, photos)

    def epoch() -> Iterator[Any]:
        with data_loader(dataset, batch_size) as loader:
            yield from without_hits(loader)

    return Epochs(epoch)


def loader_warm(recipe: str, photos: Path, batch_size: int, workers: int) -> Any:
    dataset = image_folder(recipe, photos)
    with tiny_crop(dataset):
        loader = data_loader(dataset, batch_size)
        for _ in without_hits(loader):
            pass
    return loader


def accelerate_first(recipe: str, photos: Path, batch_size: int, workers: int) -> Any:
    dataset = image_folder(recipe, photos)
    return Epochs(
        lambda: iter(stock_loader(lanefeed.torch.accelerate(dataset), batch_size, workers))
    )


def accelerate_warm(recipe: str, photos: Path, batch_size: int, workers: int) -> Any:
    dataset = lanefeed.torch.accelerate(image_folder(recipe, photos))
    with tiny_crop(dataset):
        for _ in stock_loader(dataset, 256, workers):
            pass
    return stock_loader(dataset, batch_size, workers)
