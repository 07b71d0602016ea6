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
from harness.arguments import Parser, positive
from harness.load import command
from harness.page import Page
from harness.paths import BUILD, PROGRAMS
from harness.photos import fingerprint, jpegs
from harness.rounds import alternate, ratios, speed_up, with_quartiles
from harness.scratch import kept
from harness.versions import torchvision_versions
from scaled_decode import add_scaled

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
    faster = ratios(seconds["torchvision"], seconds["folder"])
    longer = ratios(seconds["ten times that list"], seconds["list file"])

    page.heading("Listing")
    page.text(f"""This is the time to open a data set of 1,000 classes that are named as in
        ImageNet, either from a folder or from a file that lists the paths. There are {rounds}
        rounds. Lanefeed lists a folder's classes on up to 8 threads, and torchvision's
        `ImageFolder` uses one. The memory is what the list adds to the process.""")
    heads = [
        "samples",
        "seconds",
        "MB afterwards, and at the peak",
        "bytes a sample, beyond its path",
    ]
    page.table(["data set", *heads], rows)
    page.bullets(
        f"For the folder, the speed-up over torchvision is {speed_up(faster)}.",
        f"A list of ten times the length takes {with_quartiles(longer, 2)} times as long.",
    )
    page.target("Listing a folder, over torchvision", "at least", 3, "×", median(faster))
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
        rows.append([case, *rates, speed_up(ratios(loose, shards))])
        over[case] = median(ratios(loose, shards))
    gains = [
        speed_up(ratios(seconds[f"{k} cold, without read-ahead"], seconds[f"{k} cold"]))
        for k in KINDS
    ]
    alone = [with_quartiles(reads[kind], 1, scale=1e6) for kind in KINDS]

    page.heading("Shards and a cold cache")
    page.text(f"""Two threads load one shuffled epoch of the train recipe. The same 1,000 photos are
        stored once as loose files, and once in 8 tar archives, or shards. Here "warm" means that
        the files are in the page cache, and "cold" that `posix_fadvise` has dropped them from it.
        Their inodes stay cached, and the host of a virtual machine may cache their contents too.
        There are {warm_rounds} warm rounds and {cold_rounds} cold ones.""")
    heads = ["page cache", "loose files, images/s", "tar shards, images/s", "the shards' speed-up"]
    page.table(heads, rows)
    page.bullets(
        f"""The loader reads ahead: it tells the system which files it will need next. With a cold
        cache, the speed-up from doing so is {gains[0]} for loose files. For shards it is
        {gains[1]}.""",
        f"""With a warm cache, reading without decoding takes {alone[0]} µs for a loose file, and
        {alone[1]} µs for a file in a shard.""",
    )
    as_shipped = {case: over[case] for case in ("warm", "cold")}
    page.target("Tar shards over loose files", "at least", 1, "×", as_shipped, "shards")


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
    page.text("""Each of these files is damaged, or built to exhaust a decoder's memory or time.
        `lanefeed-load --check` runs once on each, with its address space capped at 1 GB, and the
        time is that of the whole process. The sound PNGs have valid pixels, so they should load.
        For a file that is refused, the table quotes the error.""")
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
    page.text("""The benchmark makes its own inputs, which take about 1 GB, and keeps them in
        `build/bench-data`.""")
    for part in options.only or PARTS:
        PARTS[part](page, options)
    page.publish()


if __name__ == "__main__":
    main()
