"""Times DINOv2's ten views of a sample in float32, on one thread, and watches their memory."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from harness.arguments import Parser
from harness.page import Page
from harness.peaks import add_peaks
from harness.prose import small_set
from harness.rounds import alternate
from harness.torch_loaders import add_shares, add_speed_ups, method, ours, stock
from harness.transforms import dinov2
from harness.versions import torchvision_versions
from torchvision.datasets import ImageFolder

STAGES = ("source", "decode", "resize", "augment", "collate")
EARLY_EPOCHS = 5


def add_speed(page: Page, photos: Path, rounds: int) -> None:
    dataset = ImageFolder(photos, dinov2())
    stages: list[Any] = []
    contenders = {"ours": partial(ours, dataset, stages), "stock": partial(stock, dataset)}
    runs = alternate(contenders, rounds, warm_up=True)

    page.text(small_set())
    page.text("""The recipe is [DINOv2's](../views.md#dinov2s-recipe). It makes ten views of each
        photo, which are crops that are augmented separately, with colour jitter and torchvision's
        blur. Two have 224 pixels a side, and eight have 96. A sample is all ten.""")
    page.text(method(rounds))
    first, warm = add_speed_ups(page, runs)
    what = "DINOv2's views, in the first epoch, over PyTorch's"
    page.target(what, "at least", 8, "×", first, "new buffers")
    page.target("DINOv2's views, warm, over PyTorch's", "at least", 10, "×", warm)
    add_shares(page, STAGES, stages)


def add_memory(page: Page, photos: Path, epochs: int) -> None:
    batches_mb = 3 * 16 * 3 * (2 * 224**2 + 8 * 96**2) * 4 / 1e6
    flags = "--recipe dino --batch-size 16 --prefetch 2"
    runs = [(1, EARLY_EPOCHS), (16, EARLY_EPOCHS), (2, EARLY_EPOCHS), (2, epochs)]
    rests = add_peaks(page, photos, flags, batches_mb, runs)
    page.target("Memory for each thread that makes views", "at most", 32, " MB", rests)
    growth = rests[f"with 2, for {epochs} epochs"] - rests[f"with 2, for {EARLY_EPOCHS} epochs"]
    what = f"That memory's growth from epoch {EARLY_EPOCHS} to {epochs}"
    page.target(what, "at most", 2, " MB", growth)


def main() -> None:
    parser = Parser("views", __doc__, rounds=5, photos=True)
    parser.add_count("--epochs", 100, "epochs over which the memory must stay flat")
    options = parser.parse()
    torch.set_num_threads(1)
    torch.manual_seed(0)

    page = Page("views", "Ten views from one decode", options)
    add_speed(page, options.photos, options.rounds)
    add_memory(page, options.photos, options.epochs)
    page.record.facts |= torchvision_versions()
    page.publish()


if __name__ == "__main__":
    main()
