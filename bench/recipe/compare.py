"""Times the train recipe, from files to uint8 batches, in Lanefeed and in torchvision."""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import PIL
import torch
import torchvision
from machine import cpu_name
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder
from torchvision.io import ImageReadMode, decode_image, read_file
from torchvision.transforms import v2

BATCH_SIZE = 64
PREFETCH = 2
# Room for the batches ahead, and for the one in the consumer's hands.
BATCHES_MB = (PREFETCH + 1) * BATCH_SIZE * 3 * 224 * 224 / 1e6
PILLOW, TENSORS = "torchvision on Pillow", "torchvision v2 on tensors"
ONE, TWO = "Lanefeed, one thread", "Lanefeed, two threads"
# The faster, the slower, and the least ratio that is asked for.
TARGETS = [(ONE, PILLOW, 2.3), (ONE, TENSORS, 1.7), (TWO, ONE, 1.8)]

# Runs once, and returns its seconds for an image.
Contender = Callable[[], float]


def peer(dataset: Any) -> Contender:
    """Spares the peer a DataLoader: its samples go straight into one reused batch."""
    batch = torch.zeros((BATCH_SIZE, 3, 224, 224), dtype=torch.uint8)

    def run() -> float:
        order = torch.randperm(len(dataset)).tolist()
        start = time.perf_counter()
        for position, index in enumerate(order):
            batch[position % BATCH_SIZE] = dataset[index][0]
        return (time.perf_counter() - start) / len(order)

    return run


def peers(photos: str) -> dict[str, Contender]:
    on_pillow = v1.Compose([v1.RandomResizedCrop(224), v1.RandomHorizontalFlip(), v1.PILToTensor()])
    on_tensors = v2.Compose([v2.RandomResizedCrop(224), v2.RandomHorizontalFlip()])

    def decode(path: str) -> Any:
        return decode_image(read_file(path), ImageReadMode.RGB)

    return {
        PILLOW: peer(ImageFolder(photos, on_pillow)),
        TENSORS: peer(ImageFolder(photos, on_tensors, loader=decode)),
    }


class Lanefeed:
    def __init__(self, program: str, photos: str) -> None:
        flags = f"--json --index off --batch-size {BATCH_SIZE} --prefetch {PREFETCH}"
        self.command = [program, photos, *flags.split()]
        self.runs = 0
        self.report: dict[str, Any] = {}

    def seconds(self, threads: int) -> float:
        """Leaves out the first epoch, which makes the batches' pages: the peers' exist already."""
        self.runs += 1
        flags = f"--threads {threads} --epochs {1 + 2 * threads} --seed {self.runs}"
        report = json.loads(subprocess.check_output([*self.command, *flags.split()]))
        if threads == 1:
            self.report = report
        epochs = report["epochs"][1:]
        return float(sum(e["seconds"] for e in epochs) / sum(e["images"] for e in epochs))

    def peak_mb(self, threads: int) -> float:
        """Through GNU time, since a child of this process would inherit its peak."""
        flags = f"--threads {threads} --epochs 6"
        command = ["time", "-f", "%M", *self.command, *flags.split()]
        done = subprocess.run(command, check=True, capture_output=True)
        return int(done.stderr.split()[-1]) * 1024 / 1e6


def alternate(contenders: dict[str, Contender], rounds: int) -> dict[str, list[float]]:
    for run in contenders.values():
        run()  # warms the page cache and the peers
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(rounds):
        for name in list(contenders)[:: -1 if turn % 2 else 1]:
            seconds[name].append(contenders[name]())
    return seconds


def spread(values: list[float], digits: int) -> str:
    low, middle, high = (f"{v:,.{digits}f}" for v in statistics.quantiles(values, n=4))
    return f"{middle} ({low} to {high})"


def page(seconds: dict[str, list[float]], ours: Lanefeed) -> str:
    data = ours.report["data"]
    lines = [
        "# The train recipe against torchvision",
        "",
        "`./dev bench recipe PHOTOS` writes this page.",
        "",
        "Each contender reads a JPEG from the page cache, decodes it, runs RandomResizedCrop(224)",
        "and RandomHorizontalFlip, and stores uint8 CHW into a batch. The peers use one thread.",
        "Lanefeed's seek index is off: [seek-index.md](seek-index.md) has its figures.",
        f"They all alternate for {len(seconds[ONE])} rounds. Figures are medians, with quartiles.",
        "",
        f"- Photos: `{Path(data['name']).name}`, {data['images']} of them.",
        f"- Hardware: {cpu_name()}, {len(os.sched_getaffinity(0))} CPUs, {ours.report['isa']}.",
        f"- Peers: torchvision {torchvision.__version__}, Pillow {PIL.__version__}.",
        "",
        "| contender | µs an image |",
        "| --- | --- |",
        *(f"| {name} | {spread([s * 1e6 for s in runs], 0)} |" for name, runs in seconds.items()),
        "",
        "| rate of | over that of | ratio within a round | target |",
        "| --- | --- | --- | --- |",
    ]
    for fast, slow, target in TARGETS:
        ratios = [b / a for a, b in zip(seconds[fast], seconds[slow], strict=True)]
        verdict = "met" if statistics.median(ratios) >= target else "missed"
        lines.append(f"| {fast} | {slow} | {spread(ratios, 2)} | {target}: {verdict} |")

    stages = ours.report["report"]["stage_seconds"]
    total = sum(stages.values())
    shares = ", ".join(f"{name} {part / total:.0%}" for name, part in stages.items() if part)
    lines += [
        "",
        f"Lanefeed's time on one thread: {shares}.",
        "",
        f"Memory is the peak resident size of the whole process, of which {PREFETCH} prefetched",
        f"batches of {BATCH_SIZE} and the one in use take {BATCHES_MB:.1f} MB. The target for the",
        "rest is 16 MB a thread.",
        "",
        "| threads | peak, MB | the rest, MB a thread |",
        "| --- | --- | --- |",
    ]
    for threads in (1, 2, 16):
        peak = ours.peak_mb(threads)
        lines.append(f"| {threads} | {peak:.1f} | {(peak - BATCHES_MB) / threads:.1f} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanefeed_load")
    parser.add_argument("photos", help="a folder of class folders")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--page", type=Path, help="where to save what is printed")
    args = parser.parse_args()
    if args.rounds < 3:
        parser.error("quartiles need at least 3 rounds")

    torch.set_num_threads(1)
    torch.manual_seed(0)
    ours = Lanefeed(args.lanefeed_load, args.photos)
    contenders = peers(args.photos) | {ONE: lambda: ours.seconds(1), TWO: lambda: ours.seconds(2)}
    text = page(alternate(contenders, args.rounds), ours)
    print(text, end="")
    if args.page:
        args.page.write_text(text)


if __name__ == "__main__":
    main()
