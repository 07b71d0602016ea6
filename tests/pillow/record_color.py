"""Prints seeded colour changes with the CRC-32 of what the installed Pillow makes of them.

    record_color.py COUNT SEED    COUNT random cases of each kernel
    record_color.py cube STRIDE   hue, grey and saturation on every STRIDEth slice of all colours

A line holds: the kernel, its argument, the width, height and channels, the picture and the CRC.
tests/kernels/color_test.cpp draws the same pictures and reads the lines.
"""

import random
import sys
import zlib
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageEnhance, ImageOps
from torchvision.transforms import functional

# Pictures below this number are the slices of the colour cube, by their red.
SLICES = 256


def noise(count: int, seed: int) -> np.ndarray:
    mixed = (np.arange(count, dtype=np.uint32) + np.uint32(seed)) * np.uint32(0x9E3779B1)
    return ((mixed ^ (mixed >> 15)) * np.uint32(0x85EBCA77)) >> 24


def picture(number: int, width: int, height: int, channels: int) -> Image.Image:
    """A slice of the cube, or else noise whose range in each channel follows from the number."""
    if number < SLICES:
        green, blue = np.divmod(np.arange(width * height), 256)
        values = np.stack([np.full_like(green, number), green, blue], axis=1)
    else:
        limits = noise(6, number)
        spans = [np.full(3, 256), np.full(3, 1), limits[3:] % 4 + 1, limits[3:] + 1][number % 4]
        lows = limits[:3] * (257 - spans) // 256
        values = noise(width * height * channels, number).reshape(-1, channels)
        values = lows[:channels] + values * spans[:channels] // 256
    mode = "L" if channels == 1 else "RGB"
    return Image.frombytes(mode, (width, height), values.astype(np.uint8).tobytes())


def posterize(image: Image.Image, bits: float) -> Image.Image:
    try:
        return ImageOps.posterize(image, int(bits))
    except ValueError:
        # Pillow 13 refuses to keep no bits. Pillow 12 gives black.
        assert bits == 0
        return Image.new(image.mode, image.size)


def apply_table(image: Image.Image, seed: float) -> Image.Image:
    """An odd seed gives all channels one table."""
    levels = np.resize(noise(256 if seed % 2 else 768, int(seed)), 256 * len(image.getbands()))
    return image.point(levels.tolist())


def blend(image: Image.Image, alpha: float) -> Image.Image:
    return Image.blend(picture(SLICES, *image.size, len(image.getbands())), image, alpha)


def draw_factor(rng: random.Random) -> float:
    """Short decimals and simple fractions put products next to whole numbers."""
    return rng.choice(
        [
            rng.uniform(0, 2),
            rng.uniform(0, 2),
            round(rng.uniform(0, 2), rng.randint(0, 2)),
            rng.randint(-300, 600) / rng.randint(1, 300),
            rng.randint(-20, 40) / rng.randint(1, 20) + rng.uniform(-1e-6, 1e-6),
            rng.choice([-1, 1]) * 10 ** rng.uniform(-3, 3),
            rng.choice([-1, 1]) * 10 ** rng.uniform(-46, 38),
        ]
    )


Kernel = Callable[[Image.Image, float], Image.Image | np.ndarray]
KERNELS: dict[str, tuple[Kernel, Callable[[random.Random], float]]] = {
    "histogram": (lambda image, _: np.array(image.histogram(), dtype="<u8"), lambda _: 0),
    "table": (apply_table, lambda rng: rng.randrange(1 << 20)),
    "invert": (lambda image, _: ImageOps.invert(image), lambda _: 0),
    "posterize": (posterize, lambda rng: rng.randint(0, 8)),
    "solarize": (functional.solarize, lambda rng: rng.randint(-4, 516) / 2),
    "autocontrast": (lambda image, _: ImageOps.autocontrast(image), lambda _: 0),
    "equalize": (lambda image, _: ImageOps.equalize(image), lambda _: 0),
    "grey": (functional.to_grayscale, lambda rng: rng.choice([1, 3])),
    "blend": (blend, draw_factor),
    "brightness": (lambda image, by: ImageEnhance.Brightness(image).enhance(by), draw_factor),
    "contrast": (lambda image, by: ImageEnhance.Contrast(image).enhance(by), draw_factor),
    "saturation": (lambda image, by: ImageEnhance.Color(image).enhance(by), draw_factor),
    "hue": (functional.adjust_hue, lambda rng: round(rng.uniform(-0.5, 0.5), rng.randint(1, 6))),
}


def record(name: str, argument: float, width: int, height: int, channels: int, number: int) -> None:
    result = KERNELS[name][0](picture(number, width, height, channels), argument)
    print(name, repr(argument), width, height, channels, number, zlib.crc32(result.tobytes()))


def record_random(count: int, seed: int) -> None:
    rng = random.Random(seed)
    for name, (_, draw) in KERNELS.items():
        # Equalizing changes nothing in an image of under 256 pixels.
        most_rows = 40 if name == "equalize" else 8
        for _ in range(count):
            width = rng.randint(1, rng.choice([3, 70, 70, 140, 1200 // most_rows * 4]))
            height, channels = rng.randint(1, most_rows), rng.choice([1, 3, 3])
            record(name, draw(rng), width, height, channels, rng.randrange(SLICES, 1 << 30))


def record_cube(stride: int) -> None:
    """The last hue factor is another for each slice."""
    for red in range(255, -1, -stride):
        record("grey", 1, 256, 256, 3, red)
        for factor in 0, -0.5, 0.1, (red - 127.5) / 255:
            record("hue", factor, 256, 256, 3, red)
        for factor in 0.6, 0.7, 1.3, 1.37281:
            record("saturation", factor, 256, 256, 3, red)


if __name__ == "__main__":
    if sys.argv[1] == "cube":
        record_cube(int(sys.argv[2]))
    else:
        record_random(int(sys.argv[1]), int(sys.argv[2]))
