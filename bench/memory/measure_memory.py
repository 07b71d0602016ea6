"""Measures what a process holds after epochs with one large image among 1,000 small ones."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness.arguments import Parser
from harness.page import Page
from harness.paths import BUILD
from harness.scratch import kept
from PIL import Image

# glibc gives blocks of over 32 MB back by itself, so the smaller images are the harder cases.
LARGE: dict[str, tuple[str, tuple[int, int], str, dict[str, Any]]] = {
    "progressive JPEG": ("jpg", (6000, 4000), "RGB", {"progressive": True}),
    "baseline JPEG": ("jpg", (6000, 4000), "RGB", {}),
    "smaller progressive JPEG": ("jpg", (2400, 1600), "RGB", {"progressive": True}),
    "PNG": ("png", (3000, 2000), "RGB", {"compress_level": 1}),
    "lossless WebP": ("webp", (3000, 2000), "RGB", {"lossless": True, "method": 0, "quality": 0}),
    "lossy WebP with alpha": ("webp", (3000, 2000), "RGBA", {"method": 0}),
    "BMP, through Pillow": ("bmp", (3000, 2000), "RGB", {}),
}
THREADS = (16, 64)
LAST_EPOCHS = 9


def picture(size: tuple[int, int], mode: str, seed: int) -> Image.Image:
    shape = (size[1] // 16, size[0] // 16, len(mode))
    noise = np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
    return Image.fromarray(noise).resize(size, Image.Resampling.BILINEAR)


def write_images(kind: str | None, folder: Path) -> None:
    (folder / "a").mkdir()
    for number in range(1000):
        picture((96, 64), "RGB", number).save(folder / "a" / f"{number}.jpg")
    if kind is not None:
        ending, size, mode, options = LARGE[kind]
        picture(size, mode, 0).save(folder / "a" / f"large.{ending}", **options)


def held_mb(kind: str | None, threads: int, epochs: int) -> list[float]:
    name = "".join(letter if letter.isalnum() else "-" for letter in kind or "small")
    folder = kept(BUILD / "bench-memory" / name, partial(write_images, kind))
    program = [sys.executable, str(Path(__file__).with_name("epochs.py"))]
    output = subprocess.check_output([*program, str(folder), str(threads), str(epochs)], text=True)
    return [float(figure) for figure in output.split()[-LAST_EPOCHS:]]


def spread(figures: list[float]) -> str:
    return f"{min(figures):.0f} to {max(figures):.0f}"


def main() -> None:
    parser = Parser("memory", __doc__)
    parser.add_count("--epochs", 30, "epochs of each run")
    options = parser.parse()
    plain = {threads: held_mb(None, threads, options.epochs) for threads in THREADS}
    rows = [["none", "", *(spread(plain[n]) for n in THREADS)]]
    more: dict[str, float] = {}
    for kind, (_, (width, height), _, _) in LARGE.items():
        held = {threads: held_mb(kind, threads, options.epochs) for threads in THREADS}
        rows.append([kind, f"{width}×{height}", *(spread(held[n]) for n in THREADS)])
        more |= {f"{n} threads: {kind}": min(held[n]) - min(plain[n]) for n in THREADS}

    page = Page("memory", "Memory after a large image", options)
    page.text(f"""This page shows whether a loader gives back the memory that one large image
        needed. A Python process loads 1,000 JPEGs of 96×64 and one large image, for
        {options.epochs} epochs, so that many of its threads meet the large one.

        A cell has the least and the greatest resident memory at the ends of the last {LAST_EPOCHS}
        epochs. The least is what the process keeps. The greatest is reached when a thread is
        decoding the large image, or has just done so.""")
    page.table(["large image", "size", *(f"MB with {n} threads" for n in THREADS)], rows)
    page.target("Memory that stays after a large image", "at most", 30, " MB", more)
    page.publish()


if __name__ == "__main__":
    main()
