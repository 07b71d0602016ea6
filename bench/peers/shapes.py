"""The RGB resizes that the peer comparison and the Arm cost model measure."""

import math
import random
from typing import NamedTuple

Size = tuple[int, int]
FILTERS = ("bilinear", "bicubic", "lanczos")


class Shape(NamedTuple):
    name: str
    sources: list[Size]
    output: Size


def train_crops(count: int) -> list[Size]:
    """RandomResizedCrop's sizes in a 500×375 photo: evenly spaced quantiles of their areas."""
    rng = random.Random(0)
    sizes: list[Size] = []
    while len(sizes) < 6000:
        area = 500 * 375 * rng.uniform(0.08, 1)
        ratio = math.exp(rng.uniform(math.log(3 / 4), math.log(4 / 3)))
        width, height = round(math.sqrt(area * ratio)), round(math.sqrt(area / ratio))
        if width <= 500 and height <= 375:
            sizes.append((width, height))
    sizes.sort(key=lambda size: size[0] * size[1])
    return [sizes[(2 * i + 1) * len(sizes) // (2 * count)] for i in range(count)]


def shapes(crops: int) -> list[Shape]:
    return [
        Shape("500×375 to 224×224", [(500, 375)], (224, 224)),
        Shape("train crops to 224×224", train_crops(crops), (224, 224)),
        Shape("1920×1080 to 384×216", [(1920, 1080)], (384, 216)),
        Shape("4000×3000 to 341×256", [(4000, 3000)], (341, 256)),
    ]


def pixels(size: Size) -> bytes:
    """Seeded noise. No contender's speed depends on the picture."""
    return random.Random(1).randbytes(size[0] * size[1] * 3)
