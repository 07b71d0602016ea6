"""Makes JPEGs that are mostly blank blocks, where libjpeg-turbo has least to do."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness.synthetic import picture
from PIL import Image, ImageDraw

COUNT = 96
SIZES = [(500, 375), (800, 800), (1000, 1500), (1500, 1000)]
Maker = Callable[[tuple[int, int], np.random.Generator], Image.Image]


def white_backed(size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    """A shop's photo: an oval object on white, from a fifth to three fifths as wide."""
    width, height = (int(side * rng.uniform(0.2, 0.6)) for side in size)
    oval = Image.new("L", (width, height))
    ImageDraw.Draw(oval).ellipse((0, 0, width, height), fill=255)
    image = Image.new("RGB", size, "white")
    corner = ((size[0] - width) // 2, (size[1] - height) // 2)
    image.paste(picture(width, height, rng), corner, oval)
    return image


def flat(size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    """One colour, or a slow change among a few, like a clear sky."""
    side = int(rng.integers(1, 3))
    colours = rng.integers(0, 200, 3) + rng.integers(0, 56, (side, side, 3))
    return Image.fromarray(colours.astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)


KINDS: dict[str, Maker] = {"white-backed": white_backed, "flat": flat}


def make(kind: str, folder: Path) -> Path:
    """Each size comes at 4:2:0 and 4:4:4, with the standard Huffman tables and with its own."""
    (folder / kind).mkdir(parents=True)
    for number in range(COUNT):
        KINDS[kind](SIZES[number % 4], np.random.default_rng(number)).save(
            folder / kind / f"{number}.jpg",
            quality=90,
            subsampling="4:4:4" if number // 4 % 2 else "4:2:0",
            optimize=number // 8 % 2 == 1,
        )
    return folder
