"""Times the loader with its seek index off, cold and warm, beside torchvision and DALI."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import PIL.Image
import torch
import torchvision
from compare import PILLOW, TENSORS, alternate, peers, spread
from machine import cpu_name

DALI, WARM = "DALI on the CPU", "Lanefeed, with a complete index"
TARGETS = {PILLOW: 4.5, TENSORS: 3.2, DALI: 3.5}
IMAGENET_IMAGES = 1_281_167


class Dali:
    def __init__(self, python: str, photos: Path) -> None:
        command = [python, str(Path(__file__).with_name("dali_worker.py")), str(photos)]
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        self.version = self.answer()

    def answer(self) -> str:
        assert self.process.stdout
        return str(self.process.stdout.readline()).strip()

    def __call__(self) -> float:
        print(file=self.process.stdin, flush=True)
        return float(self.answer())


class Lanefeed:
    """Each run is a new process, which loads two epochs. Runs of one round have the same crops."""

    def __init__(self, program: str) -> None:
        self.program = program
        self.reports: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)

    def seconds(self, case: str, photos: Path, recipe: str, index: str) -> float:
        runs = self.reports[case, index]
        flags = f"--json --threads 1 --epochs 2 --recipe {recipe} --seed {len(runs)}".split()
        command = [self.program, str(photos), *flags, "--index", index]
        runs.append(json.loads(subprocess.check_output(command)))
        return self.epochs(case, index, 1, skip=0)[-1]

    def epochs(self, case: str, index: str, number: int, skip: int = 1) -> list[float]:
        """Seconds for an image in each round. The first run only warms up."""
        epochs = [run["epochs"][number] for run in self.reports[case, index][skip:]]
        return [epoch["seconds"] / epoch["images"] for epoch in epochs]

    def stage(self, case: str, index: str, name: str) -> list[float]:
        reports = [run["report"] for run in self.reports[case, index][1:]]
        return [report["stage_seconds"][name] / report["samples_loaded"] for report in reports]


def subsampled_copy(photos: Path, copy: Path) -> Path:
    for source in sorted(photos.glob("*/*")):
        target = (copy / source.relative_to(photos)).with_suffix(".jpg")
        target.parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.open(source).convert("RGB").save(target, quality=90, subsampling="4:2:0")
    return copy


def micros(seconds: list[float]) -> str:
    return str(spread([s * 1e6 for s in seconds], 0))


def ratios(above: list[float], below: list[float]) -> list[float]:
    return [a / b for a, b in zip(above, below, strict=True)]


def peer_section(seconds: dict[str, list[float]], ours: Lanefeed, index: str) -> list[str]:
    lines = [
        "## The train recipe against the peers",
        "",
        "| contender | µs an image | over Lanefeed's, within a round | target |",
        "| --- | --- | --- | --- |",
    ]
    for name, target in TARGETS.items():
        within = ratios(seconds[name], seconds[WARM])
        verdict = "met" if statistics.median(within) >= target else "missed"
        lines.append(
            f"| {name} | {micros(seconds[name])} | {spread(within, 2)} | {target}: {verdict} |"
        )
    libjpeg = ours.stage("train", "off", "decode")
    within = ratios(libjpeg, seconds[WARM])
    verdict = "met" if statistics.median(within) > 1.5 else "missed"
    stages = ", ".join(
        f"{name} {statistics.median(ours.stage('train', index, name)) * 1e6:.0f}"
        for name in ("source", "decode", "resize", "collate")
    )
    return [
        *lines,
        f"| libjpeg-turbo, decoding the crop and nothing else | {micros(libjpeg)} "
        f"| {spread(within, 2)} | 1.5: {verdict} |",
        f"| {WARM} | {micros(seconds[WARM])} | | |",
        "",
        f"Lanefeed's stages, in µs: {stages}.",
    ]


def epoch_section(ours: Lanefeed, cases: list[str]) -> list[str]:
    lines = [
        "## The first epoch and later ones",
        "",
        "In µs an image, with the index off and in memory. The first epoch has no hit, and in both",
        "columns it includes the start of a new process. The target for its speed-up is 0.95.",
        "",
        "| | first, off | first, on | speed-up | later, off | later, on | speed-up |",
        "| --- " * 7 + "|",
    ]
    for case in cases:
        cells = []
        for number in (0, 1):
            off, on = (ours.epochs(case, index, number) for index in ("off", "memory"))
            cells += [f"{statistics.median(runs) * 1e6:,.0f}" for runs in (off, on)]
            cells.append(spread(ratios(off, on), 2))
        lines.append(f"| {case} | " + " | ".join(cells) + " |")
    return [*lines, "", "The 4:2:0 photos are the same ones, saved again by Pillow at quality 90."]


def size_section(ours: Lanefeed, photos: Path, index: Path) -> list[str]:
    sizes = [path.stat().st_size for path in photos.glob("*/*")]
    held = ours.reports["train", "memory"][-1]["report"]["index"]
    in_file = index.stat().st_size
    return [
        "## Size",
        "",
        f"The index serves {held['images']} of the {len(sizes)} photos. Of their "
        f"{sum(sizes) / 1e6:.1f} MB, it takes {in_file / sum(sizes):.2%} as a file and "
        f"{held['bytes'] / sum(sizes):.2%} in",
        f"memory. At {in_file / len(sizes):,.0f} bytes a photo, the file for ImageNet's "
        f"{IMAGENET_IMAGES:,} would have {in_file / len(sizes) * IMAGENET_IMAGES / 1e9:.1f} GB.",
    ]


def page(args: argparse.Namespace, scratch: Path) -> str:
    photos: Path = args.photos
    subsampled = subsampled_copy(photos, scratch / "photos")
    cases = {
        "train": (photos, "train"),
        "eval": (photos, "eval"),
        "train, 4:2:0": (subsampled, "train"),
        "eval, 4:2:0": (subsampled, "eval"),
    }
    ours, dali, index = Lanefeed(args.lanefeed_load), Dali(args.dali, photos), scratch / "index"
    # Ours runs amid the peers, since a shared machine's speed drifts.
    contenders = peers(str(photos))
    contenders[WARM] = partial(ours.seconds, "train", photos, "train", str(index))
    contenders[DALI] = dali
    for case, (folder, recipe) in cases.items():
        for mode in ("off", "memory"):
            contenders[f"{case}, {mode}"] = partial(ours.seconds, case, folder, recipe, mode)
    seconds = alternate(contenders, args.rounds)
    dali.process.communicate()

    isa = ours.reports["train", "off"][0]["isa"]
    lines = [
        "# The seek index",
        "",
        "`./dev bench seek PHOTOS` writes this page. [seek-index-arm.md](seek-index-arm.md) has",
        "the modelled figures for Arm.",
        "",
        "Each contender uses one thread. On every pass it reads each JPEG from the page cache,",
        "decodes it, runs the recipe, and stores uint8 CHW into a batch. They all alternate for",
        f"{args.rounds} rounds. Figures are medians, with quartiles.",
        "",
        f"- Photos: `{photos.name}`.",
        f"- Hardware: {cpu_name()}, {len(os.sched_getaffinity(0))} CPUs, {isa}.",
        f"- Peers: torchvision {torchvision.__version__}, Pillow {PIL.__version__}, "
        f"DALI {dali.version}.",
        "",
        *peer_section(seconds, ours, str(index)),
        "",
        *epoch_section(ours, list(cases)),
        "",
        *size_section(ours, photos, index),
    ]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanefeed_load")
    parser.add_argument("dali", help="a Python that has DALI")
    parser.add_argument("photos", type=Path, help="a folder of class folders")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--page", type=Path, help="where to save what is printed")
    args = parser.parse_args()
    if args.rounds < 3:
        parser.error("quartiles need at least 3 rounds")

    torch.set_num_threads(1)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        text = page(args, Path(scratch))
    print(text, end="")
    if args.page:
        args.page.write_text(text)


if __name__ == "__main__":
    main()
