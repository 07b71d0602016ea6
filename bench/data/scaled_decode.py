"""Times `scaled_jpeg` beside the exact path, and measures its error."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from data_inputs import make_large_photos
from harness.load import image_seconds, load
from harness.page import Page
from harness.photos import fingerprint, jpegs
from harness.prose import listed, small_set
from harness.rounds import alternate, is_loss, is_tie, ratios, speed_up
from harness.scratch import kept

PATHS = {"exact": "", "scaled": "--scaled-jpeg"}
EPOCHS = ("in the first epoch", "when warm", "with the index off")
LARGE = "4000×3000 photos"


def epoch_seconds(photos: Path, flags: str) -> list[float]:
    """For a sample, in each of `EPOCHS`."""
    # In small batches, so that little of the next epoch is loaded ahead.
    flags += " --threads 1 --batch-size 4 --prefetch 1"
    runs = [load(photos, flags, "--epochs", "2"), load(photos, flags, "--index", "off")]
    return [image_seconds([epoch]) for run in runs for epoch in run["epochs"]]


def error_cells(photos: Path, recipe: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, flag in PATHS.items():
            load(photos, f"--recipe {recipe} {flag}", "--save", f"{folder}/{name}.npy")
        exact, scaled = (np.load(f"{folder}/{name}.npy").astype(np.int16) for name in PATHS)
    counts = np.bincount(np.abs(exact - scaled).ravel())
    levels = np.arange(len(counts))
    if len(counts) == 1:
        return ["0", "0", "0", "the same bytes"]
    percentile = np.searchsorted(np.cumsum(counts), 0.99 * counts.sum())
    psnr = 10 * np.log10(255**2 / np.average(levels**2, weights=counts))
    mean = np.average(levels, weights=counts)
    return [f"{mean:.2f}", str(percentile), str(levels[-1]), f"{psnr:.1f}"]


def in_words(speed_ups: dict[str, list[float]]) -> str:
    """How `scaled_jpeg` stands in each of `EPOCHS`, with the worst first."""
    found: dict[str, list[str]] = {"**slower**": [], "no faster (a tie)": [], "faster": []}
    slower, tied, faster = found.values()
    for epoch, within in speed_ups.items():
        (slower if is_loss(within) else tied if is_tie(within) else faster).append(epoch)
    return ", and ".join(f"{word} {listed(epochs)}" for word, epochs in found.items() if epochs)


def add_scaled(page: Page, options: argparse.Namespace) -> None:
    make = partial(make_large_photos, photos=jpegs(options.photos), count=12)
    large = kept(options.scratch / f"large-{fingerprint(options.photos)}", make)
    rounds = options.rounds or 7

    rows, errors, findings = [], [], []
    for name, photos in {LARGE: large, "ordinary photos": options.photos}.items():
        for recipe in ("train", "eval"):
            contenders: dict[str, Callable[[], list[float]]] = {
                path: partial(epoch_seconds, photos, f"--recipe {recipe} {flag}")
                for path, flag in PATHS.items()
            }
            errors.append([name, recipe, *error_cells(photos, recipe)])
            runs = alternate(contenders, rounds)
            speed_ups = {}
            for number, epoch in enumerate(EPOCHS):
                exact, scaled = ([run[number] for run in runs[path]] for path in PATHS)
                speed_ups[epoch] = within = ratios(exact, scaled)
                times = (f"{median(seconds) * 1e3:.2f}" for seconds in (exact, scaled))
                rows.append([name, recipe, epoch, *times, speed_up(within)])
            findings.append(f"For the {recipe} recipe on {name}, it is {in_words(speed_ups)}.")

    page.heading("The scaled JPEG decode")
    page.text("""With the option `scaled_jpeg`, libjpeg-turbo decodes a large JPEG at a half, a
        quarter or an eighth of its size, which changes the pixels. Such an image gains nothing from
        Lanefeed's own decoder or from the seek index, which the default, exact path uses. This is
        how `scaled_jpeg` compares with the exact path:""")
    page.bullets(*findings)
    page.text(f"""The twelve {LARGE} are saved at 4:2:0 and quality 90. Each is a mosaic of 64
        ordinary photos, so it has more fine detail than a camera's. Few of the ordinary photos are
        scaled at all, since that takes a crop of at least twice the output's width and height. The
        table has the time for a sample, over {rounds} rounds.

        {small_set()}""")
    heads = ["photos", "recipe", "when", "exact, ms", "scaled, ms", "speed-up"]
    page.table(heads, rows)
    page.text("""The error is the difference from the exact path's pixels for the same crops, on the
        scale from 0 to 255.""")
    page.table(["photos", "recipe", "mean error", "99th percentile", "worst", "PSNR, dB"], errors)
