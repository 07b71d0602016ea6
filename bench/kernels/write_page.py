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
from harness.prose import bold_ratio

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
    page.text("A cell has the µs for one resize, including the time to compute its weights.")
    add_grid(page, FILTERS, rows)


def add_copies(page: Page, runs: Runs) -> None:
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    halves: dict[str, float] = {}
    others: dict[str, float] = {}
    for name, results in runs.items():
        kernel, first, *rest = name.split("/")
        dtype = rest[0] if kernel == "collate" else "u8"
        ratios = [result["x_memcpy"] for result in results]
        row = rows[f"{kernel} {first} {rest[-1].replace('_', ' ')}"]
        row[dtype] = f"{micros(results):.1f} µs, {bold_ratio(ratios)}"
        (halves if dtype.endswith("16") else others)[f"`{name}`"] = median(ratios)
    page.heading("Flip and collate, at 224×224")
    page.text("""To collate is to store an image in a batch, with channels first (`nchw`) or last
        (`nhwc`), as the type that heads the column. "Swapped" turns BGR into RGB. Each kernel takes
        turns with a `memcpy` of its input or its output, whichever is larger. A cell has the
        kernel's time, and then that time divided by `memcpy`'s, so here lower is better.""")
    add_grid(page, DTYPES, rows)
    reason = "x86 copies" if ARCHITECTURE == "x86_64" else ""
    if reason:
        page.text("""The flipped forms are limited by their instructions, and `memcpy` by the cache.
            So they fall further behind when the core's other hardware thread is busy. On a CPU with
            AVX-512, the C library's `memcpy` may also use vectors twice as wide as Lanefeed's.""")
    page.target("Flip and collate, time over `memcpy`'s", "at most", 2, "×", others, reason)
    page.target("Collate to 16-bit floats, time over `memcpy`'s", "at most", 3, "×", halves, reason)


def main() -> None:
    options = Parser("kernels", __doc__, rounds=5).parse()
    page = Page("kernels", "Kernel microbenchmarks", options)
    runs = measure(page.record.facts["instruction set"], options.rounds)
    page.text(f"""Each kernel is called from C++ on one thread, over and over on the same image, so
        that the CPU's caches hold as much of it as fits. There are {options.rounds} rounds.""")
    resizes = {name: runs.pop(name) for name in list(runs) if name.startswith("resize/")}
    add_resizes(page, resizes)
    add_copies(page, runs)
    page.publish()


if __name__ == "__main__":
    main()
