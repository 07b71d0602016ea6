"""Times Lanefeed's resize beside its peers', and writes a table and a chart."""

import argparse
import os
import statistics
import sys
from pathlib import Path

import numpy
from contenders import CONTENDERS
from machine import cpu_name
from report import Result, Row, chart, page
from shapes import FILTERS, Shape, shapes
from worker import Worker


def measure(workers: dict[str, Worker], shape: Shape, kind: str, rounds: int) -> Row:
    outputs = {name: worker.call("prepare", shape, kind) for name, worker in workers.items()}
    images = {name: numpy.frombuffer(data, numpy.uint8) for name, data in outputs.items() if data}
    times: dict[str, list[float]] = {name: [] for name in images}
    for turn in range(rounds):
        for name in list(times)[:: 1 if turn % 2 else -1]:
            times[name].append(workers[name].call("measure", 0.015))
    results = {}
    for name, own in times.items():
        ratios = [theirs / ours for theirs, ours in zip(own, times["Lanefeed"], strict=True)]
        low, ratio, high = statistics.quantiles(ratios, n=4)
        differing = int(numpy.count_nonzero(images[name] != images["Pillow"]))
        share = differing / images[name].size
        results[name] = Result(statistics.median(own), ratio, low, high, differing, share)
    return Row(shape.name, kind, results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packages", type=Path, required=True, help="where the peers are")
    parser.add_argument("--out", type=Path, help="the folder to write to; else print the page")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--peers", nargs="*", choices=CONTENDERS, default=list(CONTENDERS))
    options = parser.parse_args()

    # All take turns on one CPU, so that none meets a different neighbour.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    workers = {
        name: Worker(name, str(options.packages / ("simd" if name == "Pillow-SIMD" else "wheels")))
        for name in CONTENDERS
        if name in ("Lanefeed", "Pillow", *options.peers)
    }
    versions = {name: worker.call("version") for name, worker in workers.items()}
    rows = []
    for shape in shapes(crops=20):
        for kind in FILTERS:
            print(f"{shape.name}, {kind}", file=sys.stderr)
            rows.append(measure(workers, shape, kind, options.rounds))
    text = page(rows, versions, cpu_name(), options.rounds)
    print(text)
    if options.out:
        (options.out / "resize.md").write_text(text)
        (options.out / "resize.svg").write_text(chart(rows))


if __name__ == "__main__":
    main()
