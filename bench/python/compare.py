"""Runs the ImageNet loop example each way, and times the Python loader against the C++ one."""

import argparse
import itertools
import json
import os
import platform
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import PIL
import torch
import torchvision
from machine import cpu_name

import lanefeed

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "python" / "imagenet_loop.py"
WORKERS = len(os.sched_getaffinity(0))
BATCH_SIZE = 512
PAIR_BATCHES = 4

TORCH = "PyTorch's DataLoader"
# Each way's arguments, and the least ratio to PyTorch's rate that is asked for.
WAYS: dict[str, tuple[str, float | None]] = {
    TORCH: ("torch", None),
    "the same, with `accelerate`": ("accelerate", 1.8),
    "`lanefeed.torch.DataLoader`, no index hit": ("lanefeed", 2.3),
    "`lanefeed.torch.DataLoader`, index warm": ("lanefeed --index-bytes 100000000", None),
}

Result = TypeVar("Result")
Run = dict[str, float]


def alternate(contenders: dict[str, Callable[[], Result]], rounds: int) -> dict[str, list[Result]]:
    results: dict[str, list[Result]] = {name: [] for name in contenders}
    for turn in range(rounds):
        for name in list(contenders)[:: -1 if turn % 2 else 1]:
            results[name].append(contenders[name]())
    return results


def run_example(photos: str, arguments: str) -> Run:
    command = [sys.executable, str(EXAMPLE), photos, *arguments.split()]
    run: Run = json.loads(subprocess.check_output(command))
    print(arguments, run, file=sys.stderr)
    if "--index-bytes" not in arguments and run.get("index_hits"):
        sys.exit("a run that should have had no index hit had some")
    return run


def python_over_cpp(program: str, photos: str, pairs: int) -> tuple[list[float], list[float]]:
    """The ratios of the rates while the buffers are first touched, and after that.

    In many short runs, since a machine's drift during a long one may be more than the gap.
    """
    example = runpy.run_path(str(EXAMPLE))
    samples = 2 * PAIR_BATCHES * BATCH_SIZE
    dataset = example["make_dataset"](photos, samples)
    del dataset.samples[samples:]

    def python() -> list[float]:
        loader = example["make_loader"](dataset, "lanefeed", BATCH_SIZE, WORKERS, 0)
        times = [time.perf_counter(), *(time.perf_counter() for _ in loader)]
        return [after - before for before, after in itertools.pairwise(times)]

    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.writelines(f"{os.path.abspath(path)}\t{label}\n" for path, label in dataset.samples)
        listing.flush()
        flags = f"--json --epochs 1 --index-bytes 0 --batch-size {BATCH_SIZE} --threads {WORKERS}"

        def cpp() -> list[float]:
            report = json.loads(subprocess.check_output([program, listing.name, *flags.split()]))
            return list(report["epochs"][0]["batch_seconds"])

        steps = alternate({"python": python, "cpp": cpp}, pairs)

    def ratios(part: slice) -> list[float]:
        both = zip(steps["python"], steps["cpp"], strict=True)
        return [sum(theirs[part]) / sum(ours[part]) for ours, theirs in both]

    return ratios(slice(PAIR_BATCHES)), ratios(slice(PAIR_BATCHES, None))


def against(ratios: list[float], target: float | None) -> str:
    if target is None:
        return ""
    return f"{target}: {'met' if statistics.median(ratios) >= target else 'missed'}"


def quartiles(values: list[float]) -> str:
    low, middle, high = statistics.quantiles(values, n=4)
    return f"{middle:.3f} ({low:.3f} to {high:.3f})"


def page(photos: str, runs: dict[str, list[Run]], over_cpp: tuple[list[float], list[float]]) -> str:
    def median(name: str, key: str) -> float:
        return statistics.median(run[key] for run in runs[name])

    lines = [
        "# The ImageNet loop from Python",
        "",
        "`./dev bench python PHOTOS` writes this page.",
        "",
        "It runs [imagenet_loop.py](../../examples/python/imagenet_loop.py): an ImageFolder,",
        "RandomResizedCrop(224) and a flip, uint8 NCHW batches of 512, and 30 timed steps after",
        "the first batch, with no model. PyTorch's DataLoader is a subclass that keeps its",
        "workers, with a `collate_fn` that stacks PIL images. A small folder is listed repeatedly",
        "to fill the steps, and its files come from the page cache.",
        "",
        f"- Photos: `{Path(photos).name}`.",
        f"- Hardware: {cpu_name()}, {WORKERS} CPUs, {lanefeed.active_isa()}.",
        f"  Each way has {WORKERS} workers.",
        f"- Python {platform.python_version()}, torch {torch.__version__},"
        f" torchvision {torchvision.__version__}, Pillow {PIL.__version__}.",
        f"- The ways alternate for {len(runs[TORCH])} rounds. Figures are medians, and ratios are",
        "  within a round, with their range.",
        "",
        "| way | images/s | over PyTorch | target | first batch, s | worst step, s | memory, MB |",
        "| --- | --- | --- | --- | --- | --- | --- |",
    ]
    for name, (_, target) in WAYS.items():
        pairs = zip(runs[name], runs[TORCH], strict=True)
        ratios = [a["images_per_second"] / b["images_per_second"] for a, b in pairs]
        ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        lines.append(
            f"| {name} | {median(name, 'images_per_second'):,.0f} | {ratio * (name != TORCH)} "
            f"| {against(ratios, target)} | {median(name, 'first_batch_seconds'):.2f} "
            f"| {median(name, 'worst_step_seconds'):.2f} | {median(name, 'memory_mb'):,.0f} |"
        )
    first, steady = over_cpp
    lines += [
        "",
        "`accelerate` and the row with no hit have a [seek index](../seek-index.md) that keeps",
        "nothing, so each sample is met as in a first epoch. Warm stands for the later epochs,",
        "with an index that holds every photo.",
        "",
        "Memory is the peak of the whole process tree, sampled every 0.7 s: its proportional set",
        "size, without mapped files.",
        f"Of that, {median(TORCH, 'memory_before_mb'):.0f} MB is in use before any loader is made.",
        "",
        "## Against the C++ loader",
        "",
        "`lanefeed.torch.DataLoader` and `lanefeed-load` each load the same",
        f"{2 * PAIR_BATCHES} batches with no index hit, from a new loader.",
        f"They alternate for {len(steady)} pairs. The first batches touch their buffers for the",
        "first time, and a Python `for` needs one more, since it holds the last batch as it waits.",
        "",
        "| batches | Python's rate over C++'s, with quartiles | target |",
        "| --- | --- | --- |",
        f"| the first {PAIR_BATCHES} | {quartiles(first)} | |",
        f"| the next {PAIR_BATCHES} | {quartiles(steady)} | {against(steady, 0.95)} |",
    ]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanefeed_load")
    parser.add_argument("photos", help="a folder of class folders")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pairs", type=int, default=19)
    parser.add_argument("--page", type=Path, help="where to save what is printed")
    args = parser.parse_args()
    if args.rounds < 1 or args.pairs < 3:
        parser.error("it needs at least 1 round, and 3 pairs")

    over_cpp = python_over_cpp(args.lanefeed_load, args.photos, args.pairs)
    ways: dict[str, Callable[[], Run]] = {
        name: partial(run_example, args.photos, arguments) for name, (arguments, _) in WAYS.items()
    }
    text = page(args.photos, alternate(ways, args.rounds), over_cpp)
    print(text, end="")
    if args.page:
        args.page.write_text(text)


if __name__ == "__main__":
    main()
