"""Times each step of Lanefeed's loader and of PyTorch's DataLoader, under an instant consumer."""

import itertools
import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median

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
    rows = [
        [title, *(with_range(map(average, own), 0, scale=1e3) for own in runs.values())]
        for title, average in (("mean step, ms", mean), ("median step, ms", median))
    ]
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

    page.text(f"""Both loaders run the train recipe to uint8 batches of {BATCH_SIZE} on {CPUS}
        workers, for {EPOCHS} epochs of {STEPS_PER_EPOCH} steps, and the consumer takes no time.
        The photos are repeated, and come from the page cache. Lanefeed has no seek index, and
        PyTorch keeps its workers between epochs. The first batch includes making the loader. They
        alternate for {options.rounds} rounds. Figures are medians over the rounds, with the range;
        in a run of under 100 steps, the 99th percentile is the slowest.""")
    add_table(page, runs)
    last = {name: own[-1] for name, own in runs.items()}
    page.chart("The step times of the last round", step_chart(last, STEPS_PER_EPOCH))
    page.text("""Each of PyTorch's workers makes a whole batch, so its batches come in bursts:
        compare its mean. Lanefeed's workers share each batch.""")
    page.publish()


if __name__ == "__main__":
    main()
