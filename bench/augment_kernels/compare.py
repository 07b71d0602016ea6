"""Times the kernels for colour, blurs and warps beside their references and OpenCV."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from augment_cases import CASES, SIDE, Case
from harness.arguments import Parser
from harness.page import Page
from harness.photos import jpegs
from harness.prose import listed, standing
from harness.rounds import alternate, ratios, speed_up
from harness.versions import torchvision_versions
from opencv_kernels import OPENCV
from PIL import Image
from pillow_kernels import PILLOW, square_photo
from torchvision.transforms import functional

import lanefeed

REFERENCES = PILLOW | {
    "adjust_hue": functional.adjust_hue,
    "gaussian_blur": functional.gaussian_blur,
}
TURN_SECONDS = 0.008
# The least speed-up over the reference for each group of cases.
LIMITS = {
    "Hue, blurs and sharpness": 10,
    "Bilinear and bicubic warps": 6,
    "Other colour kernels and nearest warps": 4,
}
METHOD = """Each kernel runs on one thread, on the middle square of a photo resized to {side}×{side}
RGB. All three contenders are called from Python, get the image in their own form, and allocate
their result. There are {rounds} rounds, and each has another photo.

The reference is the library whose bytes Lanefeed is meant to give. That is Pillow, except for hue
and for torchvision's blur of 23 taps, where it is torchvision on a Pillow image. OpenCV runs its
nearest equivalent, with its tables and matrices made beforehand.

A number after a kernel's name is its factor. The last two columns give the share of the output
values that differ from the reference's."""
LIMITED = """A histogram takes one store for each byte, in Lanefeed as in Pillow, and equalize is
mostly a histogram. A warp that takes the nearest pixel has two loads and a store for each pixel in
both. So these have the least to gain. Some weights of torchvision's blur of sigma 1 are denormal
floats, which some CPUs multiply very slowly, so that row's speed-up depends much on the CPU."""

Job = Callable[[], Any]


class Row(NamedTuple):
    case: Case
    # By contender: the seconds of each round, and the share that differs from the reference.
    times: dict[str, list[float]]
    differing: dict[str, float]

    def ratios(self, who: str) -> list[float]:
        return ratios(self.times[who], self.times["Lanefeed"])


def group(case: Case) -> str:
    costly, warps, others = LIMITS
    if case.kernel.endswith(("hue", "blur", "sharpness")):
        return costly
    return warps if case.kernel.startswith("warp") and "nearest" not in case.arguments else others


def jobs(case: Case, photo: Image.Image) -> dict[str, Job]:
    images = [photo]
    if case.kernel == "blend":
        images.append(photo.transpose(Image.Transpose.ROTATE_180))
    arrays = [np.array(image) for image in images]
    return {
        "Lanefeed": partial(getattr(lanefeed, case.kernel), *arrays, *case.arguments),
        "reference": partial(REFERENCES[case.kernel], *images, *case.arguments),
        "OpenCV": partial(OPENCV[case.kernel](*case.arguments), *arrays),
    }


def time_next(turns: Iterator[Job]) -> float:
    """Seconds a call. The first is not timed: the caches hold a rival's data."""
    job = next(turns)
    job()
    start, count = time.perf_counter(), 0
    while time.perf_counter() - start < TURN_SECONDS:
        job()
        count += 1
    return (time.perf_counter() - start) / count


def measure(case: Case, photos: list[Image.Image]) -> Row:
    print(case.title, file=sys.stderr)
    rounds = [jobs(case, photo) for photo in photos]
    turns = {who: [each[who] for each in rounds] for who in rounds[0]}
    results = {who: np.array([np.ravel(job()) for job in own]) for who, own in turns.items()}
    differing = {who: float(np.mean(own != results["reference"])) for who, own in results.items()}
    timers = {who: partial(time_next, iter(own)) for who, own in turns.items()}
    return Row(case, alternate(timers, len(photos)), differing)


def percentage(share: float) -> str:
    if share == 0:
        return "none"
    return f"{share:.0%}" if share >= 0.01 else f"{share:.3%}" if share >= 1e-5 else "under 0.001%"


def cells(row: Row) -> list[str]:
    return [
        row.case.title,
        *(f"{median(seconds) * 1e6:,.0f}" for seconds in row.times.values()),
        speed_up(row.ratios("reference")),
        speed_up(row.ratios("OpenCV")),
        *(percentage(row.differing[who]) for who in ("Lanefeed", "OpenCV")),
    ]


def main() -> None:
    options = Parser("augment_kernels", __doc__, rounds=15, photos=True).parse()
    page = Page("augment-kernels", "Colour, blurs and warps", options)
    page.record.facts |= torchvision_versions() | {"OpenCV": cv2.__version__}
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    cv2.setNumThreads(1)

    files = jpegs(options.photos)
    photos = [square_photo(files[i * len(files) // options.rounds]) for i in range(options.rounds)]
    rows = [measure(case, photos) for case in CASES]

    page.text(METHOD.format(side=SIDE, rounds=options.rounds))
    heads = ["kernel", "Lanefeed, µs", "reference, µs", "OpenCV, µs"]
    heads += ["speed-up over the reference", "over OpenCV", "Lanefeed differs", "OpenCV differs"]
    page.table(heads, map(cells, rows))
    for who, name in {"reference": "the reference", "OpenCV": "OpenCV"}.items():
        page.text(standing("Lanefeed", name, {row.case.title: row.ratios(who) for row in rows}))
    if near := [row.case.title for row in rows if median(row.ratios("reference")) < 2]:
        page.text(f"The speed-up over the reference is under 2 for {listed(near)}.")
    page.text(LIMITED)
    for name, limit in LIMITS.items():
        cases = {r.case.title: median(r.ratios("reference")) for r in rows if group(r.case) == name}
        page.target(f"{name} over the reference", "at least", limit, "×", cases, "augment kernels")
    page.publish()


if __name__ == "__main__":
    main()
