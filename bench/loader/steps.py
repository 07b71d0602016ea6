"""Times each step of Lanefeed's loader and of PyTorch's DataLoader, under an instant consumer."""

import itertools
import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import PIL
import torch
import torchvision
from chart import step_chart
from common import link_photos, load, met, parse_arguments, publish, spread
from machine import hardware
from torchvision import transforms

BATCH_SIZE = 512
EPOCHS = 3
WORKERS = len(os.sched_getaffinity(0))
# A worker of PyTorch's makes whole batches, so each needs a few.
STEPS_PER_EPOCH = 3 * WORKERS
TARGET = 1.5
OURS, THEIRS = "Lanefeed", "PyTorch's DataLoader"

# Each run's step times, in seconds. The first includes making the loader.
Runs = list[list[float]]


def lanefeed_steps(programs: Path, data: Path) -> list[float]:
    report = load(programs, data, f"--batch-size {BATCH_SIZE} --epochs {EPOCHS}")
    steps = [seconds for epoch in report["epochs"] for seconds in epoch["batch_seconds"]]
    steps[0] += report["setup_seconds"]
    return steps


def pytorch_steps(data: Path) -> list[float]:
    recipe = [
        transforms.RandomResizedCrop(224),
        transforms.RandomHorizontalFlip(),
        transforms.PILToTensor(),
    ]
    dataset = torchvision.datasets.ImageFolder(data, transforms.Compose(recipe))
    times = [time.perf_counter()]
    loader = torch.utils.data.DataLoader(
        dataset, BATCH_SIZE, shuffle=True, num_workers=WORKERS, persistent_workers=True
    )
    for _ in range(EPOCHS):
        times += [time.perf_counter() for _ in loader]
    return [after - before for before, after in itertools.pairwise(times)]


def p99(steps: list[float]) -> float:
    return sorted(steps)[math.ceil(0.99 * len(steps)) - 1]


def table(runs: dict[str, Runs]) -> list[str]:
    def row(title: str, measure: Callable[[list[float]], float], digits: int) -> str:
        cells = (spread(map(measure, runs[name]), digits) for name in (OURS, THEIRS))
        return f"| {title} | {' | '.join(cells)} |"

    lines = [
        f"| | {OURS} | {THEIRS} | target |",
        "| --- | --- | --- | --- |",
        row("mean step, ms", lambda steps: 1e3 * statistics.mean(steps), 0) + " |",
        row("median step, ms", lambda steps: 1e3 * statistics.median(steps), 0) + " |",
    ]
    slow_steps: dict[str, Callable[[list[float]], float]] = {
        "first batch": lambda steps: steps[0],
        "slowest first batch of a later epoch": lambda s: max(s[STEPS_PER_EPOCH::STEPS_PER_EPOCH]),
        "99th percentile": p99,
    }
    for title, pick in slow_steps.items():

        def ratio(steps: list[float], pick: Callable[[list[float]], float] = pick) -> float:
            return pick(steps) / statistics.median(steps)

        verdict = met(statistics.median(map(ratio, runs[OURS])) <= TARGET)
        lines.append(row(f"{title}, in median steps", ratio, 2) + f" {TARGET}: {verdict} |")
    return lines


def main() -> None:
    args = parse_arguments(__doc__, rounds=3)
    runs: dict[str, Runs] = {OURS: [], THEIRS: []}
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        link_photos(args.photos, data, STEPS_PER_EPOCH * BATCH_SIZE)
        load(args.programs, args.photos, "")  # warms the page cache
        for _ in range(args.rounds):
            runs[OURS].append(lanefeed_steps(args.programs, data))
            runs[THEIRS].append(pytorch_steps(data))

    chart = args.page.with_suffix(".svg")
    chart.write_text(step_chart({name: runs[name][-1] for name in runs}, STEPS_PER_EPOCH))
    lines = [
        "# The loader's step times",
        "",
        "`./dev bench loader steps PHOTOS` writes this page.",
        "",
        f"Both loaders run the train recipe to uint8 batches of {BATCH_SIZE} on {WORKERS} workers,",
        f"for {EPOCHS} epochs of {STEPS_PER_EPOCH} steps, and the consumer takes no time. Lanefeed",
        "has no seek index, and PyTorch keeps its workers between epochs. The first batch includes",
        f"making the loader. They alternate for {args.rounds} rounds. Figures are medians over the",
        "rounds, with the range; in a run this short, the 99th percentile is the slowest step.",
        "",
        f"- Photos: `{args.photos.name}`, repeated, from the page cache.",
        f"- Hardware: {hardware()}.",
        f"- Peer: torch {torch.__version__}, torchvision {torchvision.__version__}, "
        f"Pillow {PIL.__version__}.",
        "",
        *table(runs),
        "",
        f"![The step times of the last round]({chart.name})",
        "",
        "Each of PyTorch's workers makes a whole batch, so its batches come in bursts: compare its",
        "mean. Lanefeed's workers share each batch.",
    ]
    publish(args.page, lines)


if __name__ == "__main__":
    main()
