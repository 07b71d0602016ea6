"""Times Lanefeed's resize beside its peers', and writes a table and a chart."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path
from statistics import median

import numpy
from contenders import CONTENDERS
from harness.arguments import Parser
from harness.machine import ARCHITECTURE
from harness.page import Page
from harness.rounds import alternate, ratios
from report import Result, Row, add_results, add_targets
from shapes import FILTERS, Shape, shapes
from worker import Worker


def measure(workers: dict[str, Worker], shape: Shape, kind: str, rounds: int) -> Row:
    outputs = {name: worker.call("prepare", shape, kind) for name, worker in workers.items()}
    images = {name: numpy.frombuffer(data, numpy.uint8) for name, data in outputs.items() if data}
    times = alternate({n: partial(workers[n].call, "measure", 0.015) for n in images}, rounds)
    results = {}
    for name, own in times.items():
        differing = int(numpy.count_nonzero(images[name] != images["Pillow"]))
        within = ratios(own, times["Lanefeed"])
        results[name] = Result(median(own), within, differing, differing / images[name].size)
    return Row(shape.name, kind, results)


def main() -> None:
    parser = Parser("peers", __doc__, rounds=15)
    parser.add_argument("--packages", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--peers", nargs="*", choices=CONTENDERS, help="only these; implies --print-only"
    )
    options = parser.parse()
    options.print_only |= options.peers is not None
    wanted = CONTENDERS if options.peers is None else ("Lanefeed", "Pillow", *options.peers)
    absent = [name for name in wanted if CONTENDERS[name].x86_only and ARCHITECTURE != "x86_64"]

    page = Page("resize", "Resize beside its peers", options)
    # All take turns on one CPU, so that none meets a different neighbour.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    workers = {
        name: Worker(name, str(options.packages / ("simd" if name == "Pillow-SIMD" else "wheels")))
        for name in CONTENDERS
        if name in wanted and name not in absent
    }
    for name, worker in workers.items():
        if CONTENDERS[name].package:
            page.record.facts[name.removesuffix(" area")] = worker.call("version")
    rows = []
    for shape in shapes(crops=20):
        for kind in FILTERS:
            print(f"{shape.name}, {kind}", file=sys.stderr)
            rows.append(measure(workers, shape, kind, options.rounds))
    add_results(page, rows, options.rounds, absent)
    add_targets(page, rows)
    page.publish()


if __name__ == "__main__":
    main()
