"""Measures the loader with many threads: its rate, its own cost, and its memory over time."""

import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import (
    link_photos,
    load,
    load_command,
    met,
    parse_arguments,
    publish,
    spread,
)
from machine import hardware
from PIL import Image

# Two for each strip of 32 rows, in a crop 896 rows high, and eight more.
CLOCK_READS = 64
FEW = len(os.sched_getaffinity(0))


def photo_seconds(programs: Path, data: Path, threads: int) -> float:
    """For one image, over a whole run, with the threads' start.

    What is prefetched past the last epoch earns nothing, and many threads prefetch about 200
    images more by then. Three epochs keep that to a few percent.
    """
    report = load(programs, data, f"--batch-size 512 --epochs 3 --threads {threads}")
    seconds = report["setup_seconds"] + sum(epoch["seconds"] for epoch in report["epochs"])
    return float(seconds / sum(epoch["images"] for epoch in report["epochs"]))


def one_round(programs: Path, data: Path, turn: int) -> dict[str, float]:
    figures: dict[str, float] = json.loads(subprocess.check_output(programs / "bench_scheduling"))
    seconds = {n: photo_seconds(programs, data, n) for n in (FEW, 64)[:: -1 if turn % 2 else 1]}
    figures["many over few"] = seconds[FEW] / seconds[64]
    own_cost = figures["scheduling 1"] + CLOCK_READS * figures["clock"]
    figures["statistics"] = own_cost / (seconds[FEW] * FEW)
    return figures


def rate_table(rounds: list[dict[str, float]]) -> list[str]:
    def row(title: str, key: str, scale: float, digits: int, bound: str, limit: float) -> str:
        values = [figures[key] * scale for figures in rounds]
        middle = statistics.median(values)
        verdict = met(middle >= limit if bound == "at least" else middle < limit)
        return f"| {title} | {spread(values, digits)} | {bound} {limit:g}: {verdict} |"

    lines = ["| | measured | target |", "| --- | --- | --- |"]
    for n in (64, 192):
        title = f"a source that sleeps 5 ms, {n} threads: % of the ideal rate"
        lines.append(row(title, f"ideal {n}", 100, 1, "at least", 90))
    title = f"photos, 64 threads: % of the rate of {FEW}"
    lines.append(row(title, "many over few", 100, 1, "at least", 90))
    for n in (1, 2, 64, 192):
        title = f"scheduling, {n} thread{'s' * (n > 1)}: µs a sample"
        lines.append(row(title, f"scheduling {n}", 1e6, 2, "under", 2))
    lines.append(row("statistics: % of a photo's time, at most", "statistics", 100, 2, "under", 1))
    return lines


def peak_mb(programs: Path, data: Path, epochs: int) -> float:
    """Through GNU time, since a child of this process would inherit its peak."""
    flags = f"--threads 2 --batch-size 8 --epochs {epochs}"
    command = ["time", "-f", "%M", *load_command(programs, data, flags)]
    done = subprocess.run(command, check=True, capture_output=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def memory_table(programs: Path, photos: Path) -> list[str]:
    lines = ["| data | peak after 10 epochs, MB | after 100 |", "| --- | --- | --- |"]
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        link_photos(photos, data, 40)

        def row(title: str) -> str:
            peaks = (f"{peak_mb(programs, data, epochs):.1f}" for epochs in (10, 100))
            return f"| {title} | {' | '.join(peaks)} |"

        lines.append(row("40 photos"))
        small = min(data.glob("*/*"))
        Image.open(small).resize((6000, 4000)).save(small.with_name("large.jpg"), quality=90)
        lines.append(row("with one of 6000×4000 among them"))
    return lines


def main() -> None:
    args = parse_arguments(__doc__, rounds=5)
    with tempfile.TemporaryDirectory() as folder:
        link_photos(args.photos, Path(folder), 1024 * FEW)
        load(args.programs, args.photos, "")  # warms the page cache
        rounds = [one_round(args.programs, Path(folder), turn) for turn in range(args.rounds)]
    lines = [
        "# The loader with many threads",
        "",
        "`./dev bench loader threads PHOTOS` writes this page.",
        "",
        f"Batches are of 512, with no seek index. Figures are medians of {args.rounds} alternating",
        "rounds, with the range.",
        "",
        f"- Photos: `{args.photos.name}`, repeated, from the page cache, in the train recipe.",
        f"- Hardware: {hardware()}.",
        "",
        *rate_table(rounds),
        "",
        "The ideal rate is 200 samples a second for each thread. Scheduling is the CPU time of the",
        "whole process for an 8×8 image, less that of a plain loop that makes the same calls: the",
        "shuffle, the queue, the wake-ups and the totals. The figure for statistics adds",
        f"{CLOCK_READS} readings of the clock, as a crop 896 rows high takes, to all of that.",
        "",
        "## Memory over time",
        "",
        "The resident size of the whole process, with two threads and batches of 8.",
        "",
        *memory_table(args.programs, args.photos),
    ]
    publish(args.page, lines)


if __name__ == "__main__":
    main()
