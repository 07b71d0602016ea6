"""Times each step of Lanefeed's loader and of PyTorch's DataLoader, under an instant consumer."""

import itertools
import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import torch
from chart import step_chart
from harness.arguments import Parser
from harness.load import load
from harness.machine import CPUS
from harness.page import Page
from harness.photos import link_photos
from harness.rounds import alternate, with_range
from harness.torchvision_peers import pillow_dataset
from harness.versions import torchvision_versions

BATCH_SIZE = 512
EPOCHS = 3
# A worker of PyTorch's makes whole batches, so each needs a few.
STEPS_PER_EPOCH = 3 * CPUS
OURS, THEIRS = "Lanefeed", "PyTorch's DataLoader"

# One run's step times, in seconds. The first includes making the loader.
Steps = list[float]
SLOW_STEPS: dict[str, Callable[[Steps], float]] = {
    "first batch": lambda steps: steps[0],
    "slowest first batch of a later epoch": lambda s: max(s[STEPS_PER_EPOCH::STEPS_PER_EPOCH]),
    "99th percentile": lambda steps: sorted(steps)[math.ceil(0.99 * len(steps)) - 1],
}


def lanefeed_steps(data: Path) -> Steps:
    report = load(data, f"--index off --batch-size {BATCH_SIZE} --epochs {EPOCHS}")
    steps = [seconds for epoch in report["epochs"] for seconds in epoch["batch_seconds"]]
    steps[0] += report["setup_seconds"]
    return steps


def pytorch_steps(data: Path) -> Steps:
    dataset = pillow_dataset(data)
    times = [time.perf_counter()]
    loader = torch.utils.data.DataLoader(
        dataset, BATCH_SIZE, shuffle=True, num_workers=CPUS, persistent_workers=True
    )
    for _ in range(EPOCHS):
        times += [time.perf_counter() for _ in loader]
    return [after - before for before, after in itertools.pairwise(times)]


def add_table(page: Page, runs: dict[str, list[Steps]]) -> None:
    medians = (with_range(map(median, own), 0, scale=1e3) for own in runs.values())
    rows = [["median step, ms", *medians]]
    ours = {}
    for title, pick in SLOW_STEPS.items():
        slow = {name: [pick(steps) / median(steps) for steps in own] for name, own in runs.items()}
        rows.append([f"{title}, in median steps", *(with_range(own, 2) for own in slow.values())])
        ours[title] = median(slow[OURS])
    page.table(["", *runs], rows)
    page.target("First batches and the 99th percentile, in median steps", "at most", 1.5, "", ours)


def main() -> None:
    options = Parser("loader steps", __doc__, rounds=3, photos=True).parse()
    page = Page("loader-steps", "The loader's step times", options)
    page.record.facts |= torchvision_versions()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        link_photos(options.photos, data, STEPS_PER_EPOCH * BATCH_SIZE)
        load(options.photos, "--index off")  # warms the page cache
        loaders = {OURS: partial(lanefeed_steps, data), THEIRS: partial(pytorch_steps, data)}
        runs = alternate(loaders, options.rounds)

    page.text(f"""This page shows how evenly batches arrive. A step is the wait for one batch, in a
        loop that does nothing else. [The ImageNet loop](python.md) compares the loaders' rates.

        Both loaders make uint8 batches of {BATCH_SIZE} with the train recipe on {CPUS} workers, for
        {EPOCHS} epochs of {STEPS_PER_EPOCH} steps, from a small set of photos that is repeated.
        Lanefeed has its index off, so that all its epochs cost the same. PyTorch's stock
        `DataLoader` keeps its workers between epochs. The first batch includes making the loader.

        A cell has the median of {options.rounds} rounds, and their whole range. The slow steps are
        given as multiples of the same loader's median step, so 1 is perfectly even. In a run of
        under 100 steps, the 99th percentile is the slowest step.""")
    add_table(page, runs)
    last = {name: own[-1] for name, own in runs.items()}
    page.chart("The step times of the last round", step_chart(last, STEPS_PER_EPOCH))
    page.text("""Each of PyTorch's workers makes a whole batch alone, so its batches come in bursts,
        and its median step says little about its rate. All of Lanefeed's workers share the samples
        of each batch.""")
    page.publish()


if __name__ == "__main__":
    main()
