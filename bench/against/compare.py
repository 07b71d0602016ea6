"""Times whole samples and the kernels in this checkout and in an earlier commit, in turns."""

import json
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from harness import markdown
from harness.arguments import Parser
from harness.commits import RELEASE, programs_of
from harness.load import active_isa, image_seconds
from harness.paths import PROGRAMS
from harness.rounds import alternate, ratios, speed_up

MOST = 1.03
# How many times as fast as the release these must be.
SPEED_UPS = {"train, float32, first epoch": 1.15, "train, float32, later": 1.15}
LOADS = {
    "train": "--threads 1",
    "train, float32": "--threads 1 --dtype f32",
    "eval": "--threads 1 --recipe eval",
    "train, no index": "--threads 1 --index off",
    "train, scaled JPEG": "--threads 1 --scaled-jpeg",
    "train, two threads": "--threads 2",
}
Times = dict[str, float]


def load_times(photos: Path, name: str, programs: Path) -> Times:
    flags = f"--json --epochs 3 --batch-size 25 {LOADS[name]}".split()
    run = json.loads(subprocess.check_output([programs / "lanefeed-load", photos, *flags]))
    first, *later = run["epochs"]
    return {f"{name}, first epoch": image_seconds([first]), f"{name}, later": image_seconds(later)}


def kernel_times(kernel: str, isa: str, programs: Path) -> Times:
    """The geometric mean of its cases."""
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.002"]
    command = [str(programs / "bench-kernels"), *flags, f"--benchmark_filter=^{kernel}.*/{isa}/"]
    times = [
        case["real_time"] for case in json.loads(subprocess.check_output(command))["benchmarks"]
    ]
    return {f"{kernel}, all cases": geometric_mean(times)}


def main() -> None:
    parser = Parser("against", __doc__, rounds=15, photos=True)
    parser.add_argument("--commit", default=RELEASE, help=f"the earlier one; {RELEASE} by default")
    options = parser.parse()
    then = programs_of(options.commit, "release", "lanefeed-load", "bench-kernels")
    builds = {"then": then, "now": PROGRAMS}

    measures: list[Callable[[Path], Times]] = [
        partial(load_times, options.photos, n) for n in LOADS
    ]
    measures += [partial(kernel_times, k, active_isa()) for k in ("resize", "flip", "collate")]
    speed_ups = SPEED_UPS if options.commit == RELEASE else {}
    rows, missed = [], []
    for measure in measures:
        contenders = {name: partial(measure, programs) for name, programs in builds.items()}
        runs = alternate(contenders, options.rounds, warm_up=True)
        for case in runs["now"][0]:
            within = ratios(*([run[case] for run in runs[name]] for name in ("now", "then")))
            most = 1 / speed_ups[case] if case in speed_ups else MOST
            rows.append([case, speed_up(within, 3), f"{most:.3f}"])
            if median(within) > most:
                missed.append(case)
    heads = ["what", f"time now over that at {options.commit}, with quartiles", "at most"]
    print(markdown.table(heads, rows))
    if options.check and missed:
        raise SystemExit(f"over the limit: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
