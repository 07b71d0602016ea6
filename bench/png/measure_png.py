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
from harness.prose import small_set
from harness.rounds import alternate, ratios, speed_up, with_quartiles
from harness.scratch import kept
from harness.torch_loaders import BATCH_SIZE, sample_seconds, stock
from harness.torchvision_peers import pillow_dataset
from harness.transforms import train
from harness.versions import torchvision_versions, wheel_platform
from PIL import Image
from torchvision.datasets import ImageFolder

import lanefeed.torch

MANYLINUX = "manylinux_2_28"
FLOATS = "normalized float32"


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


def measure(dataset: Any, rounds: int) -> list[list[float]]:
    """PyTorch's seconds for a sample in each round, and Lanefeed's."""
    contenders = {"stock": lambda: stock(dataset)[0], "ours": lambda: ours(dataset)}
    return list(alternate(contenders, rounds, warm_up=True).values())


def add_speed(page: Page, pngs: Path, rounds: int) -> None:
    datasets = {FLOATS: ImageFolder(pngs, train()), "uint8": pillow_dataset(pngs)}
    rows = []
    for output, dataset in datasets.items():
        seconds = measure(dataset, rounds)
        within = ratios(*seconds)
        times = (with_quartiles(runs, 0, scale=1e6) for runs in seconds)
        rows.append([output, *times, speed_up(within)])
        if output == FLOATS:
            what = "A PNG photo's sample, over torchvision's"
            page.target(what, "at least", 2.5, "×", median(within))

    page.text(f"""Both loaders get the same `ImageFolder` with the train recipe, and make shuffled
        batches of {BATCH_SIZE}. PyTorch's stock `DataLoader` works in the main thread, and
        `lanefeed.torch.DataLoader` has one worker thread. The seek index is for JPEGs only, so
        every epoch of PNGs costs the same. There are {rounds} rounds, and a time is the whole
        process's CPU time for a sample.""")
    page.table(["batches", "PyTorch, µs", "Lanefeed, µs", "speed-up"], rows)


def main() -> None:
    parser = Parser("png", __doc__, rounds=11, photos=True)
    parser.add_count("--count", 250, "photos to take")
    options = parser.parse()
    platform = wheel_platform()
    portable = platform.startswith(MANYLINUX)
    if not portable and (options.check or not options.print_only):
        parser.error(
            f"this needs the {MANYLINUX} wheel that `./dev wheel` builds, and the installed one "
            f"is for {platform}: unset LANEFEED_WHEEL, or give --print-only without --check"
        )
    torch.set_num_threads(1)
    torch.manual_seed(0)
    page = Page("png", "PNG photos against torchvision", options, wheel=True)
    page.record.facts |= torchvision_versions()
    photos = jpegs(options.photos)[: options.count]
    folder = BUILD / "bench-png" / f"{fingerprint(options.photos)}-{len(photos)}"
    page.text(small_set())
    wheel = f"Lanefeed is installed from [the `{platform}` wheel](../python.md#installing)."
    if portable:
        wheel += """ That wheel decompresses with zlib-ng, as Pillow's does. A build from source
        uses the system's libpng and zlib, which are usually slower."""
    page.text(f"{len(photos)} photos are saved as PNGs, with Pillow's default settings. {wheel}")
    add_speed(page, kept(folder, partial(save_as_pngs, photos)), options.rounds)
    page.publish()


if __name__ == "__main__":
    main()
