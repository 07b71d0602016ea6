"""Times every kernel on the default instruction set. Flags that start with --benchmark_ go to
Google Benchmark instead, which then runs every instruction set present."""

import json
import subprocess
from collections import defaultdict
from statistics import median
from typing import Any

from harness.arguments import Parser
from harness.machine import ARCHITECTURE
from harness.page import Page
from harness.paths import PROGRAMS

DTYPES = ["u8", "f32", "f16", "bf16"]
FILTERS = ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"]

# Each kernel's result in each round.
Runs = dict[str, list[Any]]


def measure(isa: str, rounds: int) -> Runs:
    command = [str(PROGRAMS / "bench-kernels"), "--benchmark_format=json"]
    command += ["--benchmark_min_time=0.006", f"--benchmark_filter=/{isa}/"]
    runs: Runs = defaultdict(list)
    for _ in range(rounds):
        for result in json.loads(subprocess.check_output(command))["benchmarks"]:
            runs[result["name"].split(f"/{isa}/")[0]].append(result)
    return runs


def micros(results: list[Any]) -> float:
    return float(median(result["real_time"] for result in results))


def add_grid(page: Page, columns: list[str], rows: dict[str, dict[str, str]]) -> None:
    lines = ([name, *(cells.get(column, "") for column in columns)] for name, cells in rows.items())
    page.table(["", *columns], lines)


def add_resizes(page: Page, runs: Runs) -> None:
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for name, results in runs.items():
        _, kind, *rest = name.split("/")
        rows[" ".join(rest).replace("_", " ")][kind] = f"{micros(results):,.0f}"
    page.heading("Resize")
    page.text("In µs, weights included.")
    add_grid(page, FILTERS, rows)


def add_copies(page: Page, runs: Runs) -> None:
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    halves: dict[str, float] = {}
    others: dict[str, float] = {}
    for name, results in runs.items():
        kernel, first, *rest = name.split("/")
        dtype = rest[0] if kernel == "collate" else "u8"
        ratios = sorted(result["x_memcpy"] for result in results)
        spread = f"**{median(ratios):.2f}×** ({ratios[0]:.1f} to {ratios[-1]:.1f})"
        row = rows[f"{kernel} {first} {rest[-1].replace('_', ' ')}"]
        row[dtype] = f"{micros(results):.1f} µs, {spread}"
        (halves if dtype.endswith("16") else others)[f"`{name}`"] = median(ratios)
    page.heading("Flip and collate, at 224×224")
    page.text("""Each takes turns with a `memcpy` of the larger of its input and output. A cell has
        its time, then that over `memcpy`'s, with the range of the rounds.""")
    add_grid(page, DTYPES, rows)
    reason = "x86 copies" if ARCHITECTURE == "x86_64" else ""
    page.target("Flip and collate, time over `memcpy`'s", "at most", 2, "×", others, reason)
    page.target("Collate to 16-bit floats, time over `memcpy`'s", "at most", 3, "×", halves, reason)


def main() -> None:
    options = Parser("kernels", __doc__, rounds=5).parse()
    page = Page("kernels", "Kernel microbenchmarks", options)
    runs = measure(page.record.facts["instruction set"], options.rounds)
    page.text(f"On one thread, with warm caches. Figures are medians of {options.rounds} rounds.")
    resizes = {name: runs.pop(name) for name in list(runs) if name.startswith("resize/")}
    add_resizes(page, resizes)
    add_copies(page, runs)
    page.publish()


if __name__ == "__main__":
    main()
