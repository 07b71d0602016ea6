"""Runs the ImageNet loop example each way, and times the Python loader against the C++ one."""

import itertools
import json
import platform
import runpy
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from harness.arguments import Parser
from harness.load import load
from harness.machine import CPUS
from harness.page import Page
from harness.paths import ROOT
from harness.prose import small_set
from harness.rounds import alternate, ratios, speed_up
from harness.versions import torchvision_versions

EXAMPLE = ROOT / "examples" / "python" / "imagenet_loop.py"
BATCH_SIZE = 512
PAIR_BATCHES = 4

TORCH, ACCELERATE = "PyTorch's stock `DataLoader`", "the same, with `accelerate`"
COLD, WARM = (f"`lanefeed.torch.DataLoader`, {index}" for index in ("first epoch", "warm"))
# Each way's arguments to the example.
WAYS = {
    TORCH: "torch",
    ACCELERATE: "accelerate",
    COLD: "lanefeed",
    WARM: "lanefeed --index-max-bytes 100000000",
}

Run = dict[str, float]


def run_example(photos: Path, way: str, steps: int) -> Run:
    command = [sys.executable, str(EXAMPLE), str(photos), *WAYS[way].split(), f"--steps={steps}"]
    run: Run = json.loads(subprocess.check_output(command))
    print(WAYS[way], run, file=sys.stderr)
    if way != WARM and run.get("index_hits"):
        sys.exit("a run that should have had no index hit had some")
    return run


def python_over_cpp(photos: Path, pairs: int) -> tuple[list[float], list[float]]:
    """The ratios of the rates while the buffers are first touched, and after that.

    In many short runs, since a machine's drift during a long one may be more than the gap.
    """
    example = runpy.run_path(str(EXAMPLE))
    samples = 2 * PAIR_BATCHES * BATCH_SIZE
    dataset = example["make_dataset"](str(photos), samples)
    del dataset.samples[samples:]

    def python() -> list[float]:
        loader = example["make_loader"](dataset, "lanefeed", BATCH_SIZE, CPUS, index_max_bytes=0)
        times = [time.perf_counter(), *(time.perf_counter() for _ in loader)]
        return [after - before for before, after in itertools.pairwise(times)]

    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.writelines(f"{path}\t{label}\n" for path, label in dataset.samples)
        listing.flush()
        flags = f"--epochs 1 --index-max-bytes 0 --batch-size {BATCH_SIZE} --threads {CPUS}"

        def cpp() -> list[float]:
            return list(load(Path(listing.name), flags)["epochs"][0]["batch_seconds"])

        steps = alternate({"python": python, "cpp": cpp}, pairs)

    def over(part: slice) -> list[float]:
        return ratios(*([sum(run[part]) for run in steps[side]] for side in ("cpp", "python")))

    return over(slice(PAIR_BATCHES)), over(slice(PAIR_BATCHES, None))


def add_ways(page: Page, photos: Path, rounds: int, steps: int) -> None:
    runs = alternate({way: partial(run_example, photos, way, steps) for way in WAYS}, rounds)

    def series(way: str, key: str) -> list[float]:
        return [run[key] for run in runs[way]]

    rows, over = [], {}
    for way in WAYS:
        rates = series(way, "images_per_second")
        within = ratios(rates, series(TORCH, "images_per_second"))
        over[way] = median(within)
        rows.append(
            [
                way,
                f"{median(rates):,.0f}",
                speed_up(within) if way != TORCH else "",
                f"{median(series(way, 'first_batch_seconds')):.2f}",
                f"{median(series(way, 'worst_step_seconds')):.2f}",
                f"{median(series(way, 'memory_mb')):,.0f}",
            ]
        )
    page.text(small_set(f"{CPUS} workers"))
    page.text(f"""The script is [imagenet_loop.py](../../examples/python/imagenet_loop.py). It has
        an `ImageFolder` with the train recipe and `PILToTensor`, shuffled uint8 batches of
        {BATCH_SIZE}, and no model. The photos are listed over and over, to fill a first batch and
        {steps} timed steps after it. PyTorch's loader has its default `collate_fn` and persistent
        workers. Figures are medians of {rounds} rounds.""")
    heads = ["loader", "images/s", "speed-up", "first batch, s", "slowest step, s", "memory, MB"]
    page.table(heads, rows)
    page.text(f"""Since the photos repeat, the rows for `accelerate` and for the first epoch have a
        seek index that keeps nothing (`index_max_bytes=0`). So they meet each photo as if for the
        first time. The warm row has an index that holds every photo.

        Memory is the peak of the script and its worker processes together, read every 0.7 s. It
        counts shared memory once, and leaves out mapped files. Of that peak,
        {median(series(TORCH, "memory_before_mb")):.0f} MB is in use before any loader is made.""")
    page.target(f"`accelerate`, over {TORCH}", "at least", 1.8, "×", over[ACCELERATE])
    page.target(
        "Lanefeed's DataLoader with no index hit, over PyTorch's", "at least", 2.3, "×", over[COLD]
    )


def add_against_cpp(page: Page, photos: Path, pairs: int) -> None:
    first, steady = python_over_cpp(photos, pairs)
    page.heading("Against the C++ loader")
    page.text(f"""This table shows what Python adds. `lanefeed.torch.DataLoader` and the C++ program
        `lanefeed-load` each load the same {2 * PAIR_BATCHES} batches with a new loader, as in a
        first epoch, for {pairs} rounds. The first batches are slower, because they touch their
        buffers for the first time. Python needs one buffer more than C++, since a `for` loop holds
        the last batch while it waits for the next.""")
    rows = [
        [f"the first {PAIR_BATCHES}", speed_up(first, 3)],
        [f"the next {PAIR_BATCHES}", speed_up(steady, 3)],
    ]
    page.table(["batches", "Python's rate divided by C++'s"], rows)
    page.target(
        "The Python loader's rate, over the C++ one's", "at least", 0.95, "×", median(steady)
    )


def main() -> None:
    parser = Parser("python", __doc__, rounds=3, photos=True)
    # Each of PyTorch's workers starts on a batch before the clock does, so each needs many.
    parser.add_count("--steps", 15 * max(CPUS, 2), "timed steps in each run of the loop")
    parser.add_count("--pairs", 19, "turns against the C++ loader")
    options = parser.parse()

    page = Page("python", "The ImageNet loop from Python", options)
    add_ways(page, options.photos, options.rounds, options.steps)
    add_against_cpp(page, options.photos, options.pairs)
    page.record.facts |= {"Python": platform.python_version(), **torchvision_versions()}
    page.publish()


if __name__ == "__main__":
    main()
