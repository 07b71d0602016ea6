"""Times PyTorch's DataLoader and Lanefeed's on the same data set, with one thread each."""

import time
from statistics import median
from typing import Any

import torch

import lanefeed.torch

from .page import Page
from .rounds import ratios, speed_up, with_quartiles

BATCH_SIZE = 25
WARM_EPOCHS = 3


def sample_seconds(loader: Any, epochs: int = 1) -> float:
    """Of CPU time, on all of the process's threads."""
    start = time.process_time()
    count = sum(len(targets) for _ in range(epochs) for _, targets in loader)
    return (time.process_time() - start) / count


def stock(dataset: Any) -> list[float]:
    return [sample_seconds(torch.utils.data.DataLoader(dataset, BATCH_SIZE, shuffle=True))]


def ours(dataset: Any, stages: list[Any]) -> list[float]:
    """A new loader's first epoch, in which it fills its index, and the later ones."""
    loader = lanefeed.torch.DataLoader(dataset, BATCH_SIZE, shuffle=True, num_workers=1)
    seconds = [sample_seconds(loader), sample_seconds(loader, WARM_EPOCHS)]
    stages.append(loader.report().stage_seconds)
    loader.close()
    return seconds


def method(rounds: int) -> str:
    return f"""Both loaders get the same `ImageFolder` and transform, and make shuffled float32
        batches of {BATCH_SIZE}. PyTorch's stock `DataLoader` works in the main thread, which spares
        it the cost of passing batches between processes. `lanefeed.torch.DataLoader` has one worker
        thread. Each of the {rounds} rounds makes a new Lanefeed loader, and times its first epoch
        and then {WARM_EPOCHS} warm ones. A time is the whole process's CPU time for a sample. The
        first epoch also pays for touching the batches' buffers, which a long epoch would spread
        over more samples. In a virtual machine that cost varies widely."""


def add_speed_ups(page: Page, runs: dict[str, list[list[float]]]) -> list[float]:
    """A table of the runs of "stock" and "ours". Returns the first and the warm speed-up."""
    theirs = [run[0] for run in runs["stock"]]
    rows, speed_ups = [["PyTorch's", with_quartiles(theirs, 0, scale=1e6), ""]], []
    for part, when in enumerate(["in the first epoch", "warm"]):
        seconds = [run[part] for run in runs["ours"]]
        within = ratios(theirs, seconds)
        times = with_quartiles(seconds, 0, scale=1e6)
        rows.append([f"Lanefeed's, {when}", times, speed_up(within)])
        speed_ups.append(median(within))
    page.table(["loader", "µs a sample", "speed-up"], rows)
    return speed_ups


def add_shares(page: Page, names: tuple[str, ...], stages: list[Any]) -> None:
    shares = (f"{name} {median(getattr(s, name) / s.total for s in stages):.0%}" for name in names)
    page.text(f"Over all its epochs, Lanefeed's time goes to these stages: {', '.join(shares)}.")
