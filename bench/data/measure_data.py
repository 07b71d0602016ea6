"""Measures listing, storage, the scaled JPEG decode and refusals, and writes their page."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import data_inputs as inputs
import numpy as np
from machine import hardware

MILLION = 1_280_000


def alternate(contenders: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(rounds):
        for name in list(contenders)[:: -1 if turn % 2 else 1]:
            seconds[name].append(contenders[name]())
    return seconds


def spread(values: list[float], digits: int) -> str:
    quartiles = statistics.quantiles(values, n=4, method="inclusive")
    low, middle, high = (f"{value:,.{digits}f}" for value in quartiles)
    return f"{middle} ({low} to {high})"


def ratio(above: list[float], below: list[float]) -> str:
    return spread([a / b for a, b in zip(above, below, strict=True)], 2)


def table(*rows: list[str]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def evict(folder: Path) -> None:
    for path in folder.rglob("*.*"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Bench:
    """Each part returns its section of the page."""

    def __init__(self, programs: Path, photos: Path, scratch: Path) -> None:
        self.timer = str(programs / "lanefeed-bench-data")
        self.load = str(programs / "lanefeed-load")
        self.photos = sorted(p for p in photos.rglob("*") if p.suffix.lower() in {".jpg", ".jpeg"})
        self.source = photos.name
        self.scratch = scratch

    def figures(self, command: str, data: Path) -> list[float]:
        return [
            float(word) for word in subprocess.check_output([self.timer, command, data]).split()
        ]

    def seconds(self, command: str, data: Path) -> float:
        return self.figures(command, data)[0]

    def listing(self) -> str:
        from torchvision import __version__ as version
        from torchvision.datasets import ImageFolder

        tree = inputs.kept(self.scratch / "tree", partial(inputs.make_tree, count=MILLION))
        short, long = (
            inputs.kept(self.scratch / f"list-{n}", partial(inputs.make_list, count=n)) / "list.txt"
            for n in (MILLION, 10 * MILLION)
        )

        def torchvision() -> float:
            start = time.perf_counter()
            dataset = ImageFolder(tree)
            seconds = time.perf_counter() - start
            assert len(dataset) == MILLION
            return seconds

        sets = {"folder": tree, "list file": short, "ten times that list": long}
        # This first pass also warms the cache.
        sizes = {name: self.figures("list", data)[1:] for name, data in sets.items()}
        ours = {name: partial(self.seconds, "list", data) for name, data in sets.items()}
        seconds = alternate({"torchvision": torchvision, **ours}, 5)
        rows = [["folder, torchvision", f"{MILLION:,}", spread(seconds["torchvision"], 2), "", ""]]
        for name, (count, held, peak) in sizes.items():
            names = sum(len(path) for path, _ in inputs.imagenet_names(int(count)))
            memory = [f"{held / 1e6:.0f}, {peak / 1e6:.0f}", f"{(held - names) / count:.0f}"]
            rows.append([name, f"{count:,.0f}", spread(seconds[name], 2), *memory])
        heads = ["samples", "seconds", "resident MB: after, peak", "bytes a sample beyond its path"]
        return f"""\
1,000 classes, named as in ImageNet, with a warm cache, for 5 rounds. Lanefeed lists a folder's
classes on up to 8 threads. The peer is `ImageFolder` of torchvision {version}.

{table(["data set", *heads], *rows)}

- Speed-up over torchvision: {ratio(seconds["torchvision"], seconds["folder"])}. The target is 3.
- Time for ten times the list: {ratio(seconds["ten times that list"], seconds["list file"])} times.
- The target for memory is 100 bytes a sample beyond its relative path."""

    def epoch(self, data: Path, cold: bool, hints: str) -> float:
        command = [self.timer, "load", str(data), "2", hints]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            assert child.stdout is not None
            child.stdout.readline()
            if cold:
                evict(data)
            return float(child.communicate(b"\n")[0])

    def storage(self) -> str:
        make = partial(inputs.make_copies, photos=self.photos, count=1000, shards=8)
        copies = inputs.kept(self.scratch / "copies", make)
        cases = {
            "warm": (False, "ahead"),
            "cold": (True, "ahead"),
            "cold, without read-ahead": (True, "plain"),
        }
        epochs = {
            f"{kind} {case}": partial(self.epoch, copies / kind, *settings)
            for case, settings in cases.items()
            for kind in ("loose", "shards")
        }
        warm = {name: epochs.pop(name) for name in ("loose warm", "shards warm")}
        seconds = alternate(epochs, 11)
        alternate(warm, 1)
        seconds |= alternate(warm, 31)
        rows = []
        for case in cases:
            loose, shards = seconds[f"loose {case}"], seconds[f"shards {case}"]
            rates = [spread([1 / s for s in runs], 0) for runs in (loose, shards)]
            rows.append([case, *rates, ratio(loose, shards)])
        gains = [
            ratio(seconds[f"{kind} cold, without read-ahead"], seconds[f"{kind} cold"])
            for kind in ("loose", "shards")
        ]
        reads = {kind: partial(self.seconds, "read", copies / kind) for kind in ("loose", "shards")}
        alone = {
            kind: spread([s * 1e6 for s in runs], 1) for kind, runs in alternate(reads, 11).items()
        }
        heads = ["page cache", "loose files, images/s", "tar shards, images/s", "shards over loose"]
        return f"""\
One shuffled epoch of the train recipe on two threads: 1,000 copies of photos from `{self.source}`,
loose and in 8 shards, for 31 rounds warm and 11 cold. "Cold" drops the files' pages with
`posix_fadvise`. Their inodes stay cached, and so may their blocks in a virtual machine's host.

{table(heads, *rows)}

- Cold, read-ahead multiplies the rate by {gains[0]} for loose files, and {gains[1]} for shards.
- Warm, reading alone takes {alone["loose"]} µs a loose file, and {alone["shards"]} µs a member."""

    def scaled(self) -> str:
        make = partial(inputs.make_large_photos, photos=self.photos, count=12)
        large = inputs.kept(self.scratch / "large", make)

        def run(recipe: str, *flags: str) -> float:
            command = [
                self.load,
                str(large),
                "--recipe",
                recipe,
                "--threads",
                "1",
                "--json",
                *flags,
            ]
            epoch = json.loads(subprocess.check_output(command))["epochs"][0]
            return float(epoch["seconds"] / epoch["images"])

        rows = []
        for recipe in ("train", "eval"):
            modes = {"exact": partial(run, recipe), "scaled": partial(run, recipe, "--scaled-jpeg")}
            with tempfile.TemporaryDirectory() as folder:
                for name, mode in modes.items():
                    mode("--save", f"{folder}/{name}.npy")
                exact, scaled = (np.load(f"{folder}/{name}.npy").astype(float) for name in modes)
            error = np.abs(exact - scaled)
            seconds = alternate(modes, 7)
            rows.append(
                [
                    recipe,
                    *(spread([s * 1e3 for s in runs], 1) for runs in seconds.values()),
                    ratio(seconds["exact"], seconds["scaled"]),
                    f"{error.mean():.2f}, {np.percentile(error, 99):.0f}, {error.max():.0f}",
                    f"{10 * np.log10(255**2 / (error**2).mean()):.1f}",
                ]
            )
        heads = ["exact, ms", "scaled, ms", "speed-up", "error: mean, 99%, worst", "PSNR, dB"]
        return f"""\
Twelve 4000×3000 JPEGs (4:2:0, quality 90) to 224×224 on one thread, for 7 rounds. Each is a mosaic
of 64 photos from `{self.source}`, so it has more fine detail than a camera's. The error is against
the exact path with the same crops, in levels of 255.

{table(["recipe", *heads], *rows)}"""

    def refusals(self) -> str:
        def cap() -> None:
            resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

        rows = []
        for description, (name, content) in inputs.hostile_files().items():
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, name).write_bytes(content)
                command = [self.load, "--check", "--json", folder]
                start = time.perf_counter()
                done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
                seconds = time.perf_counter() - start
            if done.returncode == 0:
                result = "loads"
            elif done.returncode != 1:
                raise RuntimeError(f"{description}: exit status {done.returncode}")
            elif done.stdout:
                result = json.loads(done.stdout)["bad"][0]["cause"]
            else:
                result = done.stderr.partition(f"{name}: ")[2].strip()
            rows.append([description, f"{seconds:.3f}", result])
        return f"""\
One run of `lanefeed-load --check` on each file, with its address space capped at 1 GB. The time is
the whole process's, and the target is a second.

{table(["file", "seconds", "result"], *rows)}"""


PARTS = {
    "listing": ("Listing", Bench.listing),
    "storage": ("Shards and a cold cache", Bench.storage),
    "scaled": ("The scaled JPEG decode", Bench.scaled),
    "refusals": ("Refusals", Bench.refusals),
}


def introduction() -> str:
    return f"""\
# Data sets and decoding

`./dev bench data PHOTOS` writes this page, on inputs that it keeps in `build/bench-data`
(about 1 GB). Contenders alternate. Figures are medians, with quartiles, and ratios are taken within
a round. Hardware: {hardware()}.
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's bin folder")
    parser.add_argument("photos", type=Path, help="a folder of JPEGs")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="keep the page's other sections")
    parser.add_argument("--scratch", type=Path, required=True, help="on the disk to be measured")
    parser.add_argument("--page", type=Path, required=True)
    args = parser.parse_args()

    bench = Bench(args.programs, args.photos, args.scratch)
    old = args.page.read_text().split("\n## ")[1:] if args.page.exists() else []
    sections = {section.partition("\n")[0]: section for section in old}
    for part in args.only or PARTS:
        title, measure = PARTS[part]
        sections[title] = f"{title}\n\n{measure(bench)}\n"
        print("##", sections[title], flush=True)
    ordered = [sections[title] for title, _ in PARTS.values() if title in sections]
    args.page.parent.mkdir(exist_ok=True)
    args.page.write_text("\n## ".join([introduction(), *ordered]))


if __name__ == "__main__":
    main()
