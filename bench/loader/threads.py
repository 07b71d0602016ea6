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
from harness.rounds import alternate, ratios, speed_up, with_quartiles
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
        rows.append([title, with_quartiles(values, digits, scale=scale)])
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

    crowded = ratios(runs["few"], runs["many"])
    rows.append([f"photos: the rate of 64 threads divided by that of {CPUS}", speed_up(crowded)])
    what = f"64 threads on photos, of the rate of {CPUS}"
    page.target(what, "at least", 90, "%", 100 * median(crowded))

    costs = {}
    for n in (1, 2, 64, 192):
        threads = f"{n} thread{'s' * (n > 1)}"
        costs[threads] = row(
            f"scheduling, {threads}: µs a sample", series(f"scheduling {n}"), 1e6, 2
        )
    page.target("Scheduling a sample", "under", 2, " µs", costs)

    own = [each["scheduling 1"] + CLOCK_READS * each["clock"] for each in runs["scheduling"]]
    title = "scheduling and statistics: % of a photo's time"
    share = row(title, ratios(own, runs["few"]), 100 / CPUS, 2)
    page.target("Statistics, of a photo's time", "under", 1, "%", share)

    page.text(f"""This page shows what the loader itself costs, also with far more threads than the
        host's {CPUS} CPUs. Batches have 512 samples, and there are {rounds} rounds.""")
    page.table(["", "measured"], rows)
    page.bullets(
        """The source that sleeps stands for slow storage. If the loader cost nothing, each thread
        would deliver 200 samples a second, which is the ideal rate.""",
        "The photos are a small set that is repeated, in the train recipe with the index off.",
        """Scheduling is the shuffle, the queue, waking the threads and adding up their totals. It
        is measured as the process's CPU time for an 8×8 image, less that of a plain loop that makes
        the same calls.""",
        f"""The statistics are the times that the loader reports for each stage. Their row adds
        {CLOCK_READS} readings of the clock to one thread's scheduling. A crop that is 896 rows high
        takes about that many.""",
    )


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
    page.text("""This table shows whether memory grows over a long run. It has the peak resident
        memory of `lanefeed-load`, with two threads, batches of 8 and the index off.""")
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
