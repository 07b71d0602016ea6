"""Measures listing, storage, the scaled JPEG decode and refusals."""

import argparse
import json
import math
import os
import resource
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import data_inputs as inputs
import numpy as np
from harness.arguments import Parser, positive
from harness.load import command, image_seconds, load
from harness.page import Page
from harness.paths import BUILD, PROGRAMS
from harness.photos import fingerprint, jpegs
from harness.rounds import alternate, ratios, with_quartiles
from harness.scratch import kept
from harness.versions import torchvision_versions

MILLION = 1_280_000
TIMER = str(PROGRAMS / "lanefeed-bench-data")
KINDS = ("loose", "shards")


def figures(task: str, data: Path) -> list[float]:
    return [float(word) for word in subprocess.check_output([TIMER, task, data]).split()]


def task_seconds(task: str, data: Path) -> float:
    return figures(task, data)[0]


def torchvision_listing(tree: Path) -> float:
    from torchvision.datasets import ImageFolder

    start = time.perf_counter()
    dataset = ImageFolder(tree)
    seconds = time.perf_counter() - start
    assert len(dataset) == MILLION
    return seconds


def add_listing(page: Page, options: argparse.Namespace) -> None:
    tree = kept(options.scratch / "tree", partial(inputs.make_tree, count=MILLION))
    short, long = (
        kept(options.scratch / f"list-{n}", partial(inputs.make_list, count=n)) / "list.txt"
        for n in (MILLION, 10 * MILLION)
    )
    sets = {"folder": tree, "list file": short, "ten times that list": long}
    # This first pass also warms the cache.
    sizes = {name: figures("list", data)[1:] for name, data in sets.items()}
    ours = {name: partial(task_seconds, "list", data) for name, data in sets.items()}
    rounds = options.rounds or 5
    seconds = alternate({"torchvision": partial(torchvision_listing, tree), **ours}, rounds)

    rows = [["folder, torchvision", f"{MILLION:,}", with_quartiles(seconds["torchvision"], 2)]]
    beyond = {}
    for name, (count, held, peak) in sizes.items():
        names = sum(len(path) for path, _ in inputs.imagenet_names(int(count)))
        beyond[name] = (held - names) / count
        memory = [f"{held / 1e6:.0f}, {peak / 1e6:.0f}", f"{beyond[name]:.0f}"]
        rows.append([name, f"{count:,.0f}", with_quartiles(seconds[name], 2), *memory])
    speed_up = ratios(seconds["torchvision"], seconds["folder"])
    longer = ratios(seconds["ten times that list"], seconds["list file"])

    page.heading("Listing")
    page.text(f"""1,000 classes, named as in ImageNet, with a warm cache, for {rounds} rounds.
        Lanefeed lists a folder's classes on up to 8 threads. The peer is torchvision's
        `ImageFolder`.""")
    heads = ["samples", "seconds", "resident MB: after, peak", "bytes a sample beyond its path"]
    page.table(["data set", *heads], rows)
    page.bullets(
        f"Speed-up over torchvision: {with_quartiles(speed_up, 2)}.",
        f"Time for ten times the list: {with_quartiles(longer, 2)} times.",
    )
    page.target("Listing a folder, over torchvision", "at least", 3, "×", median(speed_up))
    page.target("A listed sample's memory, beyond its path", "at most", 100, " bytes", beyond)
    growth = {
        "time": median(longer),
        "memory": sizes["ten times that list"][2] / sizes["list file"][2],
    }
    page.target("Time and memory in proportion, for ten times the list", "at most", 11, "×", growth)


def evict(folder: Path) -> None:
    for path in folder.rglob("*.*"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def epoch_seconds(data: Path, cold: bool, hints: str) -> float:
    loader = [TIMER, "load", str(data), "2", hints]
    with subprocess.Popen(loader, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        child.stdout.readline()
        if cold:
            evict(data)
        return float(child.communicate(b"\n")[0])


def add_storage(page: Page, options: argparse.Namespace) -> None:
    make = partial(inputs.make_copies, photos=jpegs(options.photos), count=1000, shards=8)
    copies = kept(options.scratch / f"copies-{fingerprint(options.photos)}", make)
    cases = {
        "warm": (False, "ahead"),
        "cold": (True, "ahead"),
        "cold, without read-ahead": (True, "plain"),
    }
    epochs = {
        f"{kind} {case}": partial(epoch_seconds, copies / kind, *settings)
        for case, settings in cases.items()
        for kind in KINDS
    }
    warm = {name: epochs.pop(name) for name in ("loose warm", "shards warm")}
    cold_rounds, warm_rounds = options.rounds or 11, options.rounds or 31
    seconds = alternate(epochs, cold_rounds) | alternate(warm, warm_rounds, warm_up=True)
    reads = alternate({k: partial(task_seconds, "read", copies / k) for k in KINDS}, cold_rounds)

    rows, over = [], {}
    for case in cases:
        loose, shards = (seconds[f"{kind} {case}"] for kind in KINDS)
        rates = [with_quartiles([1 / s for s in runs], 0) for runs in (loose, shards)]
        rows.append([case, *rates, with_quartiles(ratios(loose, shards), 2)])
        over[case] = median(ratios(loose, shards))
    gains = [
        with_quartiles(ratios(seconds[f"{k} cold, without read-ahead"], seconds[f"{k} cold"]), 2)
        for k in KINDS
    ]
    alone = [with_quartiles(reads[kind], 1, scale=1e6) for kind in KINDS]

    page.heading("Shards and a cold cache")
    page.text(f"""One shuffled epoch of the train recipe on two threads: 1,000 copies of the photos,
        loose and in 8 shards, for {warm_rounds} rounds warm and {cold_rounds} cold. "Cold" drops
        the files' pages with `posix_fadvise`. Their inodes stay cached, and so may their blocks in
        a virtual machine's host.""")
    heads = ["page cache", "loose files, images/s", "tar shards, images/s", "shards over loose"]
    page.table(heads, rows)
    page.bullets(
        f"Cold, read-ahead multiplies the rate by {gains[0]} for loose files, and {gains[1]} for "
        "shards.",
        f"Warm, reading alone takes {alone[0]} µs a loose file, and {alone[1]} µs a member.",
    )
    as_shipped = {case: over[case] for case in ("warm", "cold")}
    page.target("Tar shards over loose files", "at least", 1, "×", as_shipped, "shards")


def add_scaled(page: Page, options: argparse.Namespace) -> None:
    make = partial(inputs.make_large_photos, photos=jpegs(options.photos), count=12)
    large = kept(options.scratch / f"large-{fingerprint(options.photos)}", make)
    rounds = options.rounds or 7

    def run(recipe: str, *flags: str) -> float:
        return image_seconds(load(large, f"--recipe {recipe} --threads 1", *flags)["epochs"])

    rows = []
    for recipe in ("train", "eval"):
        modes = {"exact": partial(run, recipe), "scaled": partial(run, recipe, "--scaled-jpeg")}
        with tempfile.TemporaryDirectory() as folder:
            for name, mode in modes.items():
                mode("--save", f"{folder}/{name}.npy")
            exact, scaled = (np.load(f"{folder}/{name}.npy").astype(float) for name in modes)
        error = np.abs(exact - scaled)
        seconds = alternate(modes, rounds)
        rows.append(
            [
                recipe,
                *(with_quartiles(runs, 1, scale=1e3) for runs in seconds.values()),
                with_quartiles(ratios(seconds["exact"], seconds["scaled"]), 2),
                f"{error.mean():.2f}, {np.percentile(error, 99):.0f}, {error.max():.0f}",
                f"{10 * np.log10(255**2 / (error**2).mean()):.1f}",
            ]
        )
    page.heading("The scaled JPEG decode")
    page.text(f"""Twelve 4000×3000 JPEGs (4:2:0, quality 90) to 224×224 on one thread, for {rounds}
        rounds. Each is a mosaic of 64 of the photos, so it has more fine detail than a camera's.
        The error is against the exact path with the same crops, in levels of 255.""")
    heads = ["exact, ms", "scaled, ms", "speed-up", "error: mean, 99%, worst", "PSNR, dB"]
    page.table(["recipe", *heads], rows)


def check_file(name: str, content: bytes) -> tuple[float, str | None]:
    """The seconds, and the cause if the file is refused."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        check = command(Path(folder), "--check")
        start = time.perf_counter()
        done = subprocess.run(check, capture_output=True, text=True, preexec_fn=cap)
        seconds = time.perf_counter() - start
    if done.returncode == 0:
        return seconds, None
    if done.returncode != 1:
        raise RuntimeError(f"{name}: exit status {done.returncode}\n{done.stderr}")
    if done.stdout:
        return seconds, json.loads(done.stdout)["bad"][0]["cause"]
    return seconds, done.stderr.partition(f"{name}: ")[2].strip()


def add_refusals(page: Page, _options: argparse.Namespace) -> None:
    rows, times = [], {}
    for description, file in inputs.hostile_files().items():
        seconds, cause = check_file(*file)
        rows.append([description, f"{seconds:.3f}", cause or "loads"])
        times[description] = seconds if cause or description.startswith("sound") else math.inf
    page.heading("Refusals")
    page.text("""One run of `lanefeed-load --check` on each file, with its address space capped at
        1 GB. The time is the whole process's.""")
    page.table(["file", "seconds", "result"], rows)
    page.target("Refusing a hostile file", "at most", 1, " s", times)


PARTS = {
    "listing": add_listing,
    "storage": add_storage,
    "scaled": add_scaled,
    "refusals": add_refusals,
}


def main() -> None:
    parser = Parser("data", __doc__, photos=True)
    parser.add_argument("--rounds", type=positive, metavar="N", help="in place of each part's own")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="implies --print-only")
    parser.add_argument(
        "--scratch", type=Path, default=BUILD / "bench-data", help="on the disk to be measured"
    )
    options = parser.parse()
    options.print_only |= bool(options.only)

    page = Page("data", "Data sets and decoding", options)
    page.record.facts |= torchvision_versions()
    page.text("""Its inputs are kept in `build/bench-data`, and take about 1 GB. Contenders
        alternate. Figures are medians, with quartiles, and ratios are taken within a round.""")
    for part in options.only or PARTS:
        PARTS[part](page, options)
    page.publish()


if __name__ == "__main__":
    main()
