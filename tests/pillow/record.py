"""Prints seeded resizes with the CRC-32 of what the installed Pillow makes of them.

    record.py COUNT SEED LONGEST_SIDE MOST_PIXELS

A line holds: Pillow's major version, filter, channels, picture, source size, output size, box and
CRC. tests/kernels/pillow_test.cpp draws the same pictures and reads the lines.
"""

import math
import random
import sys
import zlib

import numpy as np
from PIL import Image, __version__

FILTERS = ["NEAREST", "BOX", "BILINEAR", "HAMMING", "BICUBIC", "LANCZOS"]
# CMYK, since Pillow premultiplies RGBA before it filters.
MODES = {1: "L", 3: "RGB", 4: "CMYK"}


def picture(kind, width, height, channels):
    """0 is black, 1 white, 2 a checkerboard, 3 random black and white, and the rest noise."""
    if kind < 3:
        squares = (np.arange(height)[:, None] + np.arange(width)) % 2
        values = np.repeat(squares if kind == 2 else np.full_like(squares, kind), channels) * 255
    else:
        mixed = (np.arange(width * height * channels, dtype=np.uint32) + kind) * 0x9E3779B1
        mixed = (mixed ^ (mixed >> 15)) * 0x85EBCA77
        values = (mixed >> 31) * 255 if kind == 3 else mixed >> 24
    return Image.frombytes(MODES[channels], (width, height), values.astype(np.uint8).tobytes())


def draw_side(rng, longest):
    if rng.random() < 0.03:
        return longest
    if rng.random() < 0.3:
        return rng.randint(1, longest)
    return int(math.exp(rng.uniform(0, math.log(longest))))


def draw_output(rng, side, longest):
    simple = [side, side * 2, side // 2, side // 3, side + 1, side - 1]
    return (
        min(max(rng.choice(simple), 1), longest) if rng.random() < 0.3 else draw_side(rng, longest)
    )


def draw_range(rng, side, output):
    kind = rng.random()
    if kind < 0.45:
        return 0, side
    if kind < 0.55 and output <= side:
        # A shift alone, by whole or half pixels.
        low = rng.randint(0, 2 * (side - output)) / 2
        return low, low + output
    grid = 1 if kind < 0.7 else 4 if kind < 0.8 else 99991
    low, high = sorted(rng.sample(range(side * grid + 1), 2))
    low, high = float(np.float32(low / grid)), float(np.float32(high / grid))
    return (low, high) if low < high else (0, side)


def main(count, seed, longest, most_pixels):
    rng = random.Random(seed)
    while count:
        width, height = draw_side(rng, longest), draw_side(rng, longest)
        output = draw_output(rng, width, longest), draw_output(rng, height, longest)
        if max(width, output[0]) * max(height, output[1]) > most_pixels:
            continue
        count -= 1
        left, right = draw_range(rng, width, output[0])
        top, bottom = draw_range(rng, height, output[1])
        box = left, top, right, bottom
        number, channels = rng.randrange(6), rng.choice([1, 3, 3, 4])
        kind = rng.randrange(10)
        image = picture(kind, width, height, channels)
        result = image.resize(output, Image.Resampling[FILTERS[number]], box)
        edges = [f"{edge:.9g}" for edge in box]
        fields = [number, channels, kind, width, height, *output, *edges]
        print(__version__.split(".")[0], *fields, zlib.crc32(result.tobytes()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
