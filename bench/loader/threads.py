"""Measures the loader with many threads: its rate, its own cost, and its memory over time."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from harness.arguments import Parser
from harness.load import load, peak_mb
from harness.machine import CPUS
from harness.page import Page
from harness.paths import PROGRAMS
from harness.photos import link_photos
from harness.rounds import alternate, ratios, with_range
from PIL import Image

# Two for each strip of 32 rows, in a crop 896 rows high, and eight more.
CLOCK_READS = 64


def photo_seconds(data: Path, threads: int) -> float:
    """For one image, over a whole run, with the threads' start.

    What is prefetched past the last epoch earns nothing, and many threads prefetch about 200
    images more by then. Three epochs keep that to a few percent.
    """
    report = load(data, f"--index off --batch-size 512 --epochs 3 --threads {threads}")
    seconds = report["setup_seconds"] + sum(epoch["seconds"] for epoch in report["epochs"])
    return float(seconds / sum(epoch["images"] for epoch in report["epochs"]))


def scheduling() -> Any:
    return json.loads(subprocess.check_output(PROGRAMS / "bench_scheduling"))


def add_rates(page: Page, photos: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        link_photos(photos, Path(folder), 1024 * CPUS)
        load(photos, "--index off")  # warms the page cache
        few, many = (partial(photo_seconds, Path(folder), threads) for threads in (CPUS, 64))
        turns: dict[str, Callable[[], Any]] = {"scheduling": scheduling, "few": few, "many": many}
        runs = alternate(turns, rounds)
    rows = []

    def row(title: str, values: list[float], scale: float, digits: int) -> float:
        rows.append([title, with_range(values, digits, scale=scale)])
        return scale * median(values)

    def series(key: str) -> list[float]:
        return [figures[key] for figures in runs["scheduling"]]

    ideal = {}
    for n in (64, 192):
        title = f"a source that sleeps 5 ms, {n} threads: % of the ideal rate"
        ideal[f"{n} threads"] = row(title, series(f"ideal {n}"), 100, 1)
    page.target(
        "64 and 192 threads on a slow source, of the ideal rate", "at least", 90, "%", ideal
    )

    title = f"photos, 64 threads: % of the rate of {CPUS}"
    crowded = row(title, ratios(runs["few"], runs["many"]), 100, 1)
    page.target(f"64 threads on photos, of the rate of {CPUS}", "at least", 90, "%", crowded)

    costs = {}
    for n in (1, 2, 64, 192):
        threads = f"{n} thread{'s' * (n > 1)}"
        costs[threads] = row(
            f"scheduling, {threads}: µs a sample", series(f"scheduling {n}"), 1e6, 2
        )
    page.target("Scheduling a sample", "under", 2, " µs", costs)

    own = [each["scheduling 1"] + CLOCK_READS * each["clock"] for each in runs["scheduling"]]
    share = row("statistics: % of a photo's time, at most", ratios(own, runs["few"]), 100 / CPUS, 2)
    page.target("Statistics, of a photo's time", "under", 1, "%", share)

    page.text(f"""Batches are of 512, in the train recipe, with no seek index. The photos are
        repeated, and come from the page cache. Figures are medians of {rounds} alternating rounds,
        with the range.""")
    page.table(["", "measured"], rows)
    page.text(f"""The ideal rate is 200 samples a second for each thread. Scheduling is the CPU time
        of the whole process for an 8×8 image, less that of a plain loop that makes the same calls:
        the shuffle, the queue, the wake-ups and the totals. The figure for statistics adds
        {CLOCK_READS} readings of the clock, as a crop 896 rows high takes, to all of that.""")


def add_memory(page: Page, photos: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)

        def measure() -> list[float]:
            flags = "--index off --threads 2 --batch-size 8"
            return [peak_mb(data, f"{flags} --epochs {epochs}") for epochs in (10, 100)]

        link_photos(photos, data, 40)
        peaks = {"40 photos": measure()}
        small = min(data.glob("*/*"))
        Image.open(small).resize((6000, 4000)).save(small.with_name("large.jpg"), quality=90)
        peaks["with one of 6000×4000 among them"] = measure()
    page.heading("Memory over time")
    page.text("The resident size of the whole process, with two threads and batches of 8.")
    rows = ([title, f"{early:.1f}", f"{late:.1f}"] for title, (early, late) in peaks.items())
    page.table(["data", "peak after 10 epochs, MB", "after 100"], rows)
    growth = {title: late / early for title, (early, late) in peaks.items()}
    page.target("Flat memory: the peak of 100 epochs over that of 10", "at most", 1.05, "×", growth)


def main() -> None:
    options = Parser("loader threads", __doc__, rounds=5, photos=True).parse()
    page = Page("loader-threads", "The loader with many threads", options)
    add_rates(page, options.photos, options.rounds)
    add_memory(page, options.photos)
    page.publish()


if __name__ == "__main__":
    main()
