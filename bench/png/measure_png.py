"""Times the train recipe on photos that are stored as PNGs, on one thread."""

from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import torch
from harness.arguments import Parser
from harness.page import Page
from harness.paths import BUILD
from harness.photos import fingerprint, jpegs
from harness.rounds import alternate, ratios, with_quartiles
from harness.scratch import kept
from harness.torch_loaders import BATCH_SIZE, sample_seconds, stock
from harness.versions import torchvision_versions
from PIL import Image
from torchvision import transforms
from torchvision.datasets import ImageFolder

import lanefeed.torch

RECIPE = [
    transforms.RandomResizedCrop(224),
    transforms.RandomHorizontalFlip(),
    transforms.ToTensor(),
    transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
]


def save_as_pngs(photos: list[Path], folder: Path) -> None:
    (folder / "all").mkdir()
    for number, photo in enumerate(photos):
        Image.open(photo).convert("RGB").save(folder / f"all/{number}.png")


def ours(dataset: Any) -> float:
    """A new loader each time, since one that is kept loads ahead during the other's turn."""
    loader = lanefeed.torch.DataLoader(dataset, BATCH_SIZE, shuffle=True, num_workers=1)
    seconds = sample_seconds(loader)
    loader.close()
    return seconds


def add_speed(page: Page, pngs: Path, rounds: int) -> None:
    dataset: Any = ImageFolder(pngs, transforms.Compose(RECIPE))
    contenders = {"PyTorch's": lambda: stock(dataset)[0], "Lanefeed's": lambda: ours(dataset)}
    seconds = alternate(contenders, rounds, warm_up=True)

    page.text(f"""{len(dataset)} of the photos are saved as PNGs, with Pillow's default settings.
        Both loaders get the same ImageFolder with RandomResizedCrop(224), a flip and Normalize, and
        make float32 batches of {BATCH_SIZE} on one thread. Lanefeed is
        [the manylinux wheel](../python.md#installing), which inflates with zlib-ng, as Pillow's
        does. PNGs have no seek index, so every epoch costs the same. The loaders alternate for
        {rounds} rounds. Times are the process's CPU time. Figures are medians with quartiles, and
        ratios are within a round.""")
    rows = []
    for name, runs in seconds.items():
        within = ratios(seconds["PyTorch's"], runs)
        rows.append([name, with_quartiles(runs, 0, scale=1e6), with_quartiles(within, 2)])
    page.table(["loader", "µs a sample", "speed-up"], rows)
    page.target("A PNG photo's sample, over PyTorch's", "at least", 2.5, "×", median(within))


def main() -> None:
    parser = Parser("png", __doc__, rounds=11, photos=True)
    parser.add_count("--count", 250, "photos to take")
    options = parser.parse()
    torch.set_num_threads(1)
    page = Page("png", "PNG photos against torchvision", options)
    page.record.facts |= torchvision_versions()
    # These describe the build from source, which is not what runs here.
    for fact in ("compiler", "Highway", "SLEEF", "libjpeg-turbo"):
        del page.record.facts[fact]
    photos = jpegs(options.photos)[: options.count]
    folder = BUILD / "bench-png" / f"{fingerprint(options.photos)}-{len(photos)}"
    add_speed(page, kept(folder, partial(save_as_pngs, photos)), options.rounds)
    page.publish()


if __name__ == "__main__":
    main()
