"""write_page.py BENCH_KERNELS PAGE: tables of the default instruction set's microbenchmarks."""

import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from machine import cpu_name

ROUNDS = 5
DTYPES = ["u8", "f32", "f16", "bf16"]
FILTERS = ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"]


def run(program: str, pattern: str) -> Any:
    flags = [
        "--benchmark_format=json",
        "--benchmark_min_time=0.006",
        f"--benchmark_filter={pattern}",
    ]
    return json.loads(subprocess.run([program, *flags], check=True, stdout=subprocess.PIPE).stdout)


def table(columns: list[str], rows: dict[str, dict[str, str]]) -> list[str]:
    lines = ["| | " + " | ".join(columns) + " |", "| --- " * (len(columns) + 1) + "|"]
    for name, cells in rows.items():
        lines.append(f"| {name} | " + " | ".join(cells.get(c, "") for c in columns) + " |")
    return [*lines, ""]


def main(program: str, page: Path) -> None:
    isa = run(program, "memcpy/150528")["context"]["default_isa"]
    runs: dict[str, list[Any]] = defaultdict(list)
    for _ in range(ROUNDS):
        for result in run(program, f"/{isa}/")["benchmarks"]:
            runs[result["name"].split(f"/{isa}/")[0]].append(result)

    resizes: dict[str, dict[str, str]] = defaultdict(dict)
    copies: dict[str, dict[str, str]] = defaultdict(dict)
    missed = []
    for name, results in runs.items():
        kernel, first, *rest = name.split("/")
        micros = statistics.median(result["real_time"] for result in results)
        if kernel == "resize":
            resizes[" ".join(rest).replace("_", " ")][first] = f"{micros:,.0f}"
            continue
        ratios = sorted(result["x_memcpy"] for result in results)
        ratio = statistics.median(ratios)
        dtype = rest[0] if kernel == "collate" else "u8"
        cell = f"{micros:.1f} µs, **{ratio:.2f}×** ({ratios[0]:.1f} to {ratios[-1]:.1f})"
        copies[f"{kernel} {first} {rest[-1].replace('_', ' ')}"][dtype] = cell
        if ratio > (3 if dtype.endswith("16") else 2):
            missed.append(f"`{name}`")

    lines = ["# Kernel microbenchmarks", ""]
    lines += [f"Written by `./dev bench kernels`, on one thread of an {cpu_name()}, with {isa}."]
    lines += [f"Figures are medians of {ROUNDS} rounds, with warm caches.", ""]
    lines += ["## Resize", "", "In µs, weights included.", "", *table(FILTERS, resizes)]
    lines += ["## Flip and collate, at 224×224", ""]
    lines += ["Each takes turns with a `memcpy` of the larger of its input and output. A cell has"]
    lines += ["its time, then that over `memcpy`'s, with the range of the rounds. The target is at"]
    lines += [
        f"most 2×, or 3× for the 16-bit floats. Missed by: {', '.join(missed) or 'none'}.",
        "",
    ]
    page.write_text("\n".join([*lines, *table(DTYPES, copies)]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
