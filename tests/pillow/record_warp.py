"""Prints seeded warps with the CRC-32 of what the installed Pillow makes of them.

    record_warp.py COUNT SEED LONGEST_SIDE

It prints COUNT affine warps, and as many in perspective. A line holds: filter, channels, picture,
source size, output size, fill, CRC, and six or eight coefficients. tests/kernels/warp_test.cpp
draws the same pictures and reads the lines.
"""

import math
import random
import sys
import zlib

import numpy as np
from PIL import Image

# By their numbers in lanefeed::Filter.
FILTERS = {0: Image.Resampling.NEAREST, 2: Image.Resampling.BILINEAR, 4: Image.Resampling.BICUBIC}
EXTREMES = [0.0, -0.0, 1.0, 5e-324, 1e-17, 3e4, 32767.99999, 65000.0, 2.0**31, 1e18, 1e300, 1.7e308]

Size = tuple[int, int]


def picture(number: int, size: Size, channels: int) -> Image.Image:
    """By `number` modulo 8: flat, black and white, two close levels, smooth, flat with specks,
    noise on white, blocks, and noise."""
    y, x, c = np.indices((size[1], size[0], channels), dtype=np.uint32)
    kind = number % 8
    place = (y // 7 * 1000 + x // 9) if kind == 6 else y * size[0] + x
    mixed = (place * 3 + c + number) * 0x9E3779B1
    noise = (mixed ^ (mixed >> 15)) * 0x85EBCA77 >> 24
    level = number + c * 85
    values = [
        level,
        noise // 128 * 255,
        level + noise // 128,
        level + (x * (c + 1) + y * (number // 8 % 4)) // 2,
        level + (noise < 8),
        np.where((x < size[0] // 3) & (y > size[1] // 2), noise, 255),
        noise,
        noise,
    ][kind]
    return Image.frombytes("L" if channels == 1 else "RGB", size, values.astype(np.uint8).tobytes())


def draw_size(rng: random.Random, longest: int) -> Size:
    if rng.random() < 0.02:
        thin = rng.choice([600, 1100, 33000]), rng.randint(1, 3)
        return thin if rng.random() < 0.5 else (thin[1], thin[0])
    most = rng.choice([3, 20, 50, 50, 50, longest])
    return rng.randint(1, most), rng.randint(1, most)


def draw_number(rng: random.Random, most: float) -> float:
    """Often a whole number or a simple fraction, or a hair away from one."""
    value = rng.uniform(-most, most)
    if rng.random() < 0.4:
        return value
    steps = rng.choice([1, 1, 2, 2, 4, 8, 256, 512, 3, 5, 10])
    hair = rng.choice([-1, 1]) * 10.0 ** -rng.randint(4, 17) if rng.random() < 0.15 else 0
    return round(value * steps) / steps + hair


def draw_affine(rng: random.Random, source: Size, output: Size) -> list[float]:
    kind = rng.random()
    if kind < 0.35:
        # A shear or a translation along one axis.
        slope = rng.choice([0, draw_number(rng, 0.3), draw_number(rng, 1.2)])
        axis = rng.randrange(2)
        along = draw_number(rng, source[axis] / 2) - slope * rng.choice([0, output[1 - axis] / 2])
        across = rng.choice([0, 0, rng.randint(-5, 5), draw_number(rng, 3)])
        return [1, slope, along, 0, 1, across] if axis == 0 else [1, 0, across, slope, 1, along]
    if kind < 0.65:
        angle = math.radians(rng.choice([rng.uniform(-180, 180), 15 * rng.randrange(24)]))
        scale = rng.choice([1, 1, math.exp(rng.uniform(-2, 2.5))])
        a, b = scale * math.cos(angle), scale * math.sin(angle)
        d, e = -b, a
    else:
        a, b, d, e = (draw_number(rng, 2) for _ in range(4))
        if kind < 0.75:
            b = d = 0
        elif kind < 0.8:
            d, e = a, b
    # The middle of the output shows that of the source, or a place near it.
    x, y = (side / 2 + rng.choice([0, draw_number(rng, side / 2)]) for side in source)
    width, height = output
    return [a, b, x - (a * width + b * height) / 2, d, e, y - (d * width + e * height) / 2]


def draw_tilt(rng: random.Random, side: int) -> float:
    # The last gives a denominator of zero, at the centre of a pixel.
    gentle, steep = rng.uniform(-0.4, 0.6) / side, rng.uniform(-3, 3) / side
    return rng.choice([0, gentle, gentle, gentle, steep, -1 / (rng.randrange(side) + 0.5)])


def draw_matrix(rng: random.Random, source: Size, output: Size, perspective: bool) -> list[float]:
    matrix = draw_affine(rng, source, output)
    if perspective:
        matrix += [draw_tilt(rng, side) for side in output]
        if rng.random() < 0.02:
            # Zero over zero.
            matrix[0], matrix[1], matrix[2] = matrix[6], matrix[7], 1
    if rng.random() < 0.08:
        for i in rng.sample(range(len(matrix)), rng.randint(1, 4)):
            matrix[i] = rng.choice([-1, 1]) * rng.choice(EXTREMES)
    return matrix


def main(count: int, seed: int, longest: int) -> None:
    rng = random.Random(seed)
    for perspective in [False, True] * count:
        source = draw_size(rng, longest)
        output = source if rng.random() < 0.6 else draw_size(rng, longest)
        matrix = draw_matrix(rng, source, output, perspective)
        number, channels = rng.choice(list(FILTERS)), rng.choice([1, 3, 3])
        kind = rng.randrange(256)
        fill = tuple(rng.choice([0, 255, rng.randrange(256)]) for _ in range(3))
        method = Image.Transform.PERSPECTIVE if perspective else Image.Transform.AFFINE
        result = picture(kind, source, channels).transform(
            output, method, matrix, FILTERS[number], fillcolor=fill[:channels]
        )
        print(
            number, channels, kind, *source, *output, *fill, zlib.crc32(result.tobytes()), *matrix
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
